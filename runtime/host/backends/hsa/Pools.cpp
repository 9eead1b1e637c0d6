// Selects a GPU's memory pools and allocates from them.
#include "host/backends/hsa/Pools.h"

#include "host/support/Error.h"

#include <algorithm>

namespace loopgrid::hsa {
namespace {

constexpr uint32_t kernargFlag = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
constexpr uint32_t fineFlag = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr uint32_t coarseFlag = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr uint32_t groupFlag = 1U << 31; ///< not an HSA flag; marks the group segment

struct Candidate {
  Pool pool;
  uint32_t numaDistance;
};

/// Returns zero if `gpu` cannot allocate from or access `pool`.
uint32_t getUsableFlags(const Runtime &runtime, hsa_amd_memory_pool_t pool, hsa_agent_t gpu) {
  const auto &info = runtime.hsa_amd_memory_pool_get_info;
  const auto segment = queryValue<hsa_amd_segment_t>(info, pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT);
  if (segment == HSA_AMD_SEGMENT_GROUP)
    return groupFlag;
  if (segment != HSA_AMD_SEGMENT_GLOBAL ||
      !queryValue<bool>(info, pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED))
    return 0;
  const auto access = queryValue<hsa_amd_memory_pool_access_t>(
      runtime.hsa_amd_agent_memory_pool_get_info, gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS);
  if (access == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
    return 0;
  return queryValue<uint32_t>(info, pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
}

/// The sum over the links from `gpu` to `pool`, or `UINT32_MAX` if ROCr reports none.
uint32_t queryNumaDistance(const Runtime &runtime, hsa_amd_memory_pool_t pool, hsa_agent_t gpu) {
  const auto &getInfo = runtime.hsa_amd_agent_memory_pool_get_info;
  std::vector<hsa_amd_memory_pool_link_info_t> links(
      queryValue<uint32_t>(getInfo, gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS));
  if (links.empty())
    return UINT32_MAX;
  getInfo(gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links.data());
  uint32_t distance = 0;
  for (const hsa_amd_memory_pool_link_info_t &link : links)
    distance += link.numa_distance;
  return distance;
}

void addCandidates(std::vector<Candidate> &candidates, const Runtime &runtime, hsa_agent_t owner,
                   hsa_agent_t gpu) {
  for (const auto pool :
       collectItems<hsa_amd_memory_pool_t>(runtime.hsa_amd_agent_iterate_memory_pools, owner)) {
    const auto bytes = queryValue<size_t>(runtime.hsa_amd_memory_pool_get_info, pool,
                                          HSA_AMD_MEMORY_POOL_INFO_SIZE);
    // A NUMA node may have cores and no memory.
    if (bytes != 0)
      candidates.push_back({{pool, owner, bytes, getUsableFlags(runtime, pool, gpu)},
                            queryNumaDistance(runtime, pool, gpu)});
  }
}

/// Returns the first candidate whose flags equal an element of `preferences`, tried in order.
Pool selectPool(const std::vector<Candidate> &candidates, const char *purpose,
                std::initializer_list<uint32_t> preferences) {
  for (const uint32_t requiredFlags : preferences)
    for (const Candidate &candidate : candidates)
      if ((candidate.pool.flags & (kernargFlag | fineFlag | coarseFlag | groupFlag)) ==
          requiredFlags)
        return candidate.pool;
  throw Error(std::string("the HSA runtime has no memory pool for ") + purpose);
}

} // namespace

Pools::Pools(const Runtime &runtime, hsa_agent_t gpu, const std::vector<hsa_agent_t> &cpus)
    : runtime(runtime), gpu(gpu) {
  std::vector<Candidate> host;
  for (const hsa_agent_t cpu : cpus)
    addCandidates(host, runtime, cpu, gpu);
  std::ranges::stable_sort(host, {}, &Candidate::numaDistance);
  std::vector<Candidate> candidates;
  addCandidates(candidates, runtime, gpu, gpu);
  candidates.insert(candidates.end(), host.begin(), host.end());

  // The GPU does not cache the kernarg pool, so it is the last preference for other data.
  constexpr uint32_t uncached = kernargFlag | fineFlag;
  device = selectPool(candidates, "the GPU's data", {coarseFlag, fineFlag, uncached});
  shared = selectPool(host, "data shared with the host", {fineFlag, uncached});
  kernarg = selectPool(host, "kernel arguments", {uncached});
  group = selectPool(candidates, "LDS", {groupFlag});
}

void *Pools::tryAllocate(const Pool &pool, size_t bytes) const {
  void *memory = nullptr;
  const auto &allocateCall = runtime.hsa_amd_memory_pool_allocate;
  const hsa_status_t status =
      allocateCall.callUnchecked(pool.handle, bytes ? bytes : 1, 0, &memory);
  // `INVALID_ALLOCATION` means that `bytes` exceeds the size of the pool.
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES || status == HSA_STATUS_ERROR_INVALID_ALLOCATION)
    return nullptr;
  allocateCall.checkStatus(status);
  if (pool.owner.handle == gpu.handle)
    return memory;
  const auto &allowAccess = runtime.hsa_amd_agents_allow_access;
  if (const hsa_status_t accessStatus = allowAccess.callUnchecked(1, &gpu, nullptr, memory)) {
    runtime.hsa_amd_memory_pool_free.callUnchecked(memory);
    allowAccess.throwError(accessStatus);
  }
  return memory;
}

void *Pools::allocateMemory(const Pool &pool, size_t bytes) const {
  void *memory = tryAllocate(pool, bytes);
  if (!memory)
    runtime.hsa_amd_memory_pool_allocate.throwError(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  return memory;
}

} // namespace loopgrid::hsa
