// Checks the invariants that `Nest.h` states, and that the model still describes the IR.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

/// Returns a description of the first invariant that `nest` violates, or null if it is valid.
const char *findViolatedInvariant(const Nest &nest);

} // namespace loopgrid
