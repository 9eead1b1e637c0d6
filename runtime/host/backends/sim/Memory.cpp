#include "host/backends/sim/Memory.h"

#include "host/support/Error.h"

#include <algorithm>
#include <bit>
#include <new>

namespace loopgrid::sim {
namespace {

constexpr uint32_t poisonPattern = 0x7ff7dead;
constexpr size_t guardBytes = 256;
constexpr std::align_val_t alignment{256};

} // namespace

void poisonMemory(void *memory, size_t bytes) {
  std::fill_n(static_cast<uint32_t *>(memory), (bytes + 3) / 4, poisonPattern);
}

bool isPoisoned(Range range) {
  return (range.begin | range.end) % sizeof poisonPattern == 0 &&
         std::all_of(std::bit_cast<const uint32_t *>(range.begin),
                     std::bit_cast<const uint32_t *>(range.end),
                     [](uint32_t word) { return word == poisonPattern; });
}

void *Memory::allocateBlock(size_t bytes) {
  const std::scoped_lock lock(mutex);
  void *memory = bytes > capacity - usedBytes
                     ? nullptr
                     : operator new(bytes + guardBytes, alignment, std::nothrow);
  if (memory == nullptr)
    return nullptr;
  poisonMemory(memory, bytes);
  const Range range(memory, bytes);
  allocations.emplace(range.begin, range);
  usedBytes += bytes;
  return memory;
}

void Memory::freeBlock(void *memory) {
  const std::scoped_lock lock(mutex);
  const auto entry = allocations.extract(reinterpret_cast<uintptr_t>(memory));
  if (entry.empty())
    throw Error("the simulator was asked to free memory that it did not allocate");
  usedBytes -= entry.mapped().end - entry.mapped().begin;
  operator delete(memory, alignment);
}

Range Memory::findPrecedingAllocation(uintptr_t address) {
  const std::scoped_lock lock(mutex);
  const auto after = allocations.upper_bound(address);
  return after == allocations.begin() ? Range() : std::prev(after)->second;
}

Range Memory::findAllocation(Range access) {
  const Range allocation = findPrecedingAllocation(access.begin);
  return allocation.contains(access) ? allocation : Range();
}

std::string Memory::describeInvalidAccess(Range access) {
  const std::string prefix = "an access of " + std::to_string(access.end - access.begin) + " bytes";
  const Range nearest = findPrecedingAllocation(access.begin + guardBytes / 2);
  if (nearest.begin == 0 || access.begin >= nearest.end + guardBytes)
    return prefix + " is outside the device's memory; is it through a host pointer?";
  return prefix + " is out of bounds, at offset " +
         std::to_string(static_cast<intptr_t>(access.begin - nearest.begin)) +
         " of a device allocation of " + std::to_string(nearest.end - nearest.begin) + " bytes";
}

} // namespace loopgrid::sim
