// In `any = any || a[i]` or `if (x > max) id = ids[i]`, threads execute loads speculatively.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

/// Whether `loop` is declared independent, which permits speculation for a logical `reduction`.
bool isSpeculationAllowed(const Reduction &reduction, const Loop &loop);

/// Returns a speculated instruction of `loop` that no run-time check can prove safe, or null.
const llvm::Instruction *findUnsafeSpeculation(const Loop &loop, const Nest &nest);

/// Whether `access` is speculated, so that the launch must check that its whole range is readable.
bool isSpeculatedAccess(const Access &access);

} // namespace loopgrid
