// Values that the host computes before each launch to select the device, variant and geometry.
#pragma once

#include "lowering/StructuredIRBuilder.h"
#include "schedule/Schedule.h"

namespace loopgrid {

/// Emits the `i64` trip count of `loop`, taken at the midpoint of any outer loop it depends on.
llvm::Value *estimateTripCount(StructuredIRBuilder &builder, const Nest &nest, const Loop &loop);

/// Emits the value of `abi::Launch::work`.
llvm::Value *estimateWork(StructuredIRBuilder &builder, const Nest &nest);

/// Emits the `i1` for `abi::Aligned`: all `schedule.vectorAccesses` are aligned in every iteration.
llvm::Value *emitAlignmentCheck(StructuredIRBuilder &builder, const Nest &nest,
                                const Schedule &schedule);

} // namespace loopgrid
