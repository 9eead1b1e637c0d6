// The allocations of `acc_malloc` on the CPU. Their bounds let a launch skip its inspector.
#pragma once

#include "host/support/Range.h"

namespace loopgrid {

// These are thread-safe.

/// Returns null when out of memory.
void *allocateHostBlock(size_t bytes);
void releaseHostBlock(void *block);
/// The block that contains `address`, or an empty range.
Range findHostBlock(Address address);

} // namespace loopgrid
