// The host's side of the protocol in "abi/Report.h".
#pragma once

#include "host/backends/Device.h"
#include "host/resources/RemotePrint.h"
#include "host/support/Range.h"

#include <mutex>
#include <thread>
#include <unordered_map>

namespace loopgrid {

/// Serves the print calls of one queue's kernels, and collects their output and first failure.
class ReportChannel {
public:
  static constexpr size_t lockBytes = (abi::portCount + 1) * sizeof(uint32_t);

  /// `locks` is `lockBytes` of device memory, which is zero before the first launch.
  ReportChannel(Device &device, Address locks);
  ReportChannel(const ReportChannel &) = delete;
  ReportChannel &operator=(const ReportChannel &) = delete;
  /// No kernel may be running.
  ~ReportChannel();

  /// Call it before a launch. Returns the value for `abi::ReportSlot`.
  abi::ReportBuffer *activateChannel();
  bool isActive() const { return hasKernels; }
  /// Call it when the kernels have completed. Writes their output, and throws `KernelFailure` if
  /// one failed; the locks must then be zeroed again.
  void flushReports();

  /// Answers the port's packet. Returns false if it has none. One thread at a time may call it.
  bool servePort(uint32_t port);

private:
  struct Exchange {
    std::vector<uint64_t> message;
    std::optional<RemotePrint> call;
  };

  void runServiceThread(const std::stop_token &stopToken);
  abi::Reply processMessage(uint32_t port);
  void queueOutput(KernelOutput output);
  /// The caller holds `outputMutex`.
  void writeOutput();

  Device &device;
  abi::ReportBuffer *buffer;
  std::atomic<bool> hasKernels = false;
  std::atomic<int> launchErrno = 0;
  std::unordered_map<uint32_t, Exchange> exchanges; ///< by port

  std::mutex outputMutex;
  std::vector<KernelOutput> pendingOutput;
  size_t pendingBytes = 0;

  /// Polls the ports, since the launching thread may be running user code or blocked in the driver.
  std::jthread serviceThread;
};

} // namespace loopgrid
