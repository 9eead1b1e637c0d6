// The interface of a GPU or simulator back end. Policy is implemented above it, and vendor calls
// below it. Every member throws `Error` on failure.
#pragma once

#include "abi/Launch.h"
#include "host/support/Error.h"
#include "host/support/GeometryTypes.h"

#include <atomic>
#include <cstddef>
#include <expected>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace loopgrid {

/// A loaded kernel. Back ends derive from it.
struct Kernel {
  virtual ~Kernel() = default;
  KernelResources resources;
};

/// One object file's kernels on one device. It must outlive the launches that use it.
class Program {
public:
  virtual ~Program() = default;
  virtual std::unique_ptr<Kernel> loadKernel(const abi::Variant &variant) = 0;
};

/// An in-order command queue. One thread at a time uses it, but not always the same thread.
class Queue {
public:
  virtual ~Queue() = default;

  /// Copies `arguments` before it returns. A later fault is reported with `site`.
  virtual void launchKernel(const Kernel &kernel, const Geometry &geometry,
                            std::span<const uint64_t> arguments, Site site) = 0;
  /// `host` is pageable memory, and has been read when this returns.
  virtual void copyToDevice(void *device, const void *host, size_t bytes) = 0;
  /// `host` is pageable memory. It is valid once `waitUntilIdle` returns or `isIdle` is true.
  virtual void copyToHost(void *host, const void *device, size_t bytes) = 0;
  virtual void copyOnDevice(void *to, const void *from, size_t bytes) = 0;
  virtual void zeroMemory(void *device, size_t bytes) = 0;
  /// Hints that the queued work is long-running, so later copies should avoid blocking on it.
  virtual void markLongRunning() {}
  /// Orders later commands after those now in `other`, a queue of the same device.
  virtual void waitForQueue(Queue &other) = 0;
  /// Spins briefly, then sleeps.
  virtual void waitUntilIdle() = 0;
  /// Whether polling a kernel's completion flag has lower latency than querying the driver.
  virtual bool supportsCompletionFlag() const { return false; }
  /// `waitUntilIdle`, for a queue of one kernel that has `done` in `abi::CompletionFlagSlot`.
  virtual void waitForCompletionFlag(const std::atomic<uint32_t> & /*done*/) { waitUntilIdle(); }
  virtual bool isIdle() = 0;
  /// Returns the CUDA stream or HSA queue. After this call, a `copyToHost` has written its host
  /// memory when the CUDA stream has completed it.
  virtual void *getNativeHandle() = 0;
};

/// Thread-safe. Discovery is cheap: a device is initialized lazily, at its first use.
class Device {
public:
  virtual ~Device() = default;

  /// The human-readable product name.
  virtual std::string getDescription() = 0;
  virtual const DeviceLimits &getLimits() = 0;
  virtual size_t getMemoryBytes() = 0;
  /// The value of `-fplugin-arg-loopgrid-targets` that generates code for this device.
  virtual std::string getTarget() = 0;
  /// Whether this device can load an image that was compiled for `imageTarget`.
  virtual bool supportsTarget(std::string_view imageTarget) { return imageTarget == getTarget(); }
  /// True if `Queue::launchKernel` runs the kernel synchronously, on the calling thread.
  virtual bool runsKernelsOnCallingThread() const { return false; }
  /// The memory that no process has allocated, if the driver reports it.
  virtual std::optional<size_t> queryFreeBytes() { return std::nullopt; }
  /// Makes this the calling thread's device in the vendor's own API, which libraries such as cuBLAS
  /// use. A thread that already has one keeps it, unless `replacesCurrent` is set.
  virtual void bindToThread(bool /*replacesCurrent*/) {}

  /// Returns memory aligned to 256 bytes, or null if out of memory. The caller pools it.
  virtual void *allocateMemory(size_t bytes) = 0;
  virtual void freeMemory(void *device) = 0;
  /// Returns host memory that kernels access at the same address.
  virtual void *allocateHostMemory(size_t bytes) = 0;
  virtual void freeHostMemory(void *host) = 0;

  /// Null if the module has no image for this device.
  virtual std::unique_ptr<Program> loadModule(const abi::Module &module) = 0;
  virtual std::unique_ptr<Queue> createQueue() = 0;
};

using DeviceList = std::vector<std::unique_ptr<Device>>;
/// The devices of one kind, or an error message if there are none.
using DiscoveryResult = std::expected<DeviceList, std::string>;

DiscoveryResult findAmdDevices();
DiscoveryResult findNvidiaDevices();
DiscoveryResult findSimulators(uint32_t waveSize);

} // namespace loopgrid
