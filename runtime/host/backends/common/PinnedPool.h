// A pool of pinned staging buffers for a device's large copies.
#pragma once

#include "host/backends/Device.h"

#include <mutex>

namespace loopgrid {

struct HostMemoryDeleter {
  Device *device = nullptr;
  void operator()(char *memory) const noexcept;
};
using PinnedMemory = std::unique_ptr<char, HostMemoryDeleter>;

PinnedMemory allocatePinned(Device &device, size_t bytes);

/// Thread-safe. Chunks are pinned on demand and cached, since pinning one is far slower than
/// copying it.
class PinnedPool {
public:
  /// Downloads from an H100 reach 21 GB/s in chunks of 4 MiB, and 41 GB/s at this size.
  static constexpr size_t chunkBytes = size_t{16} << 20;
  /// The limits for ordinary copies, and for copies that are queued behind a kernel.
  static constexpr size_t defaultChunkLimit = 8, maxChunkCount = 32;

  explicit PinnedPool(Device &device) : device(device) {}

  /// Returns null if no chunk is free and `limit` chunks are already pinned.
  char *acquireChunk(size_t limit);
  void releaseChunk(char *chunk);

private:
  Device &device;
  std::mutex mutex;
  std::vector<PinnedMemory> chunks;
  std::vector<char *> freeChunks;
};

} // namespace loopgrid
