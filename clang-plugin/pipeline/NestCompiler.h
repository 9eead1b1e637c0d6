// Builds the footprints and the variants of one planned nest.
#pragma once

#include "launch/Descriptors.h"
#include "pipeline/LaunchPlan.h"
#include "targets/Targets.h"

namespace loopgrid {

class NestCompiler {
public:
  /// Builds the footprints of `planned`, a nest of `region`.
  NestCompiler(PlannedNest &planned, const ComputeRegion &region);

  /// Adds the GPU variants, or returns the feature that prevents them. Call it before
  /// `addCpuVariants`.
  std::optional<UnsupportedFeature> addGpuVariants();
  void addCpuVariants();

  /// A directive requires device execution, so the CPU is not an acceptable fallback.
  const bool isDeviceRequired;
  LoweredNest lowered;

private:
  using ScheduleSelector = decltype(&selectGpuSchedules);

  /// Returns true if one of the added variants needs no run-time check.
  bool addParallelVariants(ScheduleSelector selectSchedules);
  std::optional<UnsupportedFeature> findLaunchLimit() const;

  PlannedNest &planned;
  const bool isAssertedParallel;
};

} // namespace loopgrid
