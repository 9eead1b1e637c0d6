// Replaces the bodies of an outlined function by the call that launches them.
#pragma once

#include "launch/Descriptors.h"

namespace loopgrid {

/// Invalidates every `Nest` of the outlined function.
void lowerLaunch(LoweredNest &lowered, DescriptorBuilder &descriptors);

} // namespace loopgrid
