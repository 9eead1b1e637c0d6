// Allocates pinned chunks to a device's queues.
#include "host/backends/common/PinnedPool.h"

#include "host/backends/common/Cleanup.h"

namespace loopgrid {

void HostMemoryDeleter::operator()(char *memory) const noexcept {
  tryCleanup([&] { device->freeHostMemory(memory); });
}

PinnedMemory allocatePinned(Device &device, size_t bytes) {
  return {static_cast<char *>(device.allocateHostMemory(bytes)), HostMemoryDeleter{&device}};
}

char *PinnedPool::acquireChunk(size_t limit) {
  const std::scoped_lock lock(mutex);
  if (!freeChunks.empty()) {
    char *chunk = freeChunks.back();
    freeChunks.pop_back();
    return chunk;
  }
  if (chunks.size() >= limit)
    return nullptr;
  return chunks.emplace_back(allocatePinned(device, chunkBytes)).get();
}

void PinnedPool::releaseChunk(char *chunk) {
  const std::scoped_lock lock(mutex);
  freeChunks.push_back(chunk);
}

} // namespace loopgrid
