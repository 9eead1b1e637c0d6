// Makes the C library's hidden and thread-specific state explicit in the IR of a region.
#pragma once

#include "canonicalize/ComputeRegion.h"

namespace loopgrid {

/// Adds the stores to `errno` and `signgam` that the libm calls of `region` perform, if the program
/// can read them. Later stages treat libm as pure, and the two variables as any other scalar.
/// Also moves each `isThreadQuery` call before `region`, where the program's own thread makes it.
void exposeLibraryState(const ComputeRegion &region);

} // namespace loopgrid
