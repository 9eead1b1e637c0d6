#include "host/backends/hsa/VisibleDevices.h"

#include "host/support/Error.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <optional>
#include <ranges>

namespace loopgrid::hsa {
namespace {

bool matchesUuid(const Runtime &runtime, hsa_agent_t gpu, std::string_view entry) {
  if (!entry.starts_with("GPU-"))
    return false;
  const auto uuid = queryValue<std::array<char, 32>>(
      runtime.hsa_agent_get_info, gpu, static_cast<hsa_agent_info_t>(HSA_AMD_AGENT_INFO_UUID));
  return std::string_view(uuid.data()).starts_with(entry);
}

std::optional<hsa_agent_t> findGpu(const Runtime &runtime, const std::vector<hsa_agent_t> &gpus,
                                   std::string_view entry) {
  for (size_t index = 0; index < gpus.size(); ++index)
    if (entry == std::to_string(index) || matchesUuid(runtime, gpus[index], entry))
      return gpus[index];
  return std::nullopt;
}

} // namespace

std::vector<hsa_agent_t> selectVisibleGpus(const Runtime &runtime,
                                           const std::vector<hsa_agent_t> &gpus) {
  for (const char *variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    const char *value = std::getenv(variable);
    if (value == nullptr || *value == '\0')
      continue;
    std::vector<hsa_agent_t> visible;
    for (const auto entry : std::views::split(std::string_view(value), ',')) {
      const std::optional<hsa_agent_t> gpu = findGpu(runtime, gpus, std::string_view(entry));
      if (!gpu)
        break;
      if (!std::ranges::contains(visible, gpu->handle, &hsa_agent_t::handle))
        visible.push_back(*gpu);
    }
    if (visible.empty())
      throw Error(std::format("{} is '{}', which hides every AMD GPU", variable, value));
    return visible;
  }
  return gpus;
}

} // namespace loopgrid::hsa
