// Device management, and the process's `declare` directives.
#include "host/directives/DeviceManagement.h"

#include "host/support/Singleton.h"

namespace loopgrid {
namespace {

struct Declarations {
  std::mutex mutex;
  std::vector<const Construct *> active;
  std::map<std::pair<const Construct *, Accelerator *>, DataClauses> entered;
};

Stream &getSyncStream(Accelerator &accelerator) {
  return HostThread::getCurrent().selection.getStream(accelerator, asyncSync);
}

/// The caller holds the declarations' lock.
void mapDeclaration(Accelerator *accelerator, const Construct &construct) {
  if (accelerator == nullptr)
    return;
  const auto [entry, isNew] = getSingleton<Declarations>().entered.try_emplace(
      {&construct, accelerator}, construct.clauses);
  if (!isNew)
    return;
  entry->second.mapSections(*accelerator, getSyncStream(*accelerator), Lifetime::Structured, false);
  getSyncStream(*accelerator).waitUntilIdle();
}

void mapAllDeclarations(Accelerator *accelerator) {
  auto &[mutex, active, entered] = getSingleton<Declarations>();
  const std::lock_guard lock(mutex);
  for (const Construct *construct : active)
    mapDeclaration(accelerator, *construct);
}

void shutDownDevice(Accelerator &accelerator) {
  if (!accelerator.hasStarted())
    return;
  accelerator.waitForAllStreams();
  {
    auto &[mutex, active, entered] = getSingleton<Declarations>();
    const std::lock_guard lock(mutex);
    std::erase_if(entered, [&](const auto &entry) { return entry.first.second == &accelerator; });
  }
  accelerator.data.clear(getSyncStream(accelerator));
  accelerator.pool.trimCache();
}

} // namespace

void selectDevice(DeviceKind type, std::optional<int64_t> number) {
  DeviceSelection &selection = HostThread::getCurrent().selection;
  selection.selectDevice(type, number);
  mapAllDeclarations(selection.getAccelerator());
}

void startDevice(DeviceKind type, std::optional<int64_t> number) {
  selectDevice(type, number);
  if (Accelerator *accelerator = HostThread::getCurrent().selection.getAccelerator())
    getSyncStream(*accelerator);
}

void shutDownDevices(DeviceKind type, std::optional<int64_t> number) {
  const DeviceKind concrete = HostThread::getCurrent().selection.resolveType(type);
  for (const std::unique_ptr<Accelerator> &accelerator : getAccelerators(concrete))
    if (!number || *number == accelerator->deviceNumber)
      shutDownDevice(*accelerator);
}

void registerDeclare(const Construct &construct) {
  Accelerator *accelerator = construct.selection.getAccelerator();
  auto &[mutex, active, entered] = getSingleton<Declarations>();
  const std::lock_guard lock(mutex);
  active.push_back(&construct);
  mapDeclaration(accelerator, construct);
}

void unregisterDeclare(const Construct &construct) {
  auto &[mutex, active, entered] = getSingleton<Declarations>();
  const std::lock_guard lock(mutex);
  std::erase(active, &construct);
  for (auto entry = entered.lower_bound({&construct, nullptr});
       entry != entered.end() && entry->first.first == &construct; entry = entered.erase(entry)) {
    Accelerator &accelerator = *entry->first.second;
    entry->second.unmapSections(accelerator, getSyncStream(accelerator), true);
    getSyncStream(accelerator).waitUntilIdle();
  }
}

} // namespace loopgrid
