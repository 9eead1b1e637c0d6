#include "nest/RecurrenceChain.h"

#include "nest/PseudoOps.h"
#include "support/DeviceFunctions.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Adds the instructions that are control dependent on `branchBlock`, and the phis of its join
/// blocks, to `slice`. Returns false if one of its paths exits `loop`.
bool addControlDependents(BasicBlock &branchBlock, const Loop &loop, ForwardSlice &slice) {
  const BasicBlock *header = loop.ir->getHeader();
  SmallSetVector<BasicBlock *, 8> blocks(from_range, successors(&branchBlock));
  for (size_t index = 0; index < blocks.size(); ++index) {
    BasicBlock *block = blocks[index];
    if (!loop.ir->contains(block))
      return false;
    if (postDominatesInIteration(&branchBlock, block, header)) {
      slice.insert_range(make_pointer_range(block->phis()));
    } else {
      slice.insert_range(make_pointer_range(*block));
      blocks.insert_range(successors(block));
    }
  }
  return true;
}

/// Whether `instruction` terminates without a fault for all operand values.
bool isSafeToSpeculate(const Instruction &instruction) {
  if (isa<PHINode, BranchInst, SwitchInst>(instruction) || isMetaInstruction(instruction))
    return true;
  if (instruction.mayReadFromMemory())
    return false;
  const auto *call = dyn_cast<CallBase>(&instruction);
  return isSafeToSpeculativelyExecute(&instruction) ||
         (call && classifyDeviceFunction(*call) == DeviceFunction::Pure);
}

} // namespace

bool isSelectOrPhiInput(const Use &use) {
  return isa<PHINode>(use.getUser()) || (isa<SelectInst>(use.getUser()) && use.getOperandNo() != 0);
}

SmallVector<Instruction *> collectChain(PHINode &phi, const Loop &loop) {
  auto carriesValue = [&](const Use &use) {
    const auto *user = cast<Instruction>(use.getUser());
    return loop.ir->contains(user) && user->getParent() != phi.getParent() && !isa<CmpInst>(user) &&
           (!isa<SelectInst>(user) || isSelectOrPhiInput(use));
  };
  SmallSetVector<Instruction *, 16> reachable;
  reachable.insert(&phi);
  for (size_t index = 0; index < reachable.size(); ++index)
    for (const Use &use : reachable[index]->uses())
      if (carriesValue(use))
        reachable.insert(cast<Instruction>(use.getUser()));

  SmallSetVector<Instruction *, 16> chain;
  chain.insert(&phi);
  for (size_t index = 0; index < chain.size(); ++index)
    for (const Use &use : chain[index]->operands())
      if (auto *source = dyn_cast<Instruction>(use);
          source && reachable.contains(source) && (index == 0 || carriesValue(use)))
        chain.insert(source);
  return to_vector(chain);
}

SmallVector<const Instruction *, 0> findUnsafeToSpeculate(const ForwardSlice &slice,
                                                          const Loop &loop) {
  SmallVector<const Instruction *, 0> found;
  for (const Instruction *instruction : slice)
    if (loop.ir->contains(instruction) && !isSafeToSpeculate(*instruction))
      found.push_back(instruction);
  // An inner cycle may not terminate. The terminator of its header represents it.
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(*loop.ir->getHeader()->getParent(), backEdges);
  const SmallPtrSet<const Instruction *, 16> inSlice(from_range, slice);
  for (const auto &[latch, header] : backEdges)
    if (header != loop.ir->getHeader() && loop.ir->contains(header) &&
        inSlice.contains(latch->getTerminator()))
      found.push_back(header->getTerminator());
  return found;
}

RecurrenceChain::RecurrenceChain(PHINode &phi, const Loop &loop, const DominatorTree &dominators)
    : phi(&phi), loop(&loop), dominators(&dominators),
      members(from_range, collectChain(phi, loop)) {
  for (Instruction *member : members) {
    classifyMember(*member);
    for (Use &use : member->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      const bool isCondition = isa<SelectInst>(user) && !isSelectOrPhiInput(use);
      if (loop.ir->contains(user) && (isCondition || !members.contains(user)))
        readers.insert(user);
    }
  }
  isWellFormed &= !losesPrecision();
}

bool RecurrenceChain::hasMember(Value *value) const {
  auto *instruction = dyn_cast<Instruction>(value);
  return instruction && members.contains(instruction);
}

bool RecurrenceChain::hasOnlyAssignments() const {
  return isWellFormed && operations.empty() && none_of(members, IsaPred<CastInst>);
}

bool RecurrenceChain::losesPrecision() const {
  return any_of(members, [&](const Instruction *member) {
    return isa<FPTruncInst>(member) && phi->getType()->isFPOrFPVectorTy() &&
           member->getType()->getFPMantissaWidth() < phi->getType()->getFPMantissaWidth();
  });
}

void RecurrenceChain::classifyMember(Instruction &member) {
  if (isa<PHINode, SelectInst>(member)) {
    for (Use &use : member.operands())
      if (isSelectOrPhiInput(use) && !hasMember(use) &&
          !(&member == phi && phi->getIncomingBlock(use) == loop->ir->getLoopPreheader()))
        assignments.push_back(&use);
    return;
  }
  if (isa<FPExtInst, FPTruncInst>(member)) // a `float` accumulator of `double` terms
    return;
  auto chainOperands =
      make_filter_range(member.operands(), [&](const Use &use) { return hasMember(use); });
  const std::optional<ReductionOperator> memberOp = matchOperator(*chainOperands.begin());
  isWellFormed &= hasSingleElement(chainOperands) && memberOp && memberOp == op.value_or(*memberOp);
  op = memberOp;
  operations.push_back(&*chainOperands.begin());
}

std::optional<ForwardSlice>
RecurrenceChain::computeForwardSlice(ArrayRef<Instruction *> sources,
                                     function_ref<bool(Instruction *)> isBoundary) const {
  ForwardSlice slice(from_range, sources);
  for (size_t index = 0; index < slice.size(); ++index) {
    Instruction *instruction = slice[index];
    if (!loop->ir->contains(instruction) || isBoundary(instruction))
      continue;
    if ((instruction->mayHaveSideEffects() && !isMetaInstruction(*instruction)) ||
        instruction->getParent() == phi->getParent())
      return std::nullopt;
    for (User *user : instruction->users())
      slice.insert(cast<Instruction>(user));
    if (instruction->isTerminator() &&
        !addControlDependents(*instruction->getParent(), *loop, slice))
      return std::nullopt;
  }
  return slice;
}

} // namespace loopgrid
