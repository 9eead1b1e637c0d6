// Device types, independent of any directive language.
#pragma once

#include <cstdint>

namespace loopgrid {

/// `Current`, `None`, `Default` and `NotHost` are requests, which resolve to one of the others.
enum class DeviceKind : int32_t {
  Current = -1,
  None,
  Default,
  Host,
  NotHost,
  Nvidia,
  Amd,
  Sim32,
  Sim64
};

} // namespace loopgrid
