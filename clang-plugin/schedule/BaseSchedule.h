// The steps of schedule selection that GPUs and CPUs have in common.
#pragma once

#include "schedule/Schedule.h"

namespace loopgrid {

/// Creates a schedule with only its band, its spilled private arrays and its preconditions.
Schedule createBaseSchedule(const Nest &nest, bool conservative);

/// Gives each of the first `axisCount - 1` loops of `order` an axis, and collapses the rest.
llvm::SmallVector<Axis, 3> createAxes(llvm::ArrayRef<const Loop *> order, unsigned axisCount);

/// Sets `schedule.reductionArray`, and returns false if the nest has no array reduction.
bool privatizeArrayReduction(const Nest &nest, Schedule &schedule);

} // namespace loopgrid
