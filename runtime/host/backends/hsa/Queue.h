// A queue made of AQL packets and asynchronous copies.
#pragma once

#include "host/backends/common/PinnedPool.h"
#include "host/backends/hsa/Ring.h"

namespace loopgrid::hsa {

/// Several queues may share `ring`.
std::unique_ptr<Queue> createPacketQueue(Device &device, Agent &agent, Ring &ring,
                                         PinnedPool &pool);

} // namespace loopgrid::hsa
