// Runs an array reduction with an unknown footprint speculatively, without an inspector.
//
// The nest reduces into a window of identity values that represents the start of the array, and
// sets a flag at any index outside it. It writes nothing else, so it can rerun after a failure.
#pragma once

#include "host/launch/Operands.h"

#include <functional>

namespace loopgrid {

/// The nest must have `abi::Nest::arrayReduction`. `launchVariant` synchronously runs a privatized
/// variant, or returns false. It receives the host buffer for `abi::SpeculationSlot`; the window is
/// `operands.getReductionRange()`.
/// Returns true if the nest has run. Otherwise the program's data and `operands` are unchanged.
bool runSpeculatively(LaunchContext &context, const abi::Launch &launch, Operands &operands,
                      const std::function<bool(Range speculation)> &launchVariant);

/// Records the inspected footprint of `target` as the window size for the next speculation.
void recordReductionFootprint(const abi::Nest &nest, const Operand &target);

inline bool hasPrivatizedReduction(const Geometry &geometry) {
  return (geometry.variant->info.flags & abi::PrivatizedReduction) != 0;
}

} // namespace loopgrid
