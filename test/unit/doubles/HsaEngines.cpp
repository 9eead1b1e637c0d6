// The double's signals, queues and copy engines.
#include "HsaPackets.h"

#include <algorithm>
#include <deque>
#include <list>

using namespace doubles;
using namespace doubles::hsa;

namespace {

struct Signal {
  hsa_signal_value_t value = 0;
  int useCount = 0; ///< pending commands that reference it
};

struct Queue : hsa_queue_t {
  hsa_agent_t agent{};
  std::function<void(hsa_status_t)> reportError;
  uint64_t readIndex = 0, writeIndex = 0, doorbellIndex = 0;
  std::deque<Work> work;
  alignas(64) std::array<hsa_barrier_and_packet_t, queuePackets> packets{};
};

uint64_t nextSignal = 1;
std::map<uint64_t, Signal> signals;
std::list<Queue> queues;
std::vector<Work> copies;
std::vector<std::function<hsa_status_t(const hsa_amd_event_t *)>> eventHandlers;
bool faulted = false;

bool notifyHandlers(const hsa_amd_event_t &event) {
  return std::ranges::count_if(eventHandlers, [&](auto &handler) { return !handler(&event); }) > 0;
}

bool raiseMemoryFault(hsa_agent_t agent) {
  hsa_amd_event_t event{};
  event.memory_fault.agent = agent;
  event.memory_fault.virtual_address = 0xbad000;
  return notifyHandlers(event);
}

void acceptWork(const Work &work) {
  for (const hsa_signal_t signal : work.dependencies)
    ++signals.at(signal.handle).useCount;
  if (work.completion.handle) {
    Signal &signal = signals.at(work.completion.handle);
    getMachine().checkRule(signal.value == 1 && signal.useCount++ == 0,
                           "a completion signal is at 1, and unused");
  }
}

bool isReady(const Work &work) {
  return std::ranges::all_of(
      work.dependencies, [](hsa_signal_t signal) { return signals.at(signal.handle).value == 0; });
}

void completeWork(const Work &work) {
  getMachine().recordProgress();
  for (const hsa_signal_t signal : work.dependencies)
    --signals.at(signal.handle).useCount;
  if (work.completion.handle) {
    --signals.at(work.completion.handle).value;
    --signals.at(work.completion.handle).useCount;
  }
}

void advanceEngine(Queue &queue) {
  if (queue.work.empty() || !isReady(queue.work.front()))
    return;
  const Work &work = queue.work.front();
  const Outcome outcome = work.run ? work.run() : Outcome::Finished;
  faulted = outcome != Outcome::Finished;
  if (outcome == Outcome::BadAddress)
    getMachine().checkRule(raiseMemoryFault(queue.agent), "a handler keeps ROCr from aborting");
  if (outcome == Outcome::Trapped)
    queue.reportError(HSA_STATUS_ERROR_EXCEPTION);
  if (faulted)
    return;
  completeWork(work);
  queue.work.pop_front();
  queue.packets[queue.readIndex++ % queuePackets].header = HSA_PACKET_TYPE_INVALID;
}

/// Copies are ordered only by their dependencies.
void advanceCopies() {
  std::vector<size_t> runnable;
  for (size_t index = 0; index < copies.size(); ++index)
    if (isReady(copies[index]))
      runnable.push_back(index);
  if (runnable.empty())
    return;
  const auto copy = copies.begin() + runnable[getMachine().random() % runnable.size()];
  if (getMachine().failCopies) {
    signals.at(copy->completion.handle).value = -1;
    faulted = true;
    return;
  }
  copy->run();
  completeWork(*copy);
  copies.erase(copy);
}

void advanceEngine() {
  if (faulted || !getMachine().shouldAdvance())
    return;
  const size_t engine = getMachine().random() % (queues.size() + 1);
  if (engine == queues.size())
    advanceCopies();
  else
    advanceEngine(*std::next(queues.begin(), engine));
}

Queue &getQueue(const hsa_queue_t *queue) {
  return *static_cast<Queue *>(const_cast<hsa_queue_t *>(queue));
}

} // namespace

void hsa::resetEngines() {
  signals.clear();
  queues.clear();
  copies.clear();
  eventHandlers.clear();
  faulted = false;
}

bool doubles::raiseForeignHsaFault() { return raiseMemoryFault({firstGpu}); }

