// The backward slices that a kernel re-executes when a minimum or maximum depends on update order.
#pragma once

#include "nest/Nest.h"

#include <llvm/ADT/SetVector.h>

namespace loopgrid {

using ReplaySlice = llvm::SetVector<llvm::Value *>;

/// The instructions of `loop` that compute its control flow and `reduction`, and their operands.
ReplaySlice findReplaySlice(const Reduction &reduction, const Loop &loop);

/// The bits of a reduction with `Reduction::Ordering::DeferredZeros`.
enum DeferredZeroSign : uint8_t { DeferredPositiveZero = 1, DeferredNegativeZero = 2 };

llvm::SmallVector<llvm::AtomicRMWInst *> findConditionalFloatUpdates(const Nest &nest);
/// The slice of the root that computes the operands of those updates.
ReplaySlice findDeferredZerosSlice(const Nest &nest);

} // namespace loopgrid
