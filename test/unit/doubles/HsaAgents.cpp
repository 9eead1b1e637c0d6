// The double's agents and memory pools.
#include "Hsa.h"

using namespace doubles;
using namespace doubles::hsa;

namespace {

constexpr uint32_t kernargFlag = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
constexpr uint32_t fineFlag = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr uint32_t coarseFlag = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr uint32_t extendedFineFlag = 8; ///< from ROCm 6

struct Pool {
  uint64_t owner;
  uint32_t flags;
  size_t bytes;
  bool isUsable; ///< false for a pool that the back end must not select
  hsa_amd_segment_t segment = HSA_AMD_SEGMENT_GLOBAL;
};

int referenceCount = 0;
std::vector<Pool> pools;

/// Unusable pools come first, so that selection by index fails.
void createPools() {
  const Hardware &hardware = getMachine().hardware;
  constexpr size_t hostBytes = size_t{8} << 30;
  pools = {{1, fineFlag, 0, false},
           {1, kernargFlag | fineFlag, 0, false},
           {distantHostAgent, kernargFlag | fineFlag, hostBytes, false},
           {distantHostAgent, fineFlag, hostBytes, false},
           {hostAgent, extendedFineFlag, hostBytes, false},
           {hostAgent, kernargFlag | fineFlag, hostBytes, true},
           {hostAgent, fineFlag, hostBytes, true}};
  if (!hardware.isApu)
    pools.insert(pools.begin(), {hostAgent, coarseFlag, hostBytes, false});
  for (uint64_t gpu = firstGpu; isGpu({gpu}); ++gpu) {
    pools.push_back({gpu, 0, ldsBytes, false, HSA_AMD_SEGMENT_GROUP});
    if (!hardware.isApu) {
      pools.push_back({gpu, fineFlag, hardware.memoryBytes, false});
      pools.push_back({gpu, coarseFlag, hardware.memoryBytes, true});
    }
  }
}

std::string getIsaName(uint32_t gpuIndex) {
  const Hardware &hardware = getMachine().hardware;
  const std::string &processor = hardware.processorOverrides.contains(gpuIndex)
                                     ? hardware.processorOverrides.at(gpuIndex)
                                     : hardware.processor;
  return "amdgcn-amd-amdhsa--" + processor + (processor[3] == '9' ? ":sramecc+:xnack-" : "");
}

} // namespace

bool hsa::isInitialized() { return referenceCount > 0; }
void hsa::resetAgents() { referenceCount = 0; }
hsa_agent_t hsa::getOwner(const Allocation &allocation) {
  return {pools.at(allocation.pool).owner};
}

bool hsa::isKernargMemory(const void *address, size_t bytes) {
  return getMachine().isGpuAccessible(address, bytes) &&
         (pools.at(getMachine().findAllocation(address, bytes)->pool).flags & kernargFlag);
}

void doubles::resetHsa() {
  resetAgents();
  resetLoader();
  resetEngines();
}

