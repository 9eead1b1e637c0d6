// Legalizes host atomics for a GPU, and narrows their synchronization scopes.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace loopgrid {

class GpuTarget;

/// Expresses the ordering of each `atomicrmw` as fences, because the NVPTX back end ignores it, and
/// lowers `float` additions to "device/Atomics.cpp", because the hardware flushes denormals.
void lowerAtomics(llvm::Function &kernel);

/// Narrows the system scope of host atomics to the device or the block, except for accesses to host
/// memory. Address spaces must have been inferred.
void narrowAtomicScopes(llvm::Function &kernel, const GpuTarget &gpu);

} // namespace loopgrid
