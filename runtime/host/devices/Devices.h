// The process's devices, and each host thread's selection among them.
#pragma once

#include "host/devices/Accelerator.h"

#include <optional>

namespace loopgrid {

// The `async` arguments that are not queue numbers.
inline constexpr int64_t asyncNoValue = -1; ///< the thread's default queue
inline constexpr int64_t asyncSync = -2;    ///< no queue: the operation is synchronous
inline constexpr int64_t asyncDefault = -3; ///< the initial default queue

/// The devices of one GPU or simulator `type`, discovered by the first call in up to 100 ms.
std::span<const std::unique_ptr<Accelerator>> getAccelerators(DeviceKind type);

/// The reason why `getAccelerators` found no device of `type`.
const std::string &getDiscoveryError(DeviceKind type);

/// Resolves `DeviceKind::Default` and `DeviceKind::NotHost` to a concrete device type.
DeviceKind resolveDeviceType(DeviceKind type);

/// True once the process has begun to exit, and in a child of `fork`. GPU drivers may not work.
bool areDriversUnavailable();

/// A thread's current device and default queue. A new thread inherits the latest selection.
class DeviceSelection {
public:
  DeviceSelection();
  DeviceSelection(const DeviceSelection &) = delete;
  DeviceSelection &operator=(const DeviceSelection &) = delete;
  ~DeviceSelection();

  /// True until a device is selected explicitly, so that the cost model may place each nest.
  bool isAutomatic() const { return requestedType == DeviceKind::Default; }
  /// The program has queried its device type, so constructs without `CostBasedPlacement` run there.
  bool hasReportedType = false;
  /// The current device, or null for the CPU.
  Accelerator *getAccelerator() { return resolved ? current : resolveDevice(); }
  /// The same, but returns null instead of starting a GPU discovery that nothing has requested.
  Accelerator *getAcceleratorIfDiscovered();
  DeviceKind getType() { return getAccelerator() != nullptr ? current->type : DeviceKind::Host; }
  /// `resolveDeviceType`, and the current type for `DeviceKind::Current`.
  DeviceKind resolveType(DeviceKind kind) {
    return kind == DeviceKind::Current ? getType() : resolveDeviceType(kind);
  }
  /// Resolves the `type` of a library call or a `device_type` clause. Programs often hard-code one
  /// vendor, so an unavailable GPU type resolves to the current type, with a warning.
  DeviceKind resolveRequestedType(DeviceKind type);
  uint32_t getDeviceNumber(DeviceKind type);
  /// The current type's device of that number, or null for the CPU.
  Accelerator *getAcceleratorByNumber(int64_t number);

  /// Without `number`, the type keeps its device number; a negative one restores the default.
  /// `DeviceKind::None` keeps the current type, and sets the number of every type.
  void selectDevice(DeviceKind type, std::optional<int64_t> number);
  void selectDevice(Accelerator &accelerator);

  /// The stream for an `async` argument.
  Stream &getStream(Accelerator &accelerator, int64_t async);
  /// The same, but null for `asyncSync` and for a queue that has never been used.
  Stream *findStream(Accelerator &accelerator, int64_t async) const;
  int64_t getDefaultAsync() const { return defaultQueue; }
  void setDefaultAsync(int64_t async);

private:
  static constexpr size_t typeCount = static_cast<size_t>(DeviceKind::Sim64) + 1;

  Accelerator *resolveDevice();
  std::optional<uint32_t> &getSelectedNumber(DeviceKind type);
  void bindCurrentDevice(bool replacesCurrent);
  uint64_t getQueueNumber(int64_t async) const;

  DeviceKind requestedType;
  std::array<std::optional<uint32_t>, typeCount> deviceNumbers;
  bool resolved = false;
  bool isBound = false; ///< `Device::bindToThread` has been called for `current`
  Accelerator *current = nullptr;
  int64_t defaultQueue = 0;
  std::vector<std::pair<Accelerator *, Stream *>> syncStreams;
};

} // namespace loopgrid
