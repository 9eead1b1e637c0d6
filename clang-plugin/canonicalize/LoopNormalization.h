// Normalizes loops to a zero-based `i64` induction variable with step 1.
#pragma once

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace loopgrid {

/// Normalizes each loop after `entry` that is not yet normalized and whose trip count is computable
/// in its preheader. Then hoists the instructions that became invariant to the prologue.
void normalizeLoops(llvm::BasicBlock &entry);

} // namespace loopgrid
