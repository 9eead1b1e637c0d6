#include "nest/Verifier.h"

#include "nest/PseudoOps.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace loopgrid {
namespace {

const char *checkBody(const Nest &nest) {
  const ReversePostOrderTraversal<BasicBlock *> order(nest.entry);
  const auto isInBody = [&](const BasicBlock *block) { return block != &nest.getEpilogue(); };
  if (!equal(make_filter_range(order, isInBody), nest.blocks))
    return "the list of blocks is stale";
  for (const BasicBlock *block : nest.blocks)
    for (const Instruction &instruction : *block)
      for (const Use &operand : instruction.operands())
        if (isa<Instruction>(operand) && !nest.dominators.dominates(operand.get(), operand))
          return "a definition does not dominate its use";
  return nullptr;
}

const char *checkNormalizedLoop(const Loop &loop) {
  using namespace PatternMatch;
  const BasicBlock *header = loop.ir->getHeader();
  const BasicBlock *preheader = loop.ir->getLoopPreheader(), *latch = loop.ir->getLoopLatch();
  const PHINode *phi = loop.inductionVariable;
  if (!preheader || !latch)
    return "a normalized loop has no preheader, or several latches";
  if (phi->getParent() != header || !phi->getType()->isIntegerTy(64) ||
      !match(phi->getIncomingValueForBlock(preheader), m_Zero()) ||
      !match(phi->getIncomingValueForBlock(latch), m_Add(m_Specific(phi), m_One())))
    return "an induction variable is not an i64 header phi that starts at 0 with step 1";
  for (const Value *bound : {loop.tripCount, loop.distance, loop.stride})
    if (bound->getType() != phi->getType() || !loop.ir->isLoopInvariant(bound))
      return "a trip count, distance or stride is not a loop-invariant i64";
  const auto *branch = dyn_cast<BranchInst>(header->getTerminator());
  if (!branch || !branch->isConditional() || !loop.ir->contains(loop.getBodyEntry()) ||
      loop.ir->contains(loop.getExitBlock()) ||
      !match(branch->getCondition(),
             m_SpecificICmp(CmpInst::ICMP_ULT, m_Specific(phi), m_Specific(loop.tripCount))))
    return "a normalized loop does not exit from its header at its trip count";
  for (const Instruction &instruction : *header)
    if (!isa<PHINode>(instruction) && !isMetaInstruction(instruction) && &instruction != branch &&
        &instruction != branch->getCondition())
      return "the header of a normalized loop contains code of its body";
  return nullptr;
}

const char *checkLoop(const Loop &loop) {
  if (loop.isParallel && (!loop.inductionVariable || !loop.recurrences.empty()))
    return "a parallel loop is not normalized, or has a recurrence";
  const auto isHeaderPhi = [&](const PHINode *phi) {
    return phi->getParent() == loop.ir->getHeader();
  };
  for (const Reduction &reduction : loop.reductions)
    if ((reduction.key && !isHeaderPhi(reduction.key)) || !all_of(reduction.payload, isHeaderPhi))
      return "a reduction has a phi outside the header of its loop";
  return loop.inductionVariable ? checkNormalizedLoop(loop) : nullptr;
}

const char *checkAccess(const Access &access, const Nest &nest) {
  const Array &array = *access.array;
  if (access.loop != nest.getLoopFor(access.instruction->getParent()))
    return "an access has moved to another loop";
  if ((access.reads && !array.isRead) || (access.writes && !array.isWritten))
    return "an array does not record that it is read or written";
  if (array.kind != Array::Kind::Indirect && array.kind != Array::Kind::Unknown &&
      !nest.isInvariant(array.base))
    return "the base of a direct, constant or private array is not invariant";
  return nullptr;
}

} // namespace

const char *findViolatedInvariant(const Nest &nest) {
  if (const char *violation = checkBody(nest))
    return violation;
  for (const Loop &loop : nest.loops)
    if (const char *violation = checkLoop(loop))
      return violation;
  for (const Access &access : nest.accesses)
    if (const char *violation = checkAccess(access, nest))
      return violation;
  return nullptr;
}

} // namespace loopgrid
