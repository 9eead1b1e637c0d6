// The transforms that expose parallelism. Each preserves the invariants that `Nest.h` states, and
// recomputes the nest unless noted.
#pragma once

#include "nest/Reductions.h"
#include "transforms/TransformContext.h"

namespace loopgrid {

/// Adds a run-time check that the lower bound of each triangular unsigned loop is below 2^63.
void addLowerBoundChecks(TransformContext &context);

/// Hoists invariant loads of bounds, pointers and subscripts out of inner loops, and normalizes the
/// loops whose bounds become invariant.
void hoistLoads(TransformContext &context);

/// Interchanges parallel loops with enclosing serial ones, and fuses adjacent loops to enable that.
void reorderLoops(TransformContext &context);

/// Sets `Loop::isParallel`, and records the serialization reasons and run-time checks.
void markParallelLoops(TransformContext &context);

enum class PromotionScope : uint8_t {
  RootLoop,
  AfterStore, ///< inner loops that a store to the element dominates
  InnerLoops,
};

/// Promotes an array element that a loop updates repeatedly to a register across that loop.
void promoteAccumulators(TransformContext &context, PromotionScope scope);

enum class AllowedTransforms : uint8_t {
  Histograms, ///< atomic updates through an index array
  All,
};

/// Makes the root loop parallel if the `allowed` transforms remove all of its dependences.
void parallelizeOutermostLoop(TransformContext &context, AllowedTransforms allowed);

/// Sets `Nest::inPlaceGroups`, unless a transform has changed the nest.
void findInPlaceGroups(TransformContext &context);

/// Returns the operation's identity, and drops the chain's poison flags so that the identity can
/// replace the load. The chain then computes the delta. `update` must have no `minMaxOperand`.
llvm::Constant *prepareIdentity(const ReadModifyWrite &update);
/// The caller must invalidate the analyses afterwards.
void convertToAtomic(const ReadModifyWrite &update);

/// An array that each iteration of `scope` writes before it reads it.
struct PrivatizableArray {
  const Loop *scope;
  llvm::SmallVector<const Access *> accesses;
  llvm::Value *start, *bytes; ///< the accessed range, as `i64`s of the prologue
  RuntimeChecks checks;
};

std::optional<PrivatizableArray> findPrivatizableArray(TransformContext &context,
                                                       const Array &array);
/// Gives each iteration a private copy; the last iteration also writes the original. The caller
/// must invalidate the analyses afterwards.
void privatizeArray(TransformContext &context, const PrivatizableArray &privatizable);

} // namespace loopgrid
