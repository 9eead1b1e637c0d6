// The constants of `abi/Launch.h` that describe a module's nests to the runtime.
#pragma once

#include "canonicalize/Outline.h"
#include "launch/Footprints.h"
#include "lowering/Kernels.h"
#include "nest/PointerValues.h"
#include "transforms/Parallelization.h"

namespace loopgrid {

/// The analysis results and kernels of one nest: the input of `lowerLaunch`.
struct LoweredNest {
  const OutlinedFunction &outline;
  const Nest &nest;
  const ParallelizationResult &parallelism;
  llvm::DebugLoc location;
  uint32_t flags = 0; ///< `abi::NestFlag`s
  KernelArguments arguments;
  Footprints footprints;
  std::vector<Kernel> kernels; ///< best first, for the GPU and for the CPU
  unsigned outerLine = 0;      ///< see `abi::Nest::outerLine`
  AddressTableSlots tableSlots{};

  void addFlagIf(bool condition, abi::NestFlag flag) {
    if (condition)
      flags |= flag;
  }
};

class DescriptorBuilder {
public:
  explicit DescriptorBuilder(llvm::Module &module) : module(module) {}

  /// Creates an `abi::Nest`. All `variantInfo`s and all slots but the arrays' must be final.
  llvm::Constant *createNestDescriptor(LoweredNest &lowered);
  /// Receives the GPU kernels, and the variable to initialize with their `abi::Module`.
  using KernelCompiler =
      llvm::function_ref<void(llvm::ArrayRef<llvm::Function *>, llvm::GlobalVariable &)>;
  /// Compiles the GPU kernels, and registers a destructor that calls `loopgrid_unload`.
  void finalizeModule(KernelCompiler compileKernels);

private:
  llvm::Constant *createVariantDescriptor(Kernel &kernel, const LoweredNest &lowered);
  llvm::Constant *createReductionDescriptor(const Kernel &kernel);
  llvm::Constant *createArrayDescriptor(const LaunchArray &array, LoweredNest &lowered);
  llvm::Constant *embedConstant(llvm::Constant *value, bool isConstant = true);
  llvm::Constant *embedList(llvm::ArrayRef<llvm::Constant *> elements);
  llvm::Constant *embedString(llvm::StringRef text);
  llvm::Constant *getInt32(uint64_t value) const;
  llvm::Constant *getPointerOrNull(llvm::Constant *pointer) const;

  llvm::Module &module;
  llvm::GlobalVariable *moduleDescriptor = nullptr;
  llvm::SmallVector<llvm::Function *> gpuKernels;
};

} // namespace loopgrid
