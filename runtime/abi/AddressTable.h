// The table with which a kernel translates pointers whose allocation the compiler does not know.
#pragma once

#include <cstdint>

namespace loopgrid::abi {

struct AddressRange {
  uint64_t begin, bytes;
  uint64_t offset; ///< added to a pointer in the range, modulo 2^64
  bool operator==(const AddressRange &) const = default;
};

/// Occupies two argument slots. A pointer outside all `ranges` translates to itself.
struct AddressTable {
  const AddressRange *ranges; ///< in device memory, disjoint and in ascending order
  uint64_t rangeCount;
};

} // namespace loopgrid::abi
