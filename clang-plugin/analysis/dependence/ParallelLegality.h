// Decides whether a loop may run in parallel, and gives the reason if not.
#pragma once

#include "analysis/dependence/DependenceGraph.h"
#include "analysis/dependence/SerializationReason.h"

#include <expected>

namespace loopgrid {

/// Whether `array` is in one of the loop's `reduction` clauses.
bool isReductionArray(const Loop &loop, const Array &array);

/// The first of `Nest::sideEffects` in `loop`, or null.
const llvm::Instruction *findSideEffect(const Nest &nest, const Loop &loop);

/// Whether `loop` is declared independent and needs no proof. A must-dependence still overrides it.
bool isAssertedParallel(const Loop &loop);

/// Whether only a memory dependence could prevent `loop` from running in parallel.
bool isParallelCandidate(const Nest &nest, const Loop &loop);

/// Whether `edge` forces the loop that carries it to stay serial. If not, extends `checks`.
bool preventsParallelism(DependenceGraph &graph, const Dependence &edge, bool allowOptimistic,
                         RuntimeChecks &checks);

/// Whether `loop` can run in parallel with no transform and no optimistic check.
bool isParallelLoop(DependenceGraph &graph, const Loop &loop);

/// Returns the run-time checks under which `loop` may run in parallel. It must not be `seq`.
std::expected<RuntimeChecks, SerializationReason>
checkParallelLegality(DependenceGraph &graph, const Loop &loop, bool allowOptimistic);

} // namespace loopgrid
