// An amdgcn code object, loaded by ROCr.
#pragma once

#include "host/backends/Device.h"
#include "host/backends/hsa/Agent.h"

namespace loopgrid::hsa {

struct LoadedKernel final : Kernel {
  uint64_t object = 0; ///< the address of its descriptor on the GPU
  uint32_t privateBytes = 0;
  uint32_t kernargBytes = 0; ///< including the hidden arguments that it reads
};

/// Null if the module has no image for the agent's processor.
std::unique_ptr<Program> loadProgram(const Agent &agent, const abi::Module &module);

} // namespace loopgrid::hsa