bool doubles::raiseHsaHardwareException(uint32_t resetCause) {
  // The event type, padding, the agent, the reset type and the reset cause.
  const std::array<uint32_t, 6> words{1, 0, firstGpu, 0, 1, resetCause};
  hsa_amd_event_t event{};
  writeResult(&event, words);
  const bool isHandled = notifyHandlers(event);
  faulted |= isHandled;
  return isHandled;
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t handler,
                                                   void *data) {
  ENTER_HSA;
  eventHandlers.emplace_back([=](const hsa_amd_event_t *event) { return handler(event, data); });
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t /*count*/,
                               const hsa_agent_t * /*consumers*/, hsa_signal_t *signal) {
  ENTER_HSA;
  signal->handle = nextSignal++;
  signals[signal->handle].value = value;
  ++getMachine().liveHandles;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  ENTER_HSA;
  getMachine().checkRule(faulted || signals.at(signal.handle).useCount == 0,
                         "a signal outlives its use");
  getMachine().liveHandles -= static_cast<int>(signals.erase(signal.handle));
  return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
  const auto lock = lockMachine();
  advanceEngine();
  return signals.at(signal.handle).value;
}

void hsa_signal_silent_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  const auto lock = lockMachine();
  Signal &signal = signals.at(handle.handle);
  if (getMachine().checkRule(signal.useCount == 0,
                             "a signal is not set while the GPU may look at it"))
    signal.value = value;
}

/// The back end calls this only for doorbell signals.
void hsa_signal_store_screlease(hsa_signal_t doorbell, hsa_signal_value_t index) {
  const auto lock = lockMachine();
  Queue &queue = *reinterpret_cast<Queue *>(doorbell.handle);
  getMachine().checkRule(static_cast<uint64_t>(index) == queue.doorbellIndex &&
                             queue.doorbellIndex < queue.writeIndex,
                         "a doorbell gets the index of each packet in turn");
  acceptWork(queue.work.emplace_back(
      decodePacket(&queue.packets[queue.doorbellIndex++ % queuePackets], &queue, queue.agent)));
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t /*privateBytes*/, uint32_t /*groupBytes*/,
                              hsa_queue_t **handle) {
  ENTER_HSA;
  if (!isGpu(agent) || size != queuePackets || type != HSA_QUEUE_TYPE_MULTI || !callback ||
      queues.size() >= getMachine().hardware.maxQueues)
    return reportViolation("a queue is within its agent's limits, and has a callback");
  Queue &queue = queues.emplace_back();
  queue.agent = agent;
  queue.reportError = [=, &queue](hsa_status_t status) { callback(status, &queue, data); };
  queue.size = size;
  queue.base_address = queue.packets.data();
  queue.doorbell_signal = {reinterpret_cast<uint64_t>(&queue)};
  for (auto &packet : queue.packets)
    packet.header = HSA_PACKET_TYPE_INVALID;
  *handle = &queue;
  ++getMachine().liveHandles;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *handle) {
  ENTER_HSA;
  const Queue &queue = getQueue(handle);
  getMachine().checkRule(queue.doorbellIndex == queue.writeIndex,
                         "every slot that was taken is published");
  getMachine().checkRule(faulted || queue.work.empty(), "a queue outlives its work");
  getMachine().liveHandles -=
      static_cast<int>(queues.remove_if([&](Queue &q) { return &q == handle; }));
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *handle) {
  const auto lock = lockMachine();
  advanceEngine();
  const Queue &queue = getQueue(handle);
  getMachine().counts["full queue"] += queue.writeIndex - queue.readIndex == queuePackets;
  return queue.readIndex;
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue) {
  const auto lock = lockMachine();
  return getQueue(queue).writeIndex;
}

uint64_t hsa_queue_cas_write_index_relaxed(const hsa_queue_t *handle, uint64_t expected,
                                           uint64_t value) {
  const auto lock = lockMachine();
  Queue &queue = getQueue(handle);
  const uint64_t old = queue.writeIndex;
  if (old == expected) {
    getMachine().checkRule(value == old + 1 && value - queue.readIndex <= queuePackets,
                           "a slot is free when it is taken");
    queue.writeIndex = value;
  }
  return old;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t toAgent, const void *from,
                                       hsa_agent_t fromAgent, size_t bytes, uint32_t count,
                                       const hsa_signal_t *dependencies, hsa_signal_t completion) {
  ENTER_HSA;
  const auto isOwner = [&](hsa_agent_t agent, const void *memory) {
    const Allocation *allocation = getMachine().findAllocation(memory, bytes);
    return allocation && getOwner(*allocation).handle == agent.handle;
  };
  if (!isOwner(toAgent, to) || !isOwner(fromAgent, from))
    return reportViolation("a copy's ends are pool memory of the agents named");
  if (bytes == 0 || !completion.handle || (count == 0) != (dependencies == nullptr))
    return reportViolation(
        "a copy has bytes and a signal, and a list of dependencies only if it has any");
  const auto run = [=] { return getMachine().copyMemory(to, from, bytes), Outcome::Finished; };
  acceptWork(copies.emplace_back(std::vector(dependencies, dependencies + count), completion, run));
  return HSA_STATUS_SUCCESS;
}
