// Compiles kernels from host IR to an image for each GPU target.
#pragma once

#include "support/Options.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>

namespace llvm {
class DILocation;
class Function;
class GlobalVariable;
} // namespace llvm

namespace loopgrid {

struct UnsupportedFeature {
  const llvm::DILocation *location; ///< may be null
  std::string description;          ///< completes "a GPU cannot run ..."
  bool isLaunchLimit = false;       ///< the kernel compiles, but cannot be launched
};

/// Returns the first feature in `function`, after inlining, that the GPU targets cannot compile.
std::optional<UnsupportedFeature> findUnsupportedFeature(const llvm::Function &function);

/// Compiles `kernels` for each of `options.gpuTargets`, makes `descriptor` an `abi::Module` that
/// holds the images, and erases the kernels from the host's module.
///
/// A kernel returns void and takes one `i64` or `ptr` per argument; every `ptr` is null or points
/// to device memory. It uses constant globals, fixed-size allocas, intrinsics, the functions of
/// `support/DeviceFunctions.h` and `device/Kernel.h`, and internal functions passed to those.
void compileKernels(llvm::ArrayRef<llvm::Function *> kernels, llvm::GlobalVariable &descriptor,
                    const Options &options);

} // namespace loopgrid
