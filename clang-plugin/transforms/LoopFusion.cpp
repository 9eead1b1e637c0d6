// Fuses adjacent parallel loops, so that they can be interchanged with their parent.
#include "analysis/dependence/ParallelLegality.h"
#include "transforms/LoopReordering.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Appends the body of `second` to that of `first`, and deletes the header of `second`.
void mergeLoopBodies(const Loop &first, const Loop &second, const Nest &nest) {
  for (Instruction *pseudoOp : getLoopPseudoOps(second, nest))
    pseudoOp->eraseFromParent();
  BasicBlock *header = first.ir->getHeader(), *latch = first.ir->getLoopLatch();
  BasicBlock *oldHeader = second.ir->getHeader(), *newLatch = second.ir->getLoopLatch();
  BasicBlock *body = second.getBodyEntry(), *exit = second.getExitBlock();
  SmallVector<BasicBlock *> deadBlocks = {first.getExitBlock()};
  while (deadBlocks.back() != oldHeader)
    deadBlocks.push_back(deadBlocks.back()->getSingleSuccessor());

  auto *increment = cast<Instruction>(getLatchValue(*first.inductionVariable, first));
  auto *oldIncrement = cast<Instruction>(getLatchValue(*second.inductionVariable, second));
  increment->moveBefore(newLatch->getTerminator()->getIterator());
  second.inductionVariable->replaceAllUsesWith(first.inductionVariable);
  second.inductionVariable->eraseFromParent();
  oldIncrement->eraseFromParent();
  latch->getTerminator()->replaceSuccessorWith(header, body);
  newLatch->getTerminator()->replaceSuccessorWith(oldHeader, header);
  header->replacePhiUsesWith(latch, newLatch);
  header->getTerminator()->replaceSuccessorWith(deadBlocks.front(), exit);
  DeleteDeadBlocks(deadBlocks);
}

} // namespace

bool fuseLoops(TransformContext &context, const Loop &first, const Loop &second) {
  auto isFusionCandidate = [&](const Loop &loop) {
    return isParallelCandidate(context.nest, loop) && loop.reductions.empty() &&
           !findSideEffect(context.nest, loop) &&
           // Fusion alone does not justify run-time checks for loops that are declared independent.
           (context.nest.needsRuntimeChecks || !isAssertedParallel(loop));
  };
  if (!isFusionCandidate(first) || !isFusionCandidate(second) ||
      !context.nest.haveEqualTripCounts(first, second) ||
      isa<PHINode>(second.getExitBlock()->front()))
    return false;
  const std::optional<Instructions> interveningCode =
      getStraightLineCode(first.getExitBlock(), getPreheader(second));
  DependenceGraph &graph = context.getDependences();
  RuntimeChecks checks;
  if (!interveningCode || !isSafeToMove(context, *interveningCode, first) ||
      !graph.areEdgesRemovable({first.parent, &first, &second}, checks) ||
      !graph.areEdgesRemovable(IterationRelation::getLoopCarried(first), checks) ||
      !graph.areEdgesRemovable(IterationRelation::getLoopCarried(second), checks))
    return false;

  context.addRuntimeChecks(checks);
  for (const Instructions &code : {*interveningCode, getLoopPseudoOps(*first.parent, context.nest)})
    for (Instruction *instruction : code)
      instruction->moveBefore(getPreheader(first)->getTerminator()->getIterator());
  mergeLoopBodies(first, second, context.nest);
  context.addRemark(getDisplayName(second) + " is fused with the loop before it");
  context.invalidateAnalyses();
  return true;
}

} // namespace loopgrid
