// An HSA queue: the ring buffer of packets that a GPU reads.
#pragma once

#include "host/backends/hsa/Agent.h"

#include <bit>

namespace loopgrid::hsa {

/// Thread-safe.
class Ring {
public:
  explicit Ring(Agent &agent);

  /// Blocks while the ring is full. Returns false, with no slot reserved, if the GPU faults.
  template <class Packet>
  [[nodiscard]] bool publishPacket(const Packet &packet) {
    return publishWords(std::bit_cast<Words>(packet));
  }

  hsa_queue_t *getHandle() const { return *queue; }

private:
  using Words = std::array<uint32_t, 16>;
  bool publishWords(const Words &packet);

  const Agent &agent;
  UniqueHandle<hsa_queue_t *> queue;
  std::mutex mutex; ///< keeps doorbell values monotonic
};

} // namespace loopgrid::hsa
