// Builds the tables with which a kernel translates the pointers that it loads.
#pragma once

#include "host/launch/Operands.h"

namespace loopgrid {

/// Call it once every operand has its `deviceOffset`. Returns nothing if two indirect arrays with
/// the same pointer are in different device allocations.
std::optional<AddressTables> buildAddressTables(const LaunchContext &context, const abi::Nest &nest,
                                                const Operands &operands);

/// Indirect arrays that are at most this many bytes apart on the host share a device buffer.
inline constexpr size_t maxIndirectGapBytes = 4096;

} // namespace loopgrid
