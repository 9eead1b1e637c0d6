// The double's checks of AQL packets and kernel arguments.
#pragma once

#include "Hsa.h"

#include <functional>

namespace doubles::hsa {

/// A packet or copy that has been submitted to the GPU.
struct Work {
  std::vector<hsa_signal_t> dependencies;
  hsa_signal_t completion{};
  std::function<Outcome()> run;
};

/// Checks the 64 bytes at `packet`, which `queue` of `agent` holds.
Work decodePacket(const void *packet, const hsa_queue_t *queue, hsa_agent_t agent);

} // namespace doubles::hsa
