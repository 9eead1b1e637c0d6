// Lowers a schedule to a kernel.
#pragma once

#include "nest/KernelArguments.h"
#include "schedule/Schedule.h"

namespace loopgrid {

struct Kernel {
  const Nest *nest;
  Schedule schedule;
  /// Its first parameter points to the argument slots. On the CPU it is `abi::Variant::cpuKernel`.
  llvm::Function *function;
  abi::VariantInfo variantInfo; ///< without the extent indices
};

Kernel lowerSchedule(const Nest &nest, Schedule schedule, KernelArguments &arguments);

/// Gives `kernel` one parameter per slot, as `Targets.h` requires. `arguments` must be final.
llvm::Function *finalizeGpuKernel(Kernel &kernel, const KernelArguments &arguments,
                                  const llvm::Twine &name);

} // namespace loopgrid
