// Computes the exact strided box that a launch writes, so that an output needs no copy-in.
#pragma once

#include "analysis/memory/FootprintAccesses.h"

namespace loopgrid {

/// `i64` values of the prologue, as in `abi::Footprint`.
struct WriteBox {
  struct Dimension {
    llvm::Value *count, *pitch;
  };

  SymbolicRange span; ///< the upper bound is exclusive
  llvm::Value *runBytes;
  llvm::SmallVector<Dimension, 3> dimensions;
};

/// Absent if a write is data-dependent, or the bytes do not form a box of at most three dimensions.
/// The box is exact if its `span` is valid and no offset wraps.
std::optional<WriteBox> computeWriteBox(llvm::ArrayRef<FootprintAccess> accesses, const Nest &nest,
                                        RangeAnalysis &ranges);

} // namespace loopgrid
