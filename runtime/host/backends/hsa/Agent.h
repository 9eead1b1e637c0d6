// One AMD GPU, as HSA describes it.
#pragma once

#include "host/backends/hsa/FaultState.h"
#include "host/backends/hsa/Pools.h"
#include "host/support/GeometryTypes.h"

namespace loopgrid::hsa {

/// The register file of a GPU family, which HSA does not report.
struct RegisterFile {
  uint32_t waveSize; ///< that the plugin compiles for
  uint32_t perLane;  ///< vector registers in one SIMD
  uint32_t granule;  ///< the unit in which a kernel descriptor counts them
};

struct Agent {
  Agent(const Runtime &runtime, hsa_agent_t handle, const std::vector<hsa_agent_t> &cpus);

  /// `attribute` is a standard attribute or an AMD extension.
  template <class Value>
  Value getAttribute(int attribute) const {
    return queryValue<Value>(runtime.hsa_agent_get_info, handle,
                             static_cast<hsa_agent_info_t>(attribute));
  }

  /// Returns false if this version of ROCr does not support `attribute`.
  bool tryGetAttribute(int attribute, void *value) const {
    return runtime.hsa_agent_get_info.callUnchecked(
               handle, static_cast<hsa_agent_info_t>(attribute), value) == HSA_STATUS_SUCCESS;
  }

  const Runtime &runtime;
  const hsa_agent_t handle;
  const std::string processor; ///< such as `gfx942`
  const RegisterFile registers;
  const Pools pools;
  const DeviceLimits limits;
  FaultState fault;
};

} // namespace loopgrid::hsa
