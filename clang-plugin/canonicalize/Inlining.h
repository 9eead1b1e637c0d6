// Inlines the calls in a region, which exposes the loops in templates, lambdas and containers.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace loopgrid {

/// Skips recursive calls, `noreturn` calls, and callees that contain directives.
void inlineCalls(llvm::ArrayRef<llvm::BasicBlock *> blocks);

} // namespace loopgrid
