// Legality tests for skipping inspector iterations, and for running them in parallel.
#pragma once

#include "launch/Inspector.h"

namespace loopgrid {

/// Returns true if all `probes` have their extrema in the first and last iterations of `loop`, and
/// `slice` has no loop-carried dependence.
bool hasExtremaAtEndpoints(const Loop &loop, llvm::ArrayRef<Inspector::Probe> probes,
                           const AddressSlice &slice, const Nest &nest);

/// Returns true if the offset of `probe` is affine in its innermost loop, so that its extrema can
/// be computed in the preheader, as for `value[k]` next to `x[column[k]]`.
bool isAffineInLoop(const Inspector::Probe &probe, const AddressSlice &slice, const Nest &nest);

/// Returns true if ranges of the root loop's iterations can be inspected by independent threads.
bool canPartition(llvm::ArrayRef<Inspector::Probe> probes, const AddressSlice &slice,
                  const Nest &nest);

} // namespace loopgrid
