// The device runtime's bitcode, embedded in the plugin.
#pragma once

#include <string_view>

namespace loopgrid {

/// The target-independent part. It is IR for the host, and calls "device/Primitives.h".
extern const std::string_view portableBitcode;

/// Each target's primitives.
extern const std::string_view amdgcnBitcode, nvptxBitcode, simBitcode;

} // namespace loopgrid
