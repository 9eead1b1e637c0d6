// Triangular tiles use `Loop::distance`, which is valid only if the lower bound is below 2^63.
#include "transforms/Transforms.h"

using namespace llvm;

namespace loopgrid {

void addLowerBoundChecks(TransformContext &context) {
  for (const Loop &loop : context.nest.loops)
    if (Value *start = loop.getUnsignedStart(); start && !context.nest.isInvariant(loop.tripCount))
      if (const Polynomial first = context.nest.indexExprs.getExpr(start).value;
          context.nest.isAnalyzable(first)) {
        RangeAnalysis &ranges = context.getDependences().ranges;
        context.result.runtimeCondition = ranges.math.createAnd(
            context.result.runtimeCondition,
            ranges.emitNoWrapCheck(NoWrapCondition{first, 64, false}, loop.ir->getLoopPreheader()));
      }
}

} // namespace loopgrid
