// The tuning constants that both the plugin and the runtime use.
#pragma once

namespace loopgrid::abi {

/// Large enough to hide barrier latency, and small enough for several blocks per compute unit.
inline constexpr unsigned defaultBlockSize = 256;

} // namespace loopgrid::abi
