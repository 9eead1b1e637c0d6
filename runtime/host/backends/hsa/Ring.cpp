// Submits packets to the GPU.
#include "host/backends/hsa/Ring.h"

#include "host/support/Polling.h"

#include <algorithm>
#include <xmmintrin.h>

namespace loopgrid::hsa {
namespace {

hsa_queue_t *createQueue(Agent &agent) {
  constexpr uint32_t preferredPacketCount = 1024;
  // The size must be a power of two, and so are both bounds.
  const uint32_t packetCount =
      std::clamp(preferredPacketCount, agent.getAttribute<uint32_t>(HSA_AGENT_INFO_QUEUE_MIN_SIZE),
                 agent.getAttribute<uint32_t>(HSA_AGENT_INFO_QUEUE_MAX_SIZE));
  constexpr uint32_t unknownSegmentSize = UINT32_MAX;
  return queryValue<hsa_queue_t *>(agent.runtime.hsa_queue_create, agent.handle, packetCount,
                                   HSA_QUEUE_TYPE_MULTI, FaultState::handleQueueError, &agent.fault,
                                   unknownSegmentSize, unknownSegmentSize);
}

} // namespace

Ring::Ring(Agent &agent)
    : agent(agent), queue(agent.runtime.hsa_queue_destroy, createQueue(agent)) {}

bool Ring::publishWords(const Words &packet) {
  const Runtime &runtime = agent.runtime;
  hsa_queue_t *ring = *queue;
  const std::scoped_lock lock(mutex);

  // A slot is reserved only once it is free, so nothing can fail between reserving and publishing
  // it. The reservation is atomic because the program may also write to this queue.
  uint64_t index = 0;
  bool isReserved = false;
  pollUntil([&] {
    const uint64_t readIndex = runtime.hsa_queue_load_read_index_scacquire(ring);
    index = runtime.hsa_queue_load_write_index_relaxed(ring);
    isReserved = index - readIndex < ring->size &&
                 runtime.hsa_queue_cas_write_index_relaxed(ring, index, index + 1) == index;
    return isReserved || agent.fault.getCause();
  });
  if (!isReserved)
    return false;

  // The GPU may process the packet as soon as its header is valid, so that is written last.
  Words &slot = static_cast<Words *>(ring->base_address)[index % ring->size];
  std::copy(packet.begin() + 1, packet.end(), slot.begin() + 1);
  // A ring in device memory is write-combined, and a release store does not order such writes.
  _mm_sfence();
  std::atomic_ref(slot[0]).store(packet[0], std::memory_order_release);
  runtime.hsa_signal_store_screlease(ring->doorbell_signal, static_cast<hsa_signal_value_t>(index));
  return true;
}

} // namespace loopgrid::hsa
