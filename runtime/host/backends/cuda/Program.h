// PTX, compiled and loaded by the CUDA driver.
#pragma once

#include "host/backends/Device.h"
#include "host/backends/cuda/Context.h"

namespace loopgrid::cuda {

struct Function final : Kernel {
  /// Raises the driver's default shared memory limit if `dynamicBytes` would exceed it.
  void allowSharedBytes(const Context::Scope &driver, uint32_t dynamicBytes) const;

  FunctionHandle handle = nullptr;
  uint32_t maxDynamicBytes = 0;
  mutable std::atomic<bool> isLimitRaised = false;
};

/// The compute capability that `target` names, or zero if a GPU of `capability` cannot run it.
uint32_t rankTarget(std::string_view target, uint32_t capability);

/// Loads the newest image that a GPU of `capability` (90 for sm_90) can run; null if there is none.
std::unique_ptr<Program> loadProgram(Context &context, const abi::Module &module,
                                     uint32_t capability, uint32_t maxSharedBytes);

} // namespace loopgrid::cuda
