// The cached analyses and the results that the transforms of one nest share.
#pragma once

#include "analysis/dependence/DependenceGraph.h"
#include "nest/Accesses.h"
#include "transforms/Parallelization.h"

namespace loopgrid {

class TransformContext {
public:
  explicit TransformContext(Nest &nest);

  DependenceGraph &getDependences();
  /// Records that the nest is valid only if `checks` pass and its arrays do not alias.
  void addRuntimeChecks(const RuntimeChecks &checks = {});
  /// Recomputes the nest after a transform. Invalidates all `Loop`, `Array` and `Access` pointers.
  void invalidateAnalyses();
  /// Adds a remark about an applied transform.
  void addRemark(std::string remark);
  bool hasChanged() const { return isChanged; }

  /// A check that the trip count of `loop` is nonzero, or nullopt if it is variant or always zero.
  std::optional<RuntimeCheck> createNonEmptyCheck(const Loop &loop);
  /// Whether `block` executes in each iteration of `loop`, given what this adds to `checks`.
  bool executesInEveryIteration(const llvm::BasicBlock *block, const Loop &loop,
                                RuntimeChecks &checks);

  Nest &nest;
  ParallelizationResult result;

private:
  PresburgerSolver solver;
  std::optional<DependenceGraph> dependences;
  bool isChanged = false;
};

/// Returns "the loop over 'i'", or "a loop" if its induction variable has no name.
std::string getDisplayName(const Loop &loop);
/// Returns the name of `array` in quotes.
std::string getDisplayName(const Array &array);

/// Hoists `value` out of `loop` if it is safe to speculate. Returns true if it is then outside.
bool hoistOutOfLoop(const Loop &loop, llvm::Value *value);

} // namespace loopgrid
