#include "schedule/Band.h"

#include "nest/PseudoOps.h"

using namespace llvm;

namespace loopgrid {
namespace {

Value *getLatchValue(const PHINode &phi, const Loop &loop) {
  return phi.getIncomingValueForBlock(loop.ir->getLoopLatch());
}

} // namespace

bool haveSameReductions(const Loop &outer, const Loop &inner) {
  return range_size(outer.ir->getHeader()->phis()) == range_size(inner.ir->getHeader()->phis()) &&
         all_of(outer.ir->getHeader()->phis(), [&](const PHINode &phi) {
           const auto *innerPhi = dyn_cast<PHINode>(getLatchValue(phi, outer));
           return &phi == outer.inductionVariable ||
                  (innerPhi && innerPhi->getParent() == inner.ir->getHeader() &&
                   innerPhi->getIncomingValueForBlock(inner.ir->getLoopPreheader()) == &phi);
         });
}

bool canSinkInto(const Nest &nest, const Loop &outer, const Loop &inner, bool &needsRuntimeChecks) {
  for (const BasicBlock *block : outer.ir->blocks()) {
    if (inner.ir->contains(block) || block == outer.ir->getHeader())
      continue;
    if (!block->getSingleSuccessor())
      return false;
    const bool isBefore = nest.dominators.dominates(block, inner.ir->getHeader());
    for (const Instruction &instruction : *block) {
      if (instruction.isTerminator() || isMetaInstruction(instruction) ||
          &instruction == getLatchValue(*outer.inductionVariable, outer))
        continue;
      const Access *access = nest.getAccess(&instruction);
      if (!isBefore || hasSideEffect(instruction) || isa<PHINode>(instruction) ||
          (instruction.mayReadFromMemory() && (!access || access->array->isWritten)))
        return false;
      needsRuntimeChecks |=
          access && access->array->kind != Array::Kind::Constant && hasSideEffects(inner);
    }
  }
  return none_of(nest.arrays, [&](const Array &array) { return array.scope == &outer; });
}

Band findBand(const Nest &nest, bool allowsRuntimeChecks) {
  Band band{{nest.root}};
  for (const Loop *outer = nest.root; outer->children.size() == 1; outer = band.loops.back()) {
    const Loop &inner = *outer->children.front();
    bool needsRuntimeChecks = band.needsRuntimeChecks;
    if (!inner.isParallel || !nest.isInvariant(inner.tripCount) ||
        !haveSameReductions(*outer, inner) ||
        !canSinkInto(nest, *outer, inner, needsRuntimeChecks) ||
        (needsRuntimeChecks && !allowsRuntimeChecks))
      break;
    band.loops.push_back(&inner);
    band.needsRuntimeChecks = needsRuntimeChecks;
  }
  return band;
}

SmallVector<BasicBlock *> getUnconditionalBlocks(const Nest &nest, ArrayRef<const Loop *> loops) {
  SmallVector<BasicBlock *> blocks;
  for (const DomTreeNode *node = nest.dominators.getNode(loops.back()->ir->getLoopLatch());
       node->getBlock() != loops.front()->ir->getHeader(); node = node->getIDom()) {
    const Loop *loop = nest.getLoopFor(node->getBlock());
    const bool isHeader = loop->ir->getHeader() == node->getBlock();
    if (is_contained(loops, loop)
            ? !isHeader
            : isHeader && loop->inductionVariable && loop->parent == loops.back())
      blocks.push_back(node->getBlock());
  }
  std::ranges::reverse(blocks);
  return blocks;
}

PHINode *getInnermostPhi(ArrayRef<const Loop *> band, PHINode *phi) {
  for (const Loop *loop : band.drop_back())
    phi = cast<PHINode>(getLatchValue(*phi, *loop));
  return phi;
}

bool hasSideEffect(const Instruction &instruction) {
  return instruction.mayHaveSideEffects() && !isMetaInstruction(instruction);
}

bool hasSideEffects(const Loop &loop) {
  return !loop.ir->getExitingBlock() || any_of(loop.ir->blocks(), [](const BasicBlock *block) {
    return any_of(*block, hasSideEffect);
  });
}

bool hasSideEffectsBefore(const Nest &nest, const BasicBlock *block) {
  return any_of(nest.blocks, [&](const BasicBlock *other) {
    return !nest.dominators.dominates(block, other) && any_of(*other, hasSideEffect);
  });
}

} // namespace loopgrid
