// Marks the loops that may run in parallel.
#include "analysis/dependence/ParallelLegality.h"
#include "analysis/dependence/Speculation.h"
#include "transforms/Transforms.h"

using namespace llvm;

namespace loopgrid {
namespace {

bool isInParallelLoop(const Loop &loop) {
  return loop.parent && (loop.parent->isParallel || isInParallelLoop(*loop.parent));
}

} // namespace

void markParallelLoops(TransformContext &context) {
  for (Loop &loop : context.nest.loops) {
    loop.isParallel = false;
    if (loop.annotation.mode == marker::ParallelismMode::Seq)
      continue;
    // A failed check serializes the nest, so only the outermost parallel loop is optimistic.
    const auto checks =
        checkParallelLegality(context.getDependences(), loop, !isInParallelLoop(loop));
    loop.isParallel = checks.has_value();
    if (!checks)
      context.result.serializationReasons.push_back(checks.error());
    else if (!isAssertedParallel(loop) && any_of(context.nest.accesses, [&](const Access &access) {
               return access.writes && loop.contains(access.loop) &&
                      !isPrivateToIteration(access, &loop);
             }))
      context.addRuntimeChecks(*checks);
  }
  if (any_of(context.nest.accesses, isSpeculatedAccess))
    context.addRuntimeChecks();
}

} // namespace loopgrid
