// Discovers AMD GPUs, and implements `Device` for them.
#include "host/backends/hsa/Program.h"
#include "host/backends/hsa/Queue.h"
#include "host/backends/hsa/VisibleDevices.h"

#include <deque>

namespace loopgrid {
namespace hsa {
namespace {

class Gpu final : public Device {
public:
  Gpu(std::shared_ptr<const Runtime> library, hsa_agent_t handle,
      const std::vector<hsa_agent_t> &cpus)
      : runtime(std::move(library)), agent(*runtime, handle, cpus) {}

  std::string getDescription() override {
    // The name is empty for a card that is newer than libdrm's list of them.
    const auto name = agent.getAttribute<std::array<char, 64>>(HSA_AMD_AGENT_INFO_PRODUCT_NAME);
    return name[0] ? name.data() : "AMD " + agent.processor;
  }

  const DeviceLimits &getLimits() override { return agent.limits; }
  size_t getMemoryBytes() override { return agent.pools.device.bytes; }
  std::string getTarget() override { return agent.processor; }

  std::optional<size_t> queryFreeBytes() override {
    // `HSA_AMD_AGENT_INFO_MEMORY_AVAIL` covers only the GPU's own memory, and ROCr 5.2 rejects it.
    constexpr int availableMemoryAttribute = 0xA015;
    uint64_t freeBytes = 0;
    if (agent.pools.device.owner.handle != agent.handle.handle ||
        !agent.tryGetAttribute(availableMemoryAttribute, &freeBytes))
      return std::nullopt;
    return freeBytes;
  }

  void *allocateMemory(size_t bytes) override {
    return agent.pools.tryAllocate(agent.pools.device, bytes);
  }
  void freeMemory(void *device) override { runtime->hsa_amd_memory_pool_free(device); }
  void *allocateHostMemory(size_t bytes) override {
    return agent.pools.allocateMemory(agent.pools.shared, bytes);
  }
  void freeHostMemory(void *host) override { freeMemory(host); }

  std::unique_ptr<Program> loadModule(const abi::Module &module) override {
    return loadProgram(agent, module);
  }

  std::unique_ptr<Queue> createQueue() override {
    return createPacketQueue(*this, agent, selectRing(), pool);
  }

private:
  /// The number of hardware queues is limited across all processes, and excess rings are
  /// time-sliced. So queues are assigned round-robin to at most `maxRingCount` rings.
  Ring &selectRing() {
    constexpr uint32_t maxRingCount = 8;
    const std::scoped_lock lock(mutex);
    if (rings.size() <
        std::min(maxRingCount, agent.getAttribute<uint32_t>(HSA_AGENT_INFO_QUEUES_MAX)))
      return rings.emplace_back(agent);
    return rings[nextRingIndex++ % rings.size()];
  }

  std::shared_ptr<const Runtime> runtime;
  Agent agent;
  std::mutex mutex;
  std::deque<Ring> rings;
  size_t nextRingIndex = 0;
  PinnedPool pool{*this}; ///< last, since it frees its memory through the members above
};

/// ROCr has already excluded the GPUs that `ROCR_VISIBLE_DEVICES` does not list.
std::vector<hsa_agent_t> listAgents(const Runtime &runtime, hsa_device_type_t type) {
  auto agents = collectItems<hsa_agent_t>(runtime.hsa_iterate_agents);
  std::erase_if(agents, [&](hsa_agent_t agent) {
    return queryValue<hsa_device_type_t>(runtime.hsa_agent_get_info, agent,
                                         HSA_AGENT_INFO_DEVICE) != type;
  });
  return agents;
}

} // namespace
} // namespace hsa

DiscoveryResult findAmdDevices() try {
  const auto runtime = std::make_shared<const hsa::Runtime>();
  const auto gpus = hsa::listAgents(*runtime, HSA_DEVICE_TYPE_GPU);
  if (gpus.empty())
    throw Error("the HSA runtime lists no GPU: ROCR_VISIBLE_DEVICES hides it, or it is newer than "
                "this version of ROCm");
  const auto cpus = hsa::listAgents(*runtime, HSA_DEVICE_TYPE_CPU);
  hsa::registerFaultHandler(*runtime);
  DeviceList devices;
  for (const hsa_agent_t gpu : hsa::selectVisibleGpus(*runtime, gpus))
    devices.push_back(std::make_unique<hsa::Gpu>(runtime, gpu, cpus));
  return devices;
} catch (const Error &error) {
  return std::unexpected(error.what());
}

} // namespace loopgrid
