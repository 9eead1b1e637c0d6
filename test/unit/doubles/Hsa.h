// Declarations shared by the files of the test double of libhsa-runtime64.so.1.
#pragma once

#include "Machine.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstring>

namespace doubles::hsa {

/// Agent 1 is a NUMA node with no memory, agent 2 one that is far from the GPUs, and agent 3 the
/// nearest that has memory. The GPUs follow.
inline constexpr uint64_t distantHostAgent = 2, hostAgent = 3, firstGpu = 4;

inline bool isGpu(hsa_agent_t agent) {
  return agent.handle >= firstGpu && agent.handle < firstGpu + getMachine().hardware.gpuCount;
}

inline constexpr uint32_t ldsBytes = 64 << 10;
inline constexpr uint32_t queuePackets = 64;

bool isKernargMemory(const void *address, size_t bytes);
hsa_agent_t getOwner(const Allocation &allocation);
/// Returns the kernel that `agent` has loaded at `object`, a packet's `kernel_object`, or null.
const Kernel *findKernel(uint64_t object, hsa_agent_t agent);

void resetAgents();
void resetLoader();
void resetEngines();
bool isInitialized();

template <class Value>
hsa_status_t writeResult(void *to, const Value &value) {
  std::memcpy(to, &value, sizeof value);
  return HSA_STATUS_SUCCESS;
}

inline hsa_status_t reportViolation(const std::string &rule) {
  getMachine().checkRule(false, rule);
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

} // namespace doubles::hsa

#define ENTER_HSA                                                                                  \
  ENTER(HSA_STATUS_ERROR);                                                                         \
  doubles::getMachine().checkRule(doubles::hsa::isInitialized(),                                   \
                                  std::string(__func__) + " follows hsa_init")
