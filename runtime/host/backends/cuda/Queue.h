// A queue on a CUDA stream.
#pragma once

#include "host/backends/common/PinnedPool.h"
#include "host/backends/cuda/Context.h"

namespace loopgrid::cuda {

std::unique_ptr<Queue> createStreamQueue(Device &device, Context &context, PinnedPool &pool);

} // namespace loopgrid::cuda
