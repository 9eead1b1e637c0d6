// Adapts a kernel's atomics and fences to the caches and memory types of AMD's GPUs.
#pragma once

#include <llvm/TargetParser/TargetParser.h>

namespace llvm {
class Function;
} // namespace llvm

namespace loopgrid {

/// Lets read-modify-writes of agent scope use the hardware's instructions. Where those have no
/// effect on fine-grained memory, the flag at `abi::fineGrainedFlagOffset` selects a
/// compare-and-swap loop instead.
void enableHardwareAtomics(llvm::Function &kernel, const llvm::AMDGPU::IsaVersion &isa);

/// Makes each release wait for its L2 write-back. LLVM 22 does not count `buffer_wbl2` as a memory
/// operation, and so deletes the `s_waitcnt` after it when no other is outstanding.
void insertWaitsAfterReleases(llvm::Function &kernel, const llvm::AMDGPU::IsaVersion &isa);

} // namespace loopgrid
