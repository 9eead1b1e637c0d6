// Selects a nest's variant, grid and block, in one pure function for all devices.
#pragma once

#include "host/support/GeometryTypes.h"

#include <functional>
#include <optional>

namespace loopgrid {

/// Returns nothing if no variant for `device` fits the launch and its `preconditions`.
/// `arrayReductionBytes` is the value for `abi::ArrayReductionBytesSlot`, or zero if unknown.
std::optional<Geometry>
chooseGeometry(const DeviceLimits &device, const abi::Launch &launch, uint64_t arrayReductionBytes,
               const GeometryRequest &request,
               const std::function<KernelResources(const abi::Variant &)> &getResources);

} // namespace loopgrid
