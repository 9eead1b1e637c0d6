// Finds the abnormal exits of a nest: exceptions, `exit`, and aborts that follow output. Only the
// serial loop preserves their semantics.
#pragma once

#include "analysis/affine/RangeAnalysis.h"

namespace loopgrid {

struct AbnormalExits {
  /// The first exiting call, or null if there is none. Assertions, and aborts and traps with no
  /// preceding output, are excluded.
  const llvm::Instruction *call = nullptr;
  llvm::Value *isNeverTaken = nullptr; ///< a conservative `i1` in the prologue
  bool isExact = true; ///< the exit conditions are affine, so `isNeverTaken` is exact
};

AbnormalExits findAbnormalExits(const Nest &nest, RangeAnalysis &ranges);

} // namespace loopgrid
