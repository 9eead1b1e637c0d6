// The passes that transform a nest and decide which of its loops run in parallel.
#pragma once

#include "transforms/Parallelization.h"

namespace loopgrid {

/// Sets `Loop::isParallel` from clauses and dependence analysis. It may apply scalar promotion,
/// array privatization, atomic updates, fusion and interchange. These may assume
/// `runtimeCondition`, and that no written array aliases another; if so, it sets
/// `Nest::needsRuntimeChecks`. Unless `dump` is null, it prints the nest there after each pass.
ParallelizationResult parallelizeNest(Nest &nest, llvm::raw_ostream *dump);

/// Sets `Loop::isParallel` from `independent` clauses alone, except where a must-dependence
/// contradicts one. It needs no run-time check.
void markAssertedLoops(Nest &nest);

} // namespace loopgrid
