// Lowers the markers of loops and of `private`, `firstprivate` and `reduction` clauses.
#pragma once

#include "canonicalize/ComputeRegion.h"

namespace loopgrid {

bool isMarker(const llvm::Value *value, llvm::StringRef name);

/// Gives private variables their own allocas, replaces loop and reduction markers by pseudo-ops,
/// and erases all markers except the regions'. Local variables must be promoted to SSA values.
void applyClauses(llvm::Function &function, llvm::ArrayRef<ComputeRegion> regions);

} // namespace loopgrid
