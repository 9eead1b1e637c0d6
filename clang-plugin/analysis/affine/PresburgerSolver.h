// Satisfiability, projection and implication for Presburger formulas, with isl.
#pragma once

#include "analysis/affine/IterationDomains.h"

#include <memory>

struct isl_ctx;

namespace loopgrid {

Formula makeLE(const Polynomial &left, const Polynomial &right);
Formula makeInRange(const Polynomial &min, const Polynomial &value, const Polynomial &max);
Formula makeAnd(std::vector<Formula> operands);
Formula makeOr(std::vector<Formula> operands);
Formula makeNot(const Formula &formula);
bool isTriviallyFalse(const Formula &formula);

/// Inclusive bounds. The limits of `int64_t` mean unbounded.
struct Interval {
  int64_t min = INT64_MIN, max = INT64_MAX;
};

/// A product of variables is treated as one more unknown, unrelated to its factors. Each query has
/// a step budget, and so has the solver; once it is exhausted, results are conservative.
class PresburgerSolver {
public:
  using Filter = llvm::function_ref<bool(const Variable &)>;

  PresburgerSolver();

  bool mayBeSatisfiable(const Formula &formula);
  /// Bounds `value` over the points of `formula`.
  Interval computeInterval(const Polynomial &value, const Formula &formula);
  /// Over-approximates the projection of `formula && known` onto the variables that `shouldKeep`
  /// accepts. Constraints that `known` implies are omitted.
  Formula projectFormula(const Formula &formula, const Formula &known, Filter shouldKeep);
  /// Whether the projection of `premise` onto the variables that `shouldKeep` accepts is provably a
  /// subset of that of `conclusion`.
  bool proveImplication(const Formula &premise, const Formula &conclusion, Filter shouldKeep);

private:
  struct StepBudget;

  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> context;
  unsigned remainingSteps;
};

} // namespace loopgrid
