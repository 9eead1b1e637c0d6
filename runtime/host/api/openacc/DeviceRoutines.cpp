// The routines of `openacc.h` that choose and describe devices.
#include "host/api/openacc/Routine.h"
#include "host/directives/DeviceManagement.h"

#include <set>
#include <unistd.h>

using namespace loopgrid;

namespace {

Accelerator *findAccelerator(DeviceSelection &selection, DeviceKind type, int number) {
  if (type == DeviceKind::Current)
    return selection.getAccelerator();
  const auto accelerators = getAccelerators(resolveDeviceType(type));
  return number >= 0 && number < std::ssize(accelerators) ? accelerators[number].get() : nullptr;
}

/// Returns a copy of `text` with static storage duration.
const char *internString(std::string text) {
  static std::mutex mutex;
  static auto &strings = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return strings.insert(std::move(text)).first->c_str();
}

void manageDevice(Routine routine, decltype(selectDevice) &action, acc_device_t type,
                  std::optional<int64_t> number) {
  routine.runBody([&](DeviceSelection &) { action(toDeviceKind(type), number); });
}

size_t getHostProperty(acc_device_property_t property) {
  if (property == acc_property_memory || property == acc_property_free_memory)
    return sysconf(property == acc_property_memory ? _SC_PHYS_PAGES : _SC_AVPHYS_PAGES) *
           sysconf(_SC_PAGESIZE);
  return property == acc_property_shared_memory_support ? 1 : 0;
}

} // namespace

int acc_get_num_devices(acc_device_t type) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) {
    const DeviceKind resolvedType = selection.resolveType(toDeviceKind(type));
    return resolvedType == DeviceKind::Host
               ? 1
               : static_cast<int>(getAccelerators(resolvedType).size());
  });
}

void acc_set_device_type(acc_device_t type) { manageDevice({__func__}, selectDevice, type, {}); }

acc_device_t acc_get_device_type() {
  return Routine{__func__}.runBody([](DeviceSelection &selection) {
    selection.hasReportedType = true;
    return static_cast<acc_device_t>(selection.getType());
  });
}

void acc_set_device_num(int number, acc_device_t type) {
  manageDevice({__func__}, selectDevice, type, number);
}

int acc_get_device_num(acc_device_t type) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) {
    return static_cast<int>(
        selection.getDeviceNumber(selection.resolveRequestedType(toDeviceKind(type))));
  });
}

size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) -> size_t {
    if (selection.resolveType(toDeviceKind(type)) == DeviceKind::Host)
      return getHostProperty(property);
    const Accelerator *accelerator = findAccelerator(selection, toDeviceKind(type), number);
    if (accelerator == nullptr ||
        (property != acc_property_memory && property != acc_property_free_memory))
      return 0;
    return property == acc_property_memory ? accelerator->device->getMemoryBytes()
                                           : accelerator->pool.queryAvailableBytes();
  });
}

const char *acc_get_property_string(int number, acc_device_t type, acc_device_property_t property) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) -> const char * {
    const DeviceKind resolvedType = selection.resolveType(toDeviceKind(type));
    const Accelerator *accelerator = findAccelerator(selection, toDeviceKind(type), number);
    if (accelerator == nullptr && resolvedType != DeviceKind::Host)
      return nullptr;
    const bool isAmd = resolvedType == DeviceKind::Amd;
    const bool isNvidia = resolvedType == DeviceKind::Nvidia;
    if (property == acc_property_name)
      return accelerator != nullptr ? internString(accelerator->device->getDescription()) : "CPU";
    if (property == acc_property_vendor)
      return isAmd ? "AMD" : isNvidia ? "NVIDIA" : "Loopgrid";
    if (property == acc_property_driver)
      return isAmd ? "HSA" : isNvidia ? "CUDA" : "Loopgrid";
    return nullptr;
  });
}

void acc_init(acc_device_t type) { manageDevice({__func__}, startDevice, type, {}); }

void acc_init_device(int number, acc_device_t type) {
  manageDevice({__func__}, startDevice, type, number);
}

void acc_shutdown(acc_device_t type) { manageDevice({__func__}, shutDownDevices, type, {}); }

void acc_shutdown_device(int number, acc_device_t type) {
  manageDevice({__func__}, shutDownDevices, type, number);
}

// Kernels have a definition of their own.
int acc_on_device(acc_device_t type) { return type == acc_device_host ? 1 : 0; }
