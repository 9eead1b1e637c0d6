// Runs a nest's CPU variant on OpenMP's threads.
#pragma once

#include "host/support/GeometryTypes.h"
#include "host/support/Range.h"
#include "host/support/Threads.h"

#include <memory>

namespace loopgrid {

/// Owns the host buffers for the header slots. They only grow, and serve one launch at a time.
class CpuExecutor {
public:
  /// Fills in the header slots, and returns when the nest has completed.
  void launchKernel(const Geometry &geometry, const abi::Launch &launch);

private:
  struct alignas(256) AlignedChunk {
    std::array<char, 256> bytes;
  };
  struct Buffer {
    std::unique_ptr<AlignedChunk[]> chunks;
    size_t bytes = 0;
    Address reserveBytes(size_t requiredBytes);
  };

  std::vector<uint32_t> counters;
  Buffer scratch, privateMemory;
};

} // namespace loopgrid
