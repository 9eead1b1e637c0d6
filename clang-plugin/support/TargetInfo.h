// The hardware parameters that code generation may assume before a target is known.
#pragma once

namespace loopgrid {

/// A variant is lowered once for all GPU targets, so these limits hold on each of them.
struct GpuTargetInfo {
  static constexpr unsigned minWaveSize = 32, maxWaveSize = 64;
  static constexpr unsigned maxBlockSize = 1024;
  static constexpr unsigned vectorBytes = 16; ///< the widest load or store
  static constexpr unsigned bankBytes = 4;    ///< the width of a shared-memory bank
};

} // namespace loopgrid
