// Computes the byte ranges of one array that a launch reads and writes.
#pragma once

#include "analysis/memory/FootprintAccesses.h"

namespace loopgrid {

/// Prologue values. The upper bound of both ranges is exclusive.
struct AccessSpans {
  SymbolicRange read, written;
  llvm::Value *isBounded; ///< `i1`: the ranges contain every accessed byte
  llvm::Value *isKnown;   ///< `i1`: in addition, every byte of the ranges is mapped
  /// `isKnown` may be false even if no arithmetic wraps.
  bool needsInspector;
};

/// `noWrap` is an `i1`: whether the no-wrap conditions of the offsets of `accesses` hold.
AccessSpans computeAccessSpans(const Array &array, llvm::ArrayRef<FootprintAccess> accesses,
                               llvm::Value *noWrap, const Nest &nest, RangeAnalysis &ranges);

/// The size of the variable that begins at `base`, or zero if there is none or it is not known.
uint64_t getVariableSize(const llvm::Value *base);

} // namespace loopgrid
