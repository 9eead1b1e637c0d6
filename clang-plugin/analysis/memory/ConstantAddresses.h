// Finds uses of a constant's host address, which is unavailable to a kernel with its own copy.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

/// An instruction that may compare, convert or store the address of a constant, or null.
const llvm::Instruction *findObservedConstantAddress(const Nest &nest);

} // namespace loopgrid
