// A caching allocator of device memory, because drivers take 0.1 to 10 ms to allocate or free.
#pragma once

#include "host/backends/Device.h"
#include "host/support/Range.h"

#include <atomic>
#include <map>
#include <shared_mutex>

namespace loopgrid {

/// Thread-safe.
class MemoryPool {
public:
  /// Without `cachesBlocks`, each block is allocated and freed by `device` at its exact size, so
  /// that a simulator's poisoning and guard pages apply to every block.
  MemoryPool(Device &device, bool cachesBlocks) : device(device), cachesBlocks(cachesBlocks) {}
  MemoryPool(const MemoryPool &) = delete;
  MemoryPool &operator=(const MemoryPool &) = delete;
  ~MemoryPool();

  /// Returns a block aligned to 256 bytes, or zero when out of memory.
  Address allocateBlock(size_t bytes);
  /// No queue may still be using `block`.
  void releaseBlock(Address block);
  /// Frees the cached blocks.
  void trimCache();

  /// The allocated block that contains `address`, or an empty range.
  Range findBlock(Address address) const;
  size_t getUsedBytes() const { return usedBytes; }
  /// The bytes that can still be allocated: free device memory plus the pool's unused part.
  size_t queryAvailableBytes() const;

private:
  struct Block {
    Range range;
    size_t capacity;
  };

  Address acquireBlock(size_t capacity);
  Address allocateFromSlab(size_t capacity);
  void releaseCachedBlocks();

  Device &device;
  const bool cachesBlocks;
  mutable std::shared_mutex mutex;
  std::map<Address, Block> blocks;
  std::map<size_t, std::vector<Address>> freeLists; ///< by capacity
  size_t cachedBytes = 0;
  std::vector<Address> slabs; ///< small blocks are suballocated from these
  Range slabRemainder;
  std::atomic<size_t> usedBytes = 0;
};

/// `#pragma loopgrid` recovers from this error by falling back to the CPU.
struct OutOfMemory : Error {
  OutOfMemory(size_t bytes, const MemoryPool &pool)
      : Error("out of device memory: " + std::to_string(bytes) +
              " more bytes are needed, and this program is using " +
              std::to_string(pool.getUsedBytes())) {}
};

} // namespace loopgrid
