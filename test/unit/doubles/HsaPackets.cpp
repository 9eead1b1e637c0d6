// Checks packets against the HSA system architecture, and arguments against code object v5. It uses
// literal offsets, to check the back end's structs.
#include "HsaPackets.h"

#include <algorithm>

namespace doubles::hsa {
namespace {

template <class Value>
Value readField(const void *base, size_t offset) {
  Value value;
  std::memcpy(&value, static_cast<const char *>(base) + offset, sizeof value);
  return value;
}

void checkHiddenArguments(const char *hidden, const Dispatch &dispatch, uint32_t dynamicLds,
                          const hsa_queue_t *queue) {
  std::array<char, 256> expected{};
  for (size_t axis = 0; axis < 3; ++axis) {
    writeResult(&expected[4 * axis], dispatch.grid[axis]);
    writeResult(&expected[12 + 2 * axis], static_cast<uint16_t>(dispatch.block[axis]));
  }
  writeResult(&expected[64], uint16_t{3});
  writeResult(&expected[120], dynamicLds);
  writeResult(&expected[200], reinterpret_cast<uintptr_t>(queue));
  writeResult(&expected[248], uint32_t{dispatch.mayUseFineGrainedMemory});
  getMachine().checkRule(std::equal(expected.begin(), expected.end(), hidden),
                         "the hidden arguments agree with the packet");
}

Dispatch readGeometry(const void *packet) {
  Dispatch dispatch;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t threads = dispatch.block[axis] = readField<uint16_t>(packet, 4 + 2 * axis);
    const auto items = readField<uint32_t>(packet, 12 + 4 * axis);
    if (getMachine().checkRule(threads && items % threads == 0,
                               "a grid is made of whole workgroups"))
      dispatch.grid[axis] = items / threads;
  }
  dispatch.privateBytes = readField<uint32_t>(packet, 24);
  dispatch.sharedBytes = readField<uint32_t>(packet, 28);
  return dispatch;
}

std::function<Outcome()> decodeDispatch(const void *packet, const hsa_queue_t *queue,
                                        hsa_agent_t agent) {
  Machine &m = getMachine();
  m.checkRule(readField<uint16_t>(packet, 2) == 3, "a dispatch has three dimensions");
  m.checkRule(!readField<uint16_t>(packet, 10) && !readField<uint64_t>(packet, 48),
              "reserved fields are 0");
  const auto object = readField<uint64_t>(packet, 32);
  const Kernel *kernel = findKernel(object, agent);
  if (!m.checkRule(kernel, "a dispatch names a kernel that its agent has loaded"))
    return {};
  Dispatch dispatch = readGeometry(packet);
  m.checkRule(dispatch.privateBytes >= kernel->privateBytes + kernel->dynamicStack,
              "the private segment holds the kernel's stack");
  m.checkRule(dispatch.sharedBytes >= kernel->sharedBytes && dispatch.sharedBytes <= ldsBytes,
              "the group segment holds the kernel's LDS, and fits");

  const auto *kernargs = readField<const char *>(packet, 40);
  const size_t explicitBytes = kernel->argumentCount * 8;
  const size_t bytes = explicitBytes + 256;
  if (!m.checkRule(isKernargMemory(kernargs, bytes) && readField<uint64_t>(packet, 40) % 16 == 0,
                   "arguments are in the kernarg pool, aligned to 16 bytes"))
    return {};
  dispatch.mayUseFineGrainedMemory = readField<uint32_t>(kernargs, explicitBytes + 248) != 0;
  checkHiddenArguments(kernargs + explicitBytes, dispatch,
                       dispatch.sharedBytes - kernel->sharedBytes, queue);
  for (size_t offset = 0; offset < explicitBytes; offset += 8)
    dispatch.arguments.push_back(readField<uint64_t>(kernargs, offset));

  return [=, published = std::string(kernargs, bytes)] {
    const bool isUnchanged = findKernel(object, agent) && isKernargMemory(kernargs, bytes) &&
                             published == std::string_view(kernargs, bytes);
    if (!getMachine().checkRule(isUnchanged,
                                "a kernel and its arguments stay until it has finished"))
      return Outcome::Finished;
    return getMachine().runKernel(*kernel, dispatch);
  };
}

} // namespace

Work decodePacket(const void *packet, const hsa_queue_t *queue, hsa_agent_t agent) {
  Machine &m = getMachine();
  const auto header = readField<uint16_t>(packet, 0);
  // The double runs packets serially and models no caches, so it requires the equivalent header.
  m.checkRule(header >> 8 == (1 | 2 << 1 | 2 << 3),
              "a packet has the barrier bit and system fences");
  Work work{.dependencies = {}, .completion = readField<hsa_signal_t>(packet, 56), .run = {}};
  if ((header & 0xff) == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    work.run = decodeDispatch(packet, queue, agent);
  } else if (m.checkRule((header & 0xff) == HSA_PACKET_TYPE_BARRIER_AND,
                         "a packet is valid by the time of its doorbell")) {
    m.checkRule(!readField<uint16_t>(packet, 2) && !readField<uint32_t>(packet, 4) &&
                    !readField<uint64_t>(packet, 48),
                "reserved fields are 0");
    for (size_t offset = 8; offset < 48; offset += 8)
      if (const auto signal = readField<hsa_signal_t>(packet, offset); signal.handle)
        work.dependencies.push_back(signal);
  }
  return work;
}

} // namespace doubles::hsa
