// The run-time alias check: no byte written through one pointer is accessed through another.
#pragma once

#include "host/launch/Operand.h"

namespace loopgrid {

struct Overlap {
  bool isPossible = false;
  /// It involves a value loaded before the launch, so even a serial kernel is invalid.
  bool involvesHostRead = false;
  bool mustWriteHostRead = false; ///< the nest certainly overwrites such a value
  /// It depends on an unknown footprint, which the inspector could compute.
  bool isUncertain = false;
};

/// `operands` has the nest's `arrayCount` arrays, then their indirect arrays if `areIndirectKnown`.
Overlap findOverlap(std::span<const Operand> operands, size_t arrayCount, bool areIndirectKnown);

/// Whether the nest may write, through another pointer, a value that its inspector loads, so that
/// their control flow may diverge. With `onlyExpected`, an unknown footprint counts only at its
/// pointer.
bool invalidatesInspection(std::span<const Operand> operands, size_t arrayCount, bool onlyExpected);

} // namespace loopgrid
