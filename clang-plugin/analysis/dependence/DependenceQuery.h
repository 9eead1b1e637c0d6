// The dependence test for one pair of accesses with known offsets.
#pragma once

#include "analysis/affine/RangeAnalysis.h"
#include "analysis/dependence/AccessInstancePair.h"
#include "analysis/dependence/AliasClasses.h"

namespace loopgrid {

/// Selects the pairs of instances of two accesses that a dependence test compares.
struct IterationRelation {
  /// If not null, both instances are in the same iteration of this loop and its enclosing loops.
  const Loop *commonLoop = nullptr;
  /// If not null, the first instance's iteration of `first` differs from the second's of `second`.
  const Loop *first = nullptr, *second = nullptr;
  /// The first instance executes before the second. Otherwise either order is included.
  bool isDirected = false;

  static IterationRelation getLoopCarried(const Loop &loop) { return {loop.parent, &loop, &loop}; }
};

/// A predicate that must be true at launch for an analysis result to be valid.
struct RuntimeCheck {
  llvm::Value *condition; ///< an `i1` in the prologue
  std::string description;
  std::string formula{}; ///< `condition` as an expression, or empty
  /// It requires more than in-bounds subscripts, so a valid program may fail it.
  bool isOptimistic = false;
};
using RuntimeChecks = llvm::SmallVector<RuntimeCheck, 2>;

enum class CoverageKind : uint8_t {
  EarlierInIteration, ///< before the access, in the same iteration of a given loop
  InLastIteration,    ///< in the last iteration of that loop and of its enclosing loops
};

/// The analyses that all queries on one nest share.
struct QueryContext {
  const Nest &nest;
  RangeAnalysis &ranges;
  AliasClasses &aliases;
  IterationDomains domains{nest, ranges.math};
  VariableNumbering numbering{};
};

class DependenceQuery {
public:
  DependenceQuery(QueryContext &shared, PresburgerSolver &solver, const Access &first,
                  const Access &second, IterationRelation relation,
                  AccessInstancePair::Precision precision);

  /// Whether the offsets alone, without the solver, prove that the accesses never overlap.
  bool areTriviallyDisjoint();
  /// Returns true if the accesses are independent with no check at launch.
  bool areDisjointWithinBounds();
  /// The run-time checks that exclude an overlap, or nullopt if no realistic run passes them.
  std::optional<RuntimeChecks> findIndependenceChecks();
  /// Whether the accesses overlap in every run whose trip counts are at least 2.
  bool hasMustOverlap();
  /// Whether they overlap for some values of the invariants, as far as the solver can tell.
  bool mayOverlap();
  /// Bounds the second instance's iteration of `loop` minus the first's, where they overlap.
  Interval computeDistance(const Loop &loop);
  /// The domain of the first access, and the condition under which the second, a write, covers it.
  /// Returns nullopt if that condition is not exact.
  std::optional<std::pair<Formula, Formula>> buildCoverageFormulas(const Loop &scope,
                                                                   CoverageKind kind);

  /// Adds to `checks` the no-wrap conditions of the formulas built so far.
  void addAssumptions(RuntimeChecks &checks);
  /// Whether a formula is an over-approximation, so that higher precision may change the result.
  bool isInexact() const { return instances.isInexact[First] || instances.isInexact[Second]; }

  /// One for each level of indirection in the access paths.
  llvm::SmallVector<OverlapConstraint, 2> overlaps;

private:
  ArrayStrides getStridesAt(unsigned level);
  Formula buildPairDomain();
  Formula buildMayOverlap(bool reversesStrides = false);
  Formula buildMustOverlap();
  Formula requireMinTripCount(int64_t minTripCount);
  Formula buildProductBounds(std::vector<Formula> &conditions);
  Formula buildExecutionOrder(const Loop &scope);
  std::optional<Formula> findSafetyCondition(const Formula &context, const Formula &overlap,
                                             bool isOptimistic);
  auto getPerInstanceFilter() const {
    return [this](const Variable &variable) { return instances.isPerInstance(variable); };
  }
  auto getInvariantFilter() const {
    return [this](const Variable &variable) { return shared.nest.isInvariant(variable.value); };
  }

  const Polynomial one{1};
  QueryContext &shared;
  PresburgerSolver &solver;
  IterationRelation relation;
  std::array<llvm::SmallVector<const Access *, 2>, 2> paths;
  AccessInstancePair instances;
};

/// The innermost loop that contains `a` and `b`, or null.
const Loop *findCommonLoop(const Access &a, const Access &b);
/// Whether `to` is reachable from `from` within one iteration of `loop`, which contains both.
bool isReachableInIteration(const Access &from, const Access &to, const Loop &loop);

} // namespace loopgrid
