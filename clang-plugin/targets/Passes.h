// Pass-pipeline, linking and inlining utilities for all stages of kernel compilation.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace loopgrid {

bool isKernel(const llvm::Function &function);

/// Runs `passes`, a pipeline in `opt` syntax. Without `machine`, they use no target cost model.
void runPasses(llvm::Module &module, llvm::StringRef passes,
               llvm::TargetMachine *machine = nullptr);

/// Returns null if `bitcode` is invalid. It is loaded lazily, so it must outlive the module.
std::unique_ptr<llvm::Module> openBitcode(llvm::StringRef bitcode, llvm::LLVMContext &context);

/// Links the symbols of `library` that `module` references, with internal linkage.
void linkLibrary(llvm::Module &module, std::unique_ptr<llvm::Module> library);

/// Inlines every direct call in the kernels, callers first, so that constant arguments prune each
/// callee as it is copied. Only a vendor's `noinline` is respected.
void inlineIntoKernels(llvm::Module &module);

} // namespace loopgrid
