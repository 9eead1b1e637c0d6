// The simulated device's memory. It is separate from host memory, and initially poisoned.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace loopgrid::sim {

struct Range {
  uintptr_t begin = 0, end = 0;

  Range() = default;
  Range(const void *start, size_t bytes)
      : begin(reinterpret_cast<uintptr_t>(start)), end(begin + bytes) {}

  [[nodiscard]] bool contains(Range other) const {
    return begin <= other.begin && other.begin <= other.end && other.end <= end;
  }
};

/// Fills `memory` with a pattern that is a NaN, a large integer and an invalid pointer.
void poisonMemory(void *memory, size_t bytes);
/// Whether `range` is whole words, all of which still hold that pattern.
bool isPoisoned(Range range);

/// Thread-safe.
class Memory {
public:
  static constexpr size_t capacity = size_t{16} << 30U;

  /// Returns null if out of memory. Guard bytes keep an overrun out of the next allocation.
  void *allocateBlock(size_t bytes);
  void freeBlock(void *memory);

  /// Returns the allocation that contains `access`, or an empty range.
  Range findAllocation(Range access);
  /// Returns the error message for an `access` that no allocation contains.
  std::string describeInvalidAccess(Range access);

private:
  Range findPrecedingAllocation(uintptr_t address);

  std::mutex mutex;
  std::map<uintptr_t, Range> allocations;
  size_t usedBytes = 0;
};

} // namespace loopgrid::sim
