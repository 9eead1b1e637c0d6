// The targets for which the loaded object files have code.
#pragma once

#include "host/backends/Device.h"

namespace loopgrid {

/// Whether `device` supports any target passed to `loopgrid_register_target` so far.
bool hasCodeFor(Device &device);

} // namespace loopgrid
