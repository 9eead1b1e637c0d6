// Finds the values for which a floating-point minimum or maximum is not commutative.
#include "nest/RecurrenceChain.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownFPClass.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The comparison with the running value under which an assignment happens.
struct UpdateCondition {
  const FCmpInst *compare;
  CmpInst::Predicate predicate; ///< with the assigned value on the left
  bool isExact;                 ///< neither operand is converted
};

const Value *stripFloatCasts(const Value *value) {
  while (isa<FPExtInst, FPTruncInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  return value;
}

std::optional<UpdateCondition> findUpdateCondition(const Use &assignment,
                                                   const RecurrenceChain &chain) {
  for (const auto &[condition, isTrue] : chain.getGuards(assignment)) {
    const auto *compare = dyn_cast<FCmpInst>(condition);
    for (const unsigned index : seq(compare ? 2U : 0U)) {
      Value *candidate = compare->getOperand(index), *running = compare->getOperand(1 - index);
      if (stripFloatCasts(candidate) != stripFloatCasts(assignment) ||
          !is_contained(chain.members, stripFloatCasts(running)))
        continue;
      return UpdateCondition{compare, getGuardPredicate(*compare, isTrue, index),
                             candidate == assignment && chain.hasMember(running)};
    }
  }
  return std::nullopt;
}

} // namespace

bool mayBeNegativeZero(const Value &value, const DataLayout &layout) {
  return !computeKnownFPClass(&value, layout, fcNegZero).isKnownNeverNegZero();
}

void findOrderDependence(const RecurrenceChain &chain, Reduction &reduction) {
  OrderDependence &dependence = reduction.orderDependence;
  dependence.usesComparison = !chain.readers.empty();
  // An update that only a clause identifies may test the running value in other ways too.
  dependence.isUniform = chain.hasOnlyAssignments() && !reduction.isAsserted;
  std::optional<CmpInst::Predicate> predicate;
  for (const Use *assignment : chain.assignments) {
    const std::optional<UpdateCondition> condition = findUpdateCondition(*assignment, chain);
    if (!condition) {
      dependence.onZeros = dependence.onNaNs = true;
      dependence.isUniform = false;
      continue;
    }
    const bool isStrict = CmpInst::isStrictPredicate(condition->predicate);
    dependence.onNaNs |=
        !condition->compare->hasNoNaNs() && CmpInst::isUnordered(condition->predicate);
    // Under a non-strict predicate, `0.0` also replaces an initial `-0.0`.
    dependence.onZeros |=
        !condition->compare->hasNoSignedZeros() &&
        (!isStrict || mayBeNegativeZero(*assignment->get(), chain.phi->getDataLayout()));
    dependence.isUniform &=
        condition->isExact && condition->predicate == predicate.value_or(condition->predicate);
    predicate = condition->predicate;
  }
  // `fmax` replaces an initial NaN, which a comparison does not.
  if (dependence.usesComparison)
    dependence.onNaNs |= any_of(chain.operations, [](const Use *operation) {
      const auto *arithmetic = dyn_cast<FPMathOperator>(operation->getUser());
      return !arithmetic || !arithmetic->hasNoNaNs();
    });
  if (!reduction.payload.empty())
    dependence.onZeros &= !dependence.isUniform; // the payload's ordinal already breaks ties
  else if (dependence.isUniform && predicate)
    reduction.updatesOnEqual = !CmpInst::isStrictPredicate(*predicate);
}

} // namespace loopgrid
