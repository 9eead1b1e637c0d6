#include "schedule/BaseSchedule.h"

#include "schedule/AccessPatterns.h"
#include "schedule/Band.h"
#include "schedule/Tuning.h"

using namespace llvm;

namespace loopgrid {

Schedule createSerialSchedule(const Nest &nest) {
  Schedule schedule;
  for (const Array &array : nest.arrays)
    if (array.kind == Array::Kind::Private) {
      const auto bytes =
          cast<AllocaInst>(array.base)->getAllocationSize(nest.entry->getDataLayout());
      if (!bytes || *bytes > tuning::maxStackBytes)
        schedule.spilledArrays.push_back(&array);
    }
  return schedule;
}

Schedule createBaseSchedule(const Nest &nest, bool conservative) {
  Schedule schedule = createSerialSchedule(nest);
  const Band band = findBand(nest, !conservative);
  schedule.band = band.loops;
  const bool mayWrap = any_of(nest.accesses, [](const Access &access) {
    return access.offset && !access.offset->conditions.empty();
  });
  if (!conservative && (nest.needsRuntimeChecks || band.needsRuntimeChecks || mayWrap ||
                        (hasLoadAfterStore(nest) && hasKnownFootprints(nest))))
    schedule.preconditions |= abi::RuntimeChecksHold;
  return schedule;
}

SmallVector<Axis, 3> createAxes(ArrayRef<const Loop *> order, unsigned axisCount) {
  SmallVector<Axis, 3> axes;
  for (const Loop *loop : order) {
    if (const int dimension = static_cast<int>(axes.size()); axes.size() < axisCount)
      axes.push_back({{}, dimension, dimension, {}});
    axes.back().loops.insert(axes.back().loops.begin(), loop);
  }
  return axes;
}

bool privatizeArrayReduction(const Nest &nest, Schedule &schedule) {
  schedule.reductionArray = findArrayReduction(nest);
  if (schedule.reductionArray)
    schedule.preconditions |= abi::RuntimeChecksHold;
  return schedule.reductionArray != nullptr;
}

} // namespace loopgrid
