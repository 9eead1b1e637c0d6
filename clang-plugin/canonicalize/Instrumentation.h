// Removes Clang's instrumentation from a region, where it would prevent parallelization.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace loopgrid {

/// Removes profile counters, and the checks that UBSan would report. Checks that trap stay.
void dropInstrumentation(llvm::ArrayRef<llvm::BasicBlock *> blocks);

} // namespace loopgrid
