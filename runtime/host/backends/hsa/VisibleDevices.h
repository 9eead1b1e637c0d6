// Applies HIP's environment variables to ROCr's list of GPUs, so that device numbers match HIP's.
#pragma once

#include "host/backends/hsa/Runtime.h"

namespace loopgrid::hsa {

/// The elements of `gpus` that `HIP_VISIBLE_DEVICES`, or else `CUDA_VISIBLE_DEVICES`, lists by
/// index or UUID prefix, in its order. The first invalid entry ends the list. Throws `Error` if no
/// GPU remains.
std::vector<hsa_agent_t> selectVisibleGpus(const Runtime &runtime,
                                           const std::vector<hsa_agent_t> &gpus);

} // namespace loopgrid::hsa
