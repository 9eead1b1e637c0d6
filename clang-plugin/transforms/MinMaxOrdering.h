// Makes floating-point minima and maxima give the serial bits for NaNs and signed zeros.
#pragma once

#include "transforms/TransformContext.h"

namespace loopgrid {

/// Sets `Reduction::ordering` in the parallel loops, and clears `Loop::isParallel` where no
/// ordering applies. It runs after the last `Nest::recomputeFromIR`, which would discard its
/// result. With `mayAssumeNoAlias` it may set `Nest::needsRuntimeChecks`.
void preserveUpdateOrder(TransformContext &context, bool mayAssumeNoAlias);

} // namespace loopgrid
