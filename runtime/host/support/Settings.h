// The environment variables that the runtime reads.
#pragma once

#include "host/support/DeviceKind.h"
#include "host/support/GeometryTypes.h"

#include <functional>
#include <optional>
#include <string>

namespace loopgrid {

struct Settings {
  /// `DeviceKind::Default` lets the runtime choose a device for each nest.
  DeviceKind deviceType = DeviceKind::Default;
  std::optional<uint32_t> deviceNumber;
  /// This process's MPI rank on its node. It picks the GPU when no number is given.
  uint32_t localRank = 0;
  bool trace = false;
  bool profile = false;
  std::string timelinePath; ///< the file for the profile's timeline, or empty
  GeometryRequest geometry;
};

/// Throws an `Error` that names the variable if a value is invalid. An empty value counts as unset.
Settings parseSettings(const std::function<const char *(const char *)> &getVariable);

/// The process's settings, read at the first call.
const Settings &getSettings();

/// The name of `type` in `LOOPGRID_DEVICE` and in the trace.
const char *getDeviceName(DeviceKind type);

} // namespace loopgrid
