// The memory that one launch accesses through one pointer, and its residency.
#pragma once

#include "abi/Launch.h"
#include "host/data/WriteBack.h"

namespace loopgrid {

enum class Residency : uint8_t {
  Host,          ///< not in the data environment, though it may be implicit data
  Present,       ///< inside one mapping
  PartlyPresent, ///< it overlaps a mapping that does not contain it
  DeviceOnly,    ///< the pointer is a device pointer
};

/// One of the nest's arrays, or an indirect array that is reached through one.
struct Operand {
  const abi::Array *array = nullptr;
  Address pointer = 0;
  Address pointerAddress = 0; ///< where an indirect array's pointer is stored, else zero
  Residency residency = Residency::Host;
  bool isKnown = false;       ///< the ranges are the footprint, not just its bounds
  bool isCopyable = false;    ///< every byte of the ranges may be copied
  bool isBounded = false;     ///< otherwise the ranges are empty, and it may access any byte
  bool isAliased = false;     ///< an indirect array that two unrelated arrays point to
  bool isSpeculative = false; ///< the ranges are the window of `runSpeculatively`
  bool isForCpuOnly = false;  ///< a GPU may access more bytes; see `abi::DeviceDependent`
  Range read;
  WriteBox written;
  Range mapping;            ///< for `Present` and `PartlyPresent`
  Range deviceWritten;      ///< as in `MappingInfo`
  Address deviceOffset = 0; ///< device address minus host address

  bool hasFlag(abi::ArrayFlag flag) const { return (array->flags & flag) != 0; }
  bool isOnHost() const { return residency == Residency::Host; }
  bool isDeviceOnly() const { return residency == Residency::DeviceOnly; }
  /// Whether a kernel can access it only through an implicit copy.
  bool needsCopy() const { return isOnHost() && !hasFlag(abi::ReadByHost); }
  Range getExtent() const { return read | written.hull; }
  Range getMayAccessRange() const { return isBounded ? getExtent() : allMemory; }
  Range getMayWriteRange() const {
    return isBounded || !hasFlag(abi::Writes) ? written.hull : allMemory;
  }
  bool holdsPointers() const { return pointerAddress == 0 && hasFlag(abi::HoldsPointers); }
  /// Whether `abi::Nest::inspector` loads from it.
  bool isInspected() const {
    return pointerAddress != 0 ? hasFlag(abi::IndirectInspected)
                               : hasFlag(abi::Inspected) || holdsPointers();
  }
};

} // namespace loopgrid
