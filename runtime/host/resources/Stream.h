// A device queue, with the buffers that its launches need and the ordering of its work.
#pragma once

#include "host/backends/Device.h"
#include "host/diagnostics/profile/Events.h"
#include "host/resources/MemoryPool.h"

#include <mutex>

namespace loopgrid {

class ReportChannel;

/// The contents of the tables at `abi::Nest::toDeviceTableSlot` and `toHostTableSlot`.
struct AddressTables {
  std::vector<abi::AddressRange> toDevice, toHost;
};

/// Thread-safe. Host memory is read before a call returns, and written by the next `waitUntilIdle`.
class Stream {
public:
  Stream(Device &device, MemoryPool &pool, bool isAsync);
  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  ~Stream();

  /// Fills in the header `slots` and launches `kernel`. Blocks if the nest has results or a
  /// `speculationBuffer`, which is copied to `abi::SpeculationSlot` and back.
  void launchKernel(const Kernel &kernel, const Geometry &geometry, const abi::Launch &launch,
                    std::span<uint64_t> slots, Range speculationBuffer,
                    const profile::LaunchEvent &event, const AddressTables &tables);

  void copyToDevice(Address destination, Range host);
  void copyToHost(Range host, Address source);
  void copyToDevice(Range device, const char *source) {
    copyToDevice(device.begin, Range::fromSize(source, device.size()));
  }
  void copyToHost(char *destination, Range device) {
    copyToHost(Range::fromSize(destination, device.size()), device.begin);
  }
  void copyOnDevice(Address destination, Address source, size_t bytes);
  void zeroMemory(Range range);
  /// Returns `block` to the pool once the work queued so far has completed.
  void releaseWhenIdle(Address block);

  /// Orders later work after the work now queued on `other`, a stream of the same device.
  void waitForStream(Stream &other);
  void waitUntilIdle();
  /// Waits only if a `copyToHost` that overlaps `host` is pending.
  void waitForHostRange(Range host);
  /// Waits only if a queued kernel may print or fail.
  void waitForReports();
  bool isIdle();
  void *getNativeHandle();

  /// False for a host thread's own stream, which is drained before each directive ends.
  const bool isAsync;

private:
  struct DeviceTable {
    Range buffer;
    std::vector<abi::AddressRange> contents;
  };

  /// Grows the device `buffer` to at least `bytes`, and returns its address.
  Address reserveBuffer(Range &buffer, size_t bytes);
  /// Uploads `ranges` unless `table` holds them already, and writes its `abi::AddressTable`.
  void uploadTable(DeviceTable &table, std::span<const abi::AddressRange> ranges, uint64_t *slots);
  void allocateZeroed(Range &buffer, size_t bytes);
  void *reserveResults(size_t bytes);
  void enqueueUpload(Address destination, Range host);
  void enqueueDownload(Range host, Address source);
  /// When profiling, runs `queueWork` synchronously and passes its start time to `recordEvent`.
  template <class Work, class Record>
  void submitWork(Work queueWork, Record recordEvent);
  /// Call it before anything is queued.
  void beginWork();
  void drainQueue();
  void completeWork();
  /// Returns the value for `abi::ReportSlot`.
  Address activateReports();
  bool mayHaveReports() const;
  void deliverReports();

  Device &device;
  MemoryPool &pool;
  std::mutex mutex;
  std::unique_ptr<Queue> queue;
  std::atomic<bool> busy = false;
  bool isHandleExported = false; ///< the user has the native handle, and may queue untracked work

  Range counters, scratch, privateMemory, results, speculationWindow;
  DeviceTable toDeviceTable, toHostTable;
  std::atomic<uint32_t> *completionFlag = nullptr;
  bool signalsCompletion = false; ///< the only queued work is a kernel that sets `completionFlag`
  Range reportLocks;
  std::unique_ptr<ReportChannel> reports; ///< null until a kernel may print or fail
  RangeSet pendingDownloads;
  std::vector<Address> deferredFrees;
};

} // namespace loopgrid
