// Decides where a nest runs, and runs it there.
#pragma once

#include "host/launch/LaunchContext.h"

namespace loopgrid {

/// Implements `loopgrid_launch`.
bool launchNest(LaunchContext &context, abi::Launch &launch);

} // namespace loopgrid
