// Bounds the time that LLVM spends on basic blocks with hundreds of memory accesses. Its
// instruction schedulers and its loop access analysis compare all pairs of accesses between two
// barriers.
#pragma once

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace loopgrid {

/// Inserts scheduling barriers into the long blocks of the kernels, if `module` is for an AMD GPU.
void insertSchedulingBarriers(llvm::Module &module);

/// Adds the passes that do the same for the host's functions that have `hasNestsAttribute`.
void registerLongBlockPasses(llvm::PassBuilder &builder);

} // namespace loopgrid
