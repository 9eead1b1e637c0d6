// Interchanges a parallel loop with the serial loop that encloses it.
#include "analysis/dependence/ParallelLegality.h"
#include "nest/PseudoOps.h"
#include "transforms/LoopReordering.h"

using namespace llvm;

namespace loopgrid {
namespace {

CallInst *getTripCountOp(const Loop &loop) {
  return findPseudoOp(*loop.ir->getHeader(), PseudoOp::TripCount);
}

Instruction *getExitTest(const Loop &loop) {
  return cast<Instruction>(cast<BranchInst>(loop.ir->getHeader()->getTerminator())->getCondition());
}

/// Whether each loop-carried scalar is one order-independent reduction across both loops.
bool areReductionsNested(const Loop &outer, const Loop &inner) {
  if (!outer.recurrences.empty() || outer.reductions.size() != inner.reductions.size())
    return false;
  return all_of(outer.reductions, [&](const Reduction &reduction) {
    return reduction.key && reduction.payload.empty() && !reduction.orderDependence.isPresent() &&
           outer.annotation.mode != marker::ParallelismMode::Seq &&
           any_of(inner.reductions, [&](const Reduction &nested) {
             return nested.key == getLatchValue(*reduction.key, outer) && nested.payload.empty() &&
                    nested.key->getIncomingValueForBlock(getPreheader(inner)) == reduction.key;
           });
  });
}

/// In a perfect, rectangular nest, it suffices to swap the IV uses, trip counts and pseudo-ops.
void swapLoops(const Loop &outer, const Loop &inner, const Nest &nest) {
  SmallVector<std::pair<Use *, Value *>> uses;
  for (const auto &[from, to] : {std::pair(&outer, &inner), std::pair(&inner, &outer)})
    for (Use &use : from->inductionVariable->uses())
      if (!is_contained<Value *>({getTripCountOp(*from), getExitTest(*from),
                                  getLatchValue(*from->inductionVariable, *from)},
                                 use.getUser()))
        uses.emplace_back(&use, to->inductionVariable);
  for (const auto &[use, iv] : uses)
    use->set(iv);

  getExitTest(outer)->getOperandUse(1).swap(getExitTest(inner)->getOperandUse(1));
  for (unsigned operand = 1; operand < getTripCountOp(outer)->arg_size(); ++operand)
    getTripCountOp(outer)->getArgOperandUse(operand).swap(
        getTripCountOp(inner)->getArgOperandUse(operand));
  const std::string name = outer.inductionVariable->getName().str();
  outer.inductionVariable->takeName(inner.inductionVariable);
  inner.inductionVariable->setName(name);

  const Instructions outerOps = getLoopPseudoOps(outer, nest),
                     innerOps = getLoopPseudoOps(inner, nest);
  for (Instruction *pseudoOp : outerOps)
    pseudoOp->moveBefore(inner.getBodyEntry()->getFirstInsertionPt());
  for (Instruction *pseudoOp : innerOps)
    pseudoOp->moveBefore(outer.getBodyEntry()->getFirstInsertionPt());
}

} // namespace

bool interchangeLoops(TransformContext &context, const Loop &outer) {
  if (!outer.inductionVariable || outer.children.size() != 1 || findSideEffect(context.nest, outer))
    return false;
  const Loop &inner = *outer.children.front();
  if (!isParallelCandidate(context.nest, inner) || !areReductionsNested(outer, inner))
    return false;
  const std::optional<Instructions> trailingCode =
      getStraightLineCode(inner.getExitBlock(), outer.ir->getLoopLatch());
  if (!trailingCode || trailingCode->size() != 1 ||
      !getStraightLineCode(outer.getBodyEntry(), getPreheader(inner)) ||
      isParallelLoop(context.getDependences(), outer) ||
      !all_of(ArrayRef{inner.tripCount, inner.distance, inner.stride},
              [&](Value *value) { return hoistOutOfLoop(outer, value); }))
    return false;
  const Instructions leadingCode = *getStraightLineCode(outer.getBodyEntry(), getPreheader(inner));
  RuntimeChecks checks;
  if (!isSafeToMove(context, leadingCode, outer) ||
      !context.getDependences().areEdgesRemovable({outer.parent, &inner, &inner}, checks))
    return false;

  // A load that sinks into a zero-trip loop would be missing from the footprints.
  if (any_of(leadingCode, IsaPred<LoadInst>)) {
    const std::optional<RuntimeCheck> nonEmpty = context.createNonEmptyCheck(inner);
    if (!nonEmpty)
      return false;
    checks.push_back(*nonEmpty);
  }

  context.addRuntimeChecks(checks);
  for (Instruction *instruction : reverse(leadingCode))
    instruction->moveBefore(inner.getBodyEntry()->getFirstInsertionPt());
  swapLoops(outer, inner, context.nest);
  context.addRemark(getDisplayName(inner) + " is moved outside " + getDisplayName(outer));
  context.invalidateAnalyses();
  return true;
}

} // namespace loopgrid
