// Discovers devices, and owns them until the process exits.
#include "host/devices/Devices.h"

#include "host/devices/TargetRegistry.h"
#include "host/diagnostics/Messages.h"
#include "host/support/Settings.h"
#include "host/support/Singleton.h"

#include <cstdlib>
#include <format>
#include <pthread.h>

namespace loopgrid {
namespace {

using enum DeviceKind;

constexpr std::array acceleratorTypes{Amd, Nvidia, Sim32, Sim64};

struct DeviceGroup {
  std::once_flag once;
  std::atomic<bool> isDiscovered = false;
  std::vector<std::unique_ptr<Accelerator>> accelerators;
  std::vector<uint32_t> numbersWithCode; ///< of the devices that the program has code for
  std::string discoveryError;
};

DeviceGroup &getDeviceGroup(DeviceKind type) {
  auto &groups = getSingleton<std::array<DeviceGroup, acceleratorTypes.size()>>();
  return groups.at(std::ranges::find(acceleratorTypes, type) - acceleratorTypes.begin());
}

DiscoveryResult discoverDevices(DeviceKind type) {
  const SignalBlocker signalBlocker; // drivers start threads
  if (type == Amd)
    return findAmdDevices();
  if (type == Nvidia)
    return findNvidiaDevices();
  return findSimulators(type == Sim32 ? 32 : 64);
}

std::atomic<bool> anyDiscovered = false;
std::atomic<bool> exiting = false;
std::atomic<bool> forked = false;

/// The latest selection by any thread. `DeviceKind::None` means that the settings apply.
struct SelectedDevice {
  DeviceKind type = None;
  int32_t number = -1;
};
std::atomic<SelectedDevice> latestSelection;
/// The latest number that any thread selected for all device types, or -1.
std::atomic<int32_t> latestNumberForAllTypes = -1;

/// Runs at load time, since a handler that is registered during a `fork` is not called for it.
[[gnu::constructor(101)]] void registerForkHandler() {
  pthread_atfork(nullptr, nullptr, [] { forked = anyDiscovered.load(); });
}

void finishQueuedWork() {
  if (exiting.exchange(true) || forked)
    return;
  enterRuntime({"exit"}, [] {
    for (const DeviceKind type : acceleratorTypes)
      if (getDeviceGroup(type).isDiscovered)
        for (const std::unique_ptr<Accelerator> &accelerator : getDeviceGroup(type).accelerators)
          accelerator->waitForAsyncStreams();
  });
}

Accelerator &getAcceleratorOrThrow(DeviceKind type, int64_t number) {
  const auto accelerators = getAccelerators(type);
  if (accelerators.empty())
    throw Error(std::format("the requested device '{}' is unavailable: {}", getDeviceName(type),
                            getDiscoveryError(type)));
  if (number < 0 || number >= std::ssize(accelerators))
    throw Error(std::format("{} device number {} is out of range: expected 0 to {}",
                            getDeviceName(type), number, accelerators.size() - 1));
  return *accelerators[number];
}

/// The first type of GPU that the program has code for, or else the first that is present.
DeviceKind chooseGpuType() {
  DeviceKind firstPresent = None;
  for (const DeviceKind type : {Amd, Nvidia}) {
    if (getAccelerators(type).empty())
      continue;
    if (!getDeviceGroup(type).numbersWithCode.empty())
      return type;
    if (firstPresent == None)
      firstPresent = type;
  }
  return firstPresent;
}

/// Distributes a node's MPI ranks over the devices that the program has code for, if there are any.
uint32_t chooseDefaultNumber(const DeviceGroup &group) {
  const std::vector<uint32_t> &candidates = group.numbersWithCode;
  return candidates.empty() ? getSettings().localRank % group.accelerators.size()
                            : candidates[getSettings().localRank % candidates.size()];
}

} // namespace

std::span<const std::unique_ptr<Accelerator>> getAccelerators(DeviceKind type) {
  if (!std::ranges::contains(acceleratorTypes, type))
    return {};
  DeviceGroup &group = getDeviceGroup(type);
  std::call_once(group.once, [&] {
    DiscoveryResult discovery = discoverDevices(type);
    if (discovery)
      for (std::unique_ptr<Device> &device : *discovery)
        group.accelerators.push_back(
            std::make_unique<Accelerator>(std::move(device), type, group.accelerators.size()));
    else
      group.discoveryError = std::move(discovery.error());
    for (const std::unique_ptr<Accelerator> &accelerator : group.accelerators)
      if (hasCodeFor(*accelerator->device))
        group.numbersWithCode.push_back(accelerator->deviceNumber);
    group.isDiscovered = true;
    if (group.accelerators.empty())
      return;
    anyDiscovered = true;
    // Registered after the driver's own exit handlers, so it runs before them.
    std::atexit(finishQueuedWork);
  });
  return group.accelerators;
}

const std::string &getDiscoveryError(DeviceKind type) {
  return getDeviceGroup(type).discoveryError;
}

DeviceKind resolveDeviceType(DeviceKind type) {
  if (type != Default && type != NotHost)
    return type;
  const DeviceKind configuredType = getSettings().deviceType;
  if (configuredType != Default && configuredType != NotHost &&
      (type == Default || configuredType != Host))
    return configuredType;
  if (const DeviceKind gpu = chooseGpuType(); gpu != None)
    return gpu;
  return type == Default ? Host : None;
}

bool areDriversUnavailable() { return exiting || forked; }

DeviceSelection::DeviceSelection() : requestedType(getSettings().deviceType) {
  if (const int32_t number = latestNumberForAllTypes; number >= 0)
    deviceNumbers.fill(number);
  const SelectedDevice inherited = latestSelection;
  if (inherited.type != None)
    requestedType = inherited.type;
  if (inherited.number >= 0)
    getSelectedNumber(requestedType) = inherited.number;
}

DeviceSelection::~DeviceSelection() {
  for (const auto &[accelerator, stream] : syncStreams)
    accelerator->releaseStream(*stream);
}

std::optional<uint32_t> &DeviceSelection::getSelectedNumber(DeviceKind type) {
  return deviceNumbers.at(static_cast<size_t>(type));
}

Accelerator *DeviceSelection::resolveDevice() {
  const DeviceKind type = resolveDeviceType(requestedType);
  if (type == None)
    throw Error("a GPU was requested, but none is available: " + getDiscoveryError(Amd) + "; " +
                getDiscoveryError(Nvidia));
  current = type == Host ? nullptr : &getAcceleratorOrThrow(type, getDeviceNumber(type));
  resolved = true;
  isBound = false;
  // CUDA libraries use device 0 in a thread with no context, so that device can start later.
  if (current != nullptr && current->deviceNumber != 0)
    bindCurrentDevice(/*replacesCurrent=*/false);
  return current;
}

void DeviceSelection::bindCurrentDevice(bool replacesCurrent) {
  if (!areDriversUnavailable())
    current->device->bindToThread(replacesCurrent);
  isBound = true;
}

Accelerator *DeviceSelection::getAcceleratorIfDiscovered() {
  if (!resolved && isAutomatic() && !anyDiscovered.load(std::memory_order_relaxed))
    return nullptr;
  return getAccelerator();
}

DeviceKind DeviceSelection::resolveRequestedType(DeviceKind type) {
  if (type < Current || type > Sim64)
    throw Error(std::format("{} is not a device type", static_cast<int>(type)));
  if (type == Current || type == None)
    return getType();
  const DeviceKind concrete = resolveDeviceType(type);
  if (concrete == Host || !getAccelerators(concrete).empty())
    return concrete;
  warnOnce(std::format("the requested device '{}' is unavailable; using '{}'", getDeviceName(type),
                       getDeviceName(getType())));
  return getType();
}

uint32_t DeviceSelection::getDeviceNumber(DeviceKind type) {
  if (getAccelerators(type).empty())
    return 0;
  return getSelectedNumber(type).value_or(
      getSettings().deviceNumber.value_or(chooseDefaultNumber(getDeviceGroup(type))));
}

Accelerator *DeviceSelection::getAcceleratorByNumber(int64_t number) {
  if (getAccelerator() == nullptr || number == current->deviceNumber)
    return current;
  return &getAcceleratorOrThrow(current->type, number);
}

void DeviceSelection::selectDevice(DeviceKind type, std::optional<int64_t> number) {
  const DeviceKind resolvedType = resolveRequestedType(type);
  if (number && (*number < 0 || resolvedType == Host))
    getSelectedNumber(resolvedType).reset();
  else if (number)
    getSelectedNumber(resolvedType) = getAcceleratorOrThrow(resolvedType, *number).deviceNumber;
  if (number && type == None) {
    deviceNumbers.fill(*number < 0 ? std::nullopt : std::optional<uint32_t>(*number));
    latestNumberForAllTypes = static_cast<int32_t>(*number);
  }
  requestedType = resolvedType;
  resolved = false;
  latestSelection = {resolvedType, static_cast<int32_t>(getDeviceNumber(resolvedType))};
  // Selecting only a type does not initialize device 0: programs often select another number next.
  if (resolveDevice() != nullptr && (number || current->deviceNumber != 0))
    bindCurrentDevice(/*replacesCurrent=*/true);
}

void DeviceSelection::selectDevice(Accelerator &accelerator) {
  requestedType = accelerator.type;
  getSelectedNumber(requestedType) = accelerator.deviceNumber;
  current = &accelerator;
  isBound = false;
  resolved = true;
}

uint64_t DeviceSelection::getQueueNumber(int64_t async) const {
  if (async < asyncDefault)
    throw Error(std::to_string(async) + " is not a queue number or an acc_async constant");
  return async >= 0 ? async : async == asyncNoValue ? defaultQueue : 0;
}

Stream &DeviceSelection::getStream(Accelerator &accelerator, int64_t async) {
  if (forked && !accelerator.isSimulator())
    throw Error("a forked child process cannot use a GPU that its parent has initialized");
  if (!isBound && &accelerator == current)
    bindCurrentDevice(/*replacesCurrent=*/false);
  if (async != asyncSync && (async != asyncNoValue || defaultQueue != asyncSync))
    return accelerator.getAsyncStream(getQueueNumber(async));
  for (const auto &[owner, stream] : syncStreams)
    if (owner == &accelerator)
      return *stream;
  return *syncStreams.emplace_back(&accelerator, &accelerator.acquireStream()).second;
}

Stream *DeviceSelection::findStream(Accelerator &accelerator, int64_t async) const {
  return async == asyncSync ? nullptr : accelerator.findAsyncStream(getQueueNumber(async));
}

void DeviceSelection::setDefaultAsync(int64_t async) {
  defaultQueue = async == asyncSync ? async : static_cast<int64_t>(getQueueNumber(async));
}

} // namespace loopgrid
