// Builds AQL packets and kernel arguments. Nothing here calls ROCr.
#pragma once

#include "host/backends/hsa/Program.h"

namespace loopgrid::hsa {

/// Equal to CUDA's limit of 4 KiB.
inline constexpr size_t maxArgumentCount = 512;
inline constexpr size_t hiddenArgumentBytes = 256;
inline constexpr size_t maxKernargBytes = maxArgumentCount * sizeof(uint64_t) + hiddenArgumentBytes;

// Every packet has the barrier bit, and acquire and release fences of system scope, since copy
// engines and the host access its data.

/// Waits for `dependency` to be zero, then decrements `completion`. Either may be null.
hsa_barrier_and_packet_t makeBarrierPacket(hsa_signal_t dependency, hsa_signal_t completion);

/// Also fills `kernargs`, a buffer of `maxKernargBytes`. Throws if the launch exceeds HSA's limits.
hsa_kernel_dispatch_packet_t
makeDispatchPacket(const LoadedKernel &kernel, const Geometry &geometry,
                   std::span<const uint64_t> arguments, const hsa_queue_t *queue, char *kernargs,
                   hsa_signal_t completion, bool mayUseFineGrainedMemory);

} // namespace loopgrid::hsa
