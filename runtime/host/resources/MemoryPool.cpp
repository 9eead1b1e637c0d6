// Size classes, slabs and free lists.
#include "host/resources/MemoryPool.h"

#include "host/backends/common/Cleanup.h"

#include <bit>
#include <mutex>
#include <ranges>

namespace loopgrid {
namespace {

constexpr size_t alignment = 256;
constexpr size_t maxSlabBlockBytes = 64 << 10;
constexpr size_t slabBytes = 2 << 20;
/// The cache is limited to the device's memory divided by this, since other processes share it.
constexpr size_t cacheLimitDivisor = 4;

/// Sixteen sizes between powers of two waste at most 6%.
size_t getSizeClass(size_t bytes) {
  const size_t step = std::max(alignment, std::bit_floor(bytes) / 16);
  return (bytes + step - 1) / step * step;
}

} // namespace

MemoryPool::~MemoryPool() {
  tryCleanup([&] {
    while (!blocks.empty())
      releaseBlock(blocks.begin()->first);
    releaseCachedBlocks();
  });
}

Address MemoryPool::allocateBlock(size_t bytes) {
  if (bytes > device.getMemoryBytes())
    return 0;
  bytes = std::max<size_t>(bytes, 1);
  const std::lock_guard lock(mutex);
  size_t capacity = cachesBlocks ? getSizeClass(bytes) : bytes;
  Address block = acquireBlock(capacity);
  if (block == 0) {
    releaseCachedBlocks();
    if (capacity > 2 * maxSlabBlockBytes)
      capacity = bytes;
    block = acquireBlock(capacity);
  }
  if (block != 0) {
    blocks[block] = {Range::fromSize(block, bytes), capacity};
    usedBytes += bytes;
  }
  return block;
}

Address MemoryPool::acquireBlock(size_t capacity) {
  if (const auto found = freeLists.find(capacity);
      found != freeLists.end() && !found->second.empty()) {
    const Address block = found->second.back();
    found->second.pop_back();
    cachedBytes -= capacity;
    return block;
  }
  if (cachesBlocks && capacity <= maxSlabBlockBytes)
    return allocateFromSlab(capacity);
  return toAddress(device.allocateMemory(capacity));
}

Address MemoryPool::allocateFromSlab(size_t capacity) {
  if (slabRemainder.size() < capacity) {
    const Address slab = toAddress(device.allocateMemory(slabBytes));
    if (slab == 0)
      return 0;
    slabs.push_back(slab);
    slabRemainder = Range::fromSize(slab, slabBytes);
  }
  slabRemainder.begin += capacity;
  return slabRemainder.begin - capacity;
}

void MemoryPool::releaseBlock(Address block) {
  const std::lock_guard lock(mutex);
  const auto [range, capacity] = blocks.extract(block).mapped();
  usedBytes -= range.size();
  if (cachesBlocks && (capacity <= maxSlabBlockBytes ||
                       cachedBytes + capacity <= device.getMemoryBytes() / cacheLimitDivisor)) {
    freeLists[capacity].push_back(block);
    cachedBytes += capacity;
  } else {
    device.freeMemory(toPointer(block));
  }
}

void MemoryPool::trimCache() {
  const std::lock_guard lock(mutex);
  releaseCachedBlocks();
}

void MemoryPool::releaseCachedBlocks() {
  for (auto large = freeLists.upper_bound(maxSlabBlockBytes); large != freeLists.end();
       large = freeLists.erase(large))
    for (const Address block : large->second) {
      device.freeMemory(toPointer(block));
      cachedBytes -= large->first;
    }
  if (!blocks.empty())
    return;
  for (const Address slab : slabs)
    device.freeMemory(toPointer(slab));
  slabs.clear();
  freeLists.clear();
  cachedBytes = 0;
  slabRemainder = {};
}

size_t MemoryPool::queryAvailableBytes() const {
  const std::shared_lock lock(mutex);
  const std::optional<size_t> freeBytes = device.queryFreeBytes();
  if (!freeBytes)
    return device.getMemoryBytes() - usedBytes;
  size_t unusedBytes = cachedBytes + slabRemainder.size();
  for (const Block &block : std::views::values(blocks))
    unusedBytes += block.capacity - block.range.size();
  return *freeBytes + unusedBytes;
}

Range MemoryPool::findBlock(Address address) const {
  if (usedBytes == 0)
    return {};
  const std::shared_lock lock(mutex);
  const auto found = findOverlapping(blocks, Range::fromSize(address, 1));
  return found.empty() ? Range{} : found.first->second.range;
}

} // namespace loopgrid
