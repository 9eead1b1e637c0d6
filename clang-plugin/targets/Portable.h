// The target-independent part of kernel compilation, which runs once for all targets.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace loopgrid {

/// Clones `kernels` and the globals that they use into a new module, without host attributes.
std::unique_ptr<llvm::Module> extractKernels(llvm::ArrayRef<llvm::Function *> kernels);

/// Inlines the device runtime and optimizes. The kernels are still host IR, and now call only
/// intrinsics, "device/Primitives.h" and the libm functions that need a vendor's library.
void buildPortableKernels(llvm::Module &module);

/// The largest block that `kernel` will be launched with.
unsigned getMaxBlockSize(const llvm::Function &kernel);

} // namespace loopgrid
