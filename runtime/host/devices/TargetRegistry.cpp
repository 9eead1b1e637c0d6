#include "host/devices/TargetRegistry.h"

#include "host/support/Singleton.h"

#pragma GCC visibility push(default)
#include "abi/Targets.h"
#pragma GCC visibility pop

#include <algorithm>
#include <mutex>
#include <set>

namespace loopgrid {
namespace {

struct TargetRegistry {
  std::mutex mutex;
  std::set<std::string> targets;
};

} // namespace

bool hasCodeFor(Device &device) {
  auto &registry = getSingleton<TargetRegistry>();
  const std::scoped_lock lock(registry.mutex);
  return std::ranges::any_of(
      registry.targets, [&](const std::string &target) { return device.supportsTarget(target); });
}

} // namespace loopgrid

void loopgrid_register_target(const char *target) noexcept {
  auto &registry = loopgrid::getSingleton<loopgrid::TargetRegistry>();
  const std::scoped_lock lock(registry.mutex);
  registry.targets.emplace(target);
}
