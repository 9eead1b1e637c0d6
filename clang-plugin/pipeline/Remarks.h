// Emits the remarks, warnings and errors that report how each loop was compiled.
#pragma once

#include "launch/Descriptors.h"
#include "pipeline/LaunchPlan.h"
#include "targets/Targets.h"

namespace loopgrid {

/// Returns the reason, the source locations and the advice of `serialization` as one message.
std::string formatSerializationReason(const SerializationReason &serialization);
/// Returns an empty string if `loop` has no reduction.
std::string formatReductions(const Loop &loop);

/// Emits `-Rpass=loopgrid` remarks: the schedules, reductions, transfers and run-time checks.
void emitNestRemarks(const LoweredNest &lowered, const ComputeRegion &region);

/// Emits a `-Rpass-missed=loopgrid` remark per serial loop, or a warning if it should be parallel.
void emitSerialLoopDiagnostics(const LaunchPlan &plan, const ComputeRegion &region);

/// Reports `feature` as an error if `isError`, and otherwise warns that `nest` runs on the CPU.
void diagnoseUnsupportedFeature(const UnsupportedFeature &feature, const PlannedNest &nest,
                                const ComputeRegion &region, bool isError);

} // namespace loopgrid