hsa_status_t hsa_init() {
  ENTER(HSA_STATUS_ERROR);
  if (referenceCount++ == 0)
    createPools();
  ++getMachine().liveHandles;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() {
  ENTER_HSA;
  --referenceCount;
  --getMachine().liveHandles;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
  *text =
      status == HSA_STATUS_ERROR_EXCEPTION ? "HSA_STATUS_ERROR_EXCEPTION" : "the double's error";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
  ENTER_HSA;
  for (uint64_t agent = 1; agent < firstGpu + getMachine().hardware.gpuCount; ++agent)
    if (const hsa_status_t status = visit({agent}, data))
      return status;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  ENTER_HSA;
  if (attribute == HSA_AGENT_INFO_DEVICE)
    return writeResult(value, isGpu(agent) ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
  if (!isGpu(agent))
    return reportViolation("only a GPU is asked for its limits");
  const bool cdna = getMachine().hardware.processor[3] == '9';
  switch (static_cast<int>(attribute)) {
  case HSA_AGENT_INFO_ISA:
    return writeResult(value, hsa_isa_t{agent.handle});
  case HSA_AMD_AGENT_INFO_UUID: {
    std::array<char, 21> uuid{"GPU-a0123456789abcde"};
    uuid[4] = static_cast<char>('a' + agent.handle - firstGpu);
    return writeResult(value, uuid);
  }
  case 0xA015: // HSA_AMD_AGENT_INFO_MEMORY_AVAIL
    return getMachine().hardware.reportsFreeMemory
               ? writeResult(value, getMachine().countFreeDeviceBytes())
               : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  case HSA_AGENT_INFO_PROFILE:
    return writeResult(value, HSA_PROFILE_BASE);
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
    return writeResult(value, std::array<uint16_t, 3>{1024, 1024, 1024});
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    return writeResult(value, 1024U);
  case HSA_AGENT_INFO_GRID_MAX_DIM:
    return writeResult(value, hsa_dim3_t{UINT32_MAX, UINT32_MAX, UINT32_MAX});
  case HSA_AGENT_INFO_QUEUES_MAX:
    return writeResult(value, getMachine().hardware.maxQueues);
  case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    return writeResult(value, queuePackets);
  case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
    return writeResult(value, std::array<char, 64>{"Double"});
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    return writeResult(value, 304U);
  case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
    return writeResult(value, cdna ? 4U : 2U);
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
    return writeResult(value, 32U);
  default:
    return reportViolation("the double knows agent attribute " + std::to_string(attribute));
  }
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
  ENTER_HSA;
  // ROCr counts the NUL.
  const std::string name = getIsaName(isa.handle - firstGpu) + '\0';
  if (attribute == HSA_ISA_INFO_NAME_LENGTH)
    return writeResult(value, static_cast<uint32_t>(name.size()));
  if (attribute != HSA_ISA_INFO_NAME)
    return reportViolation("the double knows ISA attribute " + std::to_string(attribute));
  name.copy(static_cast<char *>(value), name.size());
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data) {
  ENTER_HSA;
  for (uint64_t pool = 0; pool < pools.size(); ++pool)
    if (pools[pool].owner == agent.handle)
      if (const hsa_status_t status = visit({pool}, data))
        return status;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
  ENTER_HSA;
  const Pool &pool = pools.at(handle.handle);
  const bool global = pool.segment == HSA_AMD_SEGMENT_GLOBAL;
  switch (attribute) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
    return writeResult(value, pool.segment);
  case HSA_AMD_MEMORY_POOL_INFO_SIZE:
    return writeResult(value, pool.bytes);
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
    return writeResult(value, global);
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
    return global ? writeResult(value, pool.flags)
                  : reportViolation("only a global pool has flags");
  default:
    return reportViolation("the double knows pool attribute " + std::to_string(attribute));
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value) {
  ENTER_HSA;
  const uint64_t owner = pools.at(pool.handle).owner;
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS)
    return writeResult(value, owner == agent.handle ? 0U : 1U);
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO && owner != agent.handle) {
    hsa_amd_memory_pool_link_info_t link{};
    link.numa_distance = owner == distantHostAgent ? 52 : 20;
    return writeResult(value, link);
  }
  if (attribute != HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
    return reportViolation("the double knows access attribute " + std::to_string(attribute));
  return writeResult(value, owner == agent.handle
                                ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
                                : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t handle, size_t bytes,
                                          uint32_t flags, void **memory) {
  ENTER_HSA;
  const Pool &pool = pools.at(handle.handle);
  if (!pool.isUsable || flags != 0)
    return reportViolation("memory comes from a pool that suits it");
  if (bytes > pool.bytes)
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  const bool onGpu = isGpu({pool.owner});
  *memory = getMachine().allocateMemory({.bytes = bytes,
                                         .pool = static_cast<int>(handle.handle),
                                         .onHost = !onGpu,
                                         .gpuMayAccess = onGpu});
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void *memory) {
  ENTER_HSA;
  getMachine().freeMemory(memory);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *memory) {
  ENTER_HSA;
  Allocation *allocation = getMachine().findAllocation(memory, 1);
  if (!allocation || flags || count != 1 || !isGpu(*agents))
    return reportViolation("access is given to a GPU, for a pool's memory");
  allocation->gpuMayAccess = true;
  return HSA_STATUS_SUCCESS;
}
