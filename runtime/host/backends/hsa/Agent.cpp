// Reads an AMD GPU's name and limits.
#include "host/backends/hsa/Agent.h"

#include <algorithm>
#include <string_view>

namespace loopgrid::hsa {
namespace {

/// An ISA name has the form `amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-`. Generated code supports
/// both settings of each feature, so only the processor determines compatibility.
std::string readProcessor(const Agent &agent) {
  const auto isa = agent.getAttribute<hsa_isa_t>(HSA_AGENT_INFO_ISA);
  const auto &getInfo = agent.runtime.hsa_isa_get_info_alt;
  std::string name(queryValue<uint32_t>(getInfo, isa, HSA_ISA_INFO_NAME_LENGTH), '\0');
  getInfo(isa, HSA_ISA_INFO_NAME, name.data());
  name.resize(std::min({name.find(':'), name.find('\0'), name.size()}));
  return name.substr(name.rfind('-') + 1);
}

RegisterFile getRegisterFile(std::string_view processor) {
  const auto startsWithAny = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto start) { return processor.starts_with(start); });
  };
  if (startsWithAny({"gfx1100", "gfx1101", "gfx1151", "gfx120"}))
    return {.waveSize = 32, .perLane = 1536, .granule = 8};
  if (startsWithAny({"gfx1"}))
    return {.waveSize = 32, .perLane = 1024, .granule = 8};
  if (startsWithAny({"gfx90a", "gfx94", "gfx95"}))
    return {.waveSize = 64, .perLane = 512, .granule = 8};
  return {.waveSize = 64, .perLane = 256, .granule = 4};
}

DeviceLimits readLimits(const Agent &agent) {
  // From gfx12, a block's y and z share one register.
  constexpr uint32_t maxBlocksInYZ = UINT16_MAX;
  // The hardware barriers per compute unit. A block of several waves occupies one.
  constexpr uint32_t barrierCount = 16;

  const auto block = agent.getAttribute<std::array<uint16_t, 3>>(HSA_AGENT_INFO_WORKGROUP_MAX_DIM);
  const auto grid = agent.getAttribute<hsa_dim3_t>(HSA_AGENT_INFO_GRID_MAX_DIM);
  const auto simdCount = agent.getAttribute<uint32_t>(HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU);
  const auto ldsBytes = static_cast<uint32_t>(agent.pools.group.bytes);
  const uint32_t waveSize = agent.registers.waveSize;
  return {.computeUnits = agent.getAttribute<uint32_t>(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT),
          .waveSize = waveSize,
          .maxBlockSize = agent.getAttribute<uint32_t>(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE),
          .maxBlock = {block[0], block[1], block[2]},
          .maxGrid = {grid.x, std::min(grid.y, maxBlocksInYZ), std::min(grid.z, maxBlocksInYZ)},
          .maxGridThreads = grid.x,
          .maxSharedBytes = ldsBytes,
          .threadsPerUnit =
              agent.getAttribute<uint32_t>(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU) * waveSize,
          .blocksPerUnit = barrierCount,
          .registersPerUnit = simdCount * waveSize * agent.registers.perLane,
          .sharedBytesPerUnit = ldsBytes};
}

} // namespace

Agent::Agent(const Runtime &runtime, hsa_agent_t handle, const std::vector<hsa_agent_t> &cpus)
    : runtime(runtime), handle(handle), processor(readProcessor(*this)),
      registers(getRegisterFile(processor)), pools(runtime, handle, cpus),
      limits(readLimits(*this)), fault(runtime, handle) {}

} // namespace loopgrid::hsa
