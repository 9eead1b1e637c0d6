// Enqueues a nest on a device, with its implicit data and its translated pointers.
#pragma once

#include "host/launch/Kernels.h"
#include "host/launch/Operands.h"

namespace loopgrid {

/// Every host operand must be copyable. Returns false, without launching, if no variant fits
/// `preconditions` and the device. `reason` is for the trace; see `runSpeculatively` for the
/// buffer.
bool dispatchKernel(LaunchContext &context, const abi::Launch &launch, const Operands &operands,
                    const LoadedNest &loaded, uint32_t preconditions, const char *reason,
                    Range speculationBuffer = {});

} // namespace loopgrid
