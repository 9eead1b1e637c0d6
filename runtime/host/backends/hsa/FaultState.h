// Propagates a GPU fault from ROCr's event thread to the threads that wait for that GPU.
#pragma once

#include "host/backends/hsa/Runtime.h"

#include <atomic>
#include <mutex>

namespace loopgrid::hsa {

/// Routes memory faults and GPU resets to each GPU's `FaultState`. By default ROCr aborts without a
/// source location.
void registerFaultHandler(const Runtime &runtime);

/// A fault is unrecoverable: the GPU's pending work never completes.
class FaultState {
public:
  FaultState(const Runtime &runtime, hsa_agent_t gpu);
  ~FaultState();

  /// The callback for `hsa_queue_create`, with a `FaultState` as its data.
  static void handleQueueError(hsa_status_t status, hsa_queue_t *queue, void *fault);

  /// Keeps only the first `cause`, since later faults result from it.
  void recordFault(std::string cause);
  /// Returns null if no fault has occurred.
  const std::string *getCause() const { return hasFaulted ? &firstCause : nullptr; }

  const hsa_agent_t gpu;
  /// The number of queues with pending work. If zero, a fault is from the program's own kernels.
  std::atomic<uint32_t> busyQueues = 0;

private:
  const Runtime &runtime;
  std::once_flag once;
  std::string firstCause;
  std::atomic<bool> hasFaulted = false;
};

} // namespace loopgrid::hsa
