// The device copy of a host address range.
#pragma once

#include "host/support/Range.h"

#include <functional>

namespace loopgrid {

/// Returns a block aligned to 256 bytes, or throws `OutOfMemory`.
using Allocator = std::function<Address(size_t bytes)>;

/// The alignment of the widest access that a kernel makes.
inline constexpr Address vectorBytes = 16;

struct DeviceBuffer {
  Address block = 0;
  Address deviceOffset = 0; ///< device address minus host address

  Range toDevice(Range host) const { return host.applyOffset(deviceOffset); }
};

/// Keeps the address modulo `vectorBytes`, so alignment checks on host pointers hold on the device.
inline DeviceBuffer allocateDeviceBuffer(const Allocator &allocator, Range host) {
  const Address padding = host.begin % vectorBytes;
  const Address block = allocator(padding + host.size());
  return {block, block + padding - host.begin};
}

} // namespace loopgrid
