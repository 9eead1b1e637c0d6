// Handles ROCr's fault events.
#include "host/backends/hsa/FaultState.h"

#include <cstring>
#include <format>

namespace loopgrid::hsa {
namespace {

struct FaultRegistry {
  std::mutex mutex;
  std::vector<FaultState *> faults;
};

/// Never destroyed, since ROCr cannot unregister a handler.
FaultRegistry &getRegistry() {
  static auto *instance = new FaultRegistry;
  return *instance;
}

/// `hsa_amd_event_t` for `HSA_AMD_GPU_HW_EXCEPTION_EVENT`, which ROCr 5.2's header lacks.
struct HardwareExceptionEvent {
  static constexpr uint32_t eventType = 1, eccCause = 2;

  uint32_t type;
  hsa_agent_t agent;
  uint32_t resetType, resetCause;
};

/// Unless Loopgrid has pending work on `gpu`, returns an error so that ROCr handles the event.
hsa_status_t recordFaultIfBusy(hsa_agent_t gpu, const std::string &message) {
  const std::scoped_lock lock(getRegistry().mutex);
  for (FaultState *fault : getRegistry().faults) {
    if (fault->gpu.handle != gpu.handle || fault->busyQueues == 0)
      continue;
    fault->recordFault(message);
    return HSA_STATUS_SUCCESS;
  }
  return HSA_STATUS_ERROR;
}

hsa_status_t handleSystemEvent(const hsa_amd_event_t *event, void * /*data*/) {
  HardwareExceptionEvent exception{};
  std::memcpy(&exception, event, sizeof exception);
  if (exception.type == HardwareExceptionEvent::eventType)
    return recordFaultIfBusy(exception.agent,
                             exception.resetCause == HardwareExceptionEvent::eccCause
                                 ? "the GPU was reset after an ECC error"
                                 : "the GPU was reset after a hang");
  if (exception.type != HSA_AMD_GPU_MEMORY_FAULT_EVENT)
    return HSA_STATUS_ERROR;
  const hsa_amd_gpu_memory_fault_info_t &info = event->memory_fault;
  return recordFaultIfBusy(
      info.agent, std::format("the GPU had a memory fault at address {:#x}", info.virtual_address));
}

} // namespace

void registerFaultHandler(const Runtime &runtime) {
  runtime.hsa_amd_register_system_event_handler(handleSystemEvent, nullptr);
}

FaultState::FaultState(const Runtime &runtime, hsa_agent_t gpu) : gpu(gpu), runtime(runtime) {
  const std::scoped_lock lock(getRegistry().mutex);
  getRegistry().faults.push_back(this);
}

FaultState::~FaultState() {
  const std::scoped_lock lock(getRegistry().mutex);
  std::erase(getRegistry().faults, this);
}

void FaultState::handleQueueError(hsa_status_t status, hsa_queue_t * /*queue*/, void *fault) {
  auto &self = *static_cast<FaultState *>(fault);
  self.recordFault("the GPU stopped: " + self.runtime.describeStatus(status));
}

void FaultState::recordFault(std::string cause) {
  std::call_once(once, [&] {
    firstCause = std::move(cause);
    hasFaulted = true;
  });
}

} // namespace loopgrid::hsa
