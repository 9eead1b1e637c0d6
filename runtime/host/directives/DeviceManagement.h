// Selects, initializes and shuts down devices, and maps `declare`d data on each selected device.
#pragma once

#include "host/directives/Construct.h"

namespace loopgrid {

void selectDevice(DeviceKind type, std::optional<int64_t> number);
/// Also selects the device.
void startDevice(DeviceKind type, std::optional<int64_t> number);
/// Waits for the devices' work and frees their data. Without `number`, for all devices of `type`.
void shutDownDevices(DeviceKind type, std::optional<int64_t> number);

/// Maps a `declare` directive's data on the current device, and on each that is selected later.
void registerDeclare(const Construct &construct);
void unregisterDeclare(const Construct &construct);

} // namespace loopgrid
