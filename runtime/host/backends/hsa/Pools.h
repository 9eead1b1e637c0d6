// The HSA memory pools that a GPU uses, and allocation from them.
#pragma once

#include "host/backends/hsa/Runtime.h"

namespace loopgrid::hsa {

struct Pool {
  hsa_amd_memory_pool_t handle;
  hsa_agent_t owner;
  size_t bytes;
  uint32_t flags; ///< `hsa_amd_memory_pool_global_flag_t`s

  bool isFineGrained() const { return (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) != 0; }
};

class Pools {
public:
  /// Selects pools by their flags, since their order differs between machines and ROCr versions.
  /// Host memory comes from the NUMA node that is nearest to `gpu`.
  Pools(const Runtime &runtime, hsa_agent_t gpu, const std::vector<hsa_agent_t> &cpus);

  /// Returns GPU-accessible memory, or null if `pool` is exhausted.
  void *tryAllocate(const Pool &pool, size_t bytes) const;
  void *allocateMemory(const Pool &pool, size_t bytes) const;

  Pool device;  ///< coarse-grained: the GPU's own, or the host's for an APU that has none
  Pool shared;  ///< fine-grained host memory, which stays coherent while kernels run
  Pool kernarg; ///< for kernels' arguments
  Pool group;   ///< LDS; only its size is used

private:
  const Runtime &runtime;
  hsa_agent_t gpu;
};

} // namespace loopgrid::hsa
