#include "launch/Estimates.h"

#include "schedule/AccessPatterns.h"

#include <set>

using namespace llvm;

namespace loopgrid {
namespace {

const Loop &getLoopOfInductionVariable(const Nest &nest, const Value *inductionVariable) {
  return *nest.getLoopFor(cast<PHINode>(inductionVariable)->getParent());
}

Value *estimateLoopWork(StructuredIRBuilder &builder, const Nest &nest, const Loop *loop) {
  unsigned bodyCost = 0;
  for (const BasicBlock *block : nest.blocks)
    bodyCost += nest.getLoopFor(block) == loop ? estimateCost(*block) : 0;
  Value *work = ConstantFP::get(builder.getDoubleTy(), bodyCost);
  for (const Loop &child : nest.loops)
    if (child.parent == loop)
      work = builder.CreateFAdd(
          work, builder.CreateFMul(builder.CreateSIToFP(estimateTripCount(builder, nest, child),
                                                        builder.getDoubleTy()),
                                   estimateLoopWork(builder, nest, &child)));
  return work;
}

} // namespace

Value *estimateTripCount(StructuredIRBuilder &builder, const Nest &nest, const Loop &loop) {
  constexpr uint64_t defaultTripCount = 16;
  if (loop.inductionVariable && nest.isInvariant(loop.tripCount))
    return loop.tripCount;
  if (!loop.inductionVariable || !nest.isInvariant(loop.stride) ||
      !nest.isAnalyzable(nest.indexExprs.getExpr(loop.distance).value))
    return builder.getInt64(defaultTripCount);
  Value *distance =
      nest.indexExprs.getExpr(loop.distance).value.emitValue(builder, [&](Value *variable) {
        if (nest.isInvariant(variable))
          return variable;
        return builder.CreateLShr(
            estimateTripCount(builder, nest, getLoopOfInductionVariable(nest, variable)), 1);
      });
  Value *one = builder.getInt64(1);
  return builder.createCeilDiv(builder.CreateBinaryIntrinsic(Intrinsic::smax, distance, one),
                               builder.createUMax(loop.stride, one));
}

Value *estimateWork(StructuredIRBuilder &builder, const Nest &nest) {
  return estimateLoopWork(builder, nest, nullptr);
}

Value *emitAlignmentCheck(StructuredIRBuilder &builder, const Nest &nest,
                          const Schedule &schedule) {
  Value *misalignment = builder.getInt64(0);
  // These kinds clamp their last vector to the loop's end, so the width must divide the trip count.
  if (!schedule.vectorAccesses.empty() && schedule.getTiledLoop())
    misalignment = builder.CreateAnd(schedule.axes[0].loops[0]->tripCount,
                                     schedule.axes[0].coarsening.vectorWidth - 1);
  if (const auto *teams = schedule.getMapping<RowTeamMapping>();
      !schedule.vectorAccesses.empty() && teams && teams->isSingleStep)
    misalignment =
        builder.CreateAnd(teams->loops.front()->tripCount, teams->coarsening.vectorWidth - 1);
  std::set<std::tuple<Value *, Polynomial, uint64_t>> checked;
  for (const auto &[access, vectorLoop, alignment] : schedule.vectorAccesses) {
    // Check the coefficient of each monomial. The kernel accounts for constant terms.
    const auto coefficients =
        access->offset->value.dropTermsWith(vectorLoop->inductionVariable)
            .collectFactors([&](Value *variable) { return !nest.isInvariant(variable); });
    for (auto [monomial, coefficient] : coefficients) {
      if (all_of(monomial,
                 [&](const Variable &inductionVariable) {
                   const Loop &loop = getLoopOfInductionVariable(nest, inductionVariable.value);
                   return isFullyUnrolled(loop) && !is_contained(schedule.band, &loop);
                 }) &&
          monomial.size() <= 1)
        coefficient = coefficient - Polynomial(getConstantTerm(coefficient));
      Value *base = monomial.empty() ? access->array->base : nullptr;
      if (!checked.emplace(base, coefficient, alignment).second)
        continue;
      Value *bytes = coefficient.emitValue(builder, [](Value *variable) { return variable; });
      if (base)
        bytes = builder.CreateAdd(bytes, builder.CreatePtrToInt(base, builder.getInt64Ty()));
      misalignment = builder.CreateOr(builder.CreateAnd(bytes, alignment - 1), misalignment);
    }
  }
  return builder.CreateIsNull(misalignment);
}

} // namespace loopgrid
