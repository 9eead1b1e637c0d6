// Orders kernels and copies. HSA runs them on separate engines, so each is a command with its own
// completion signal, on which the next command depends.
#include "host/backends/hsa/Queue.h"

#include "host/backends/common/Cleanup.h"
#include "host/backends/common/StagedQueue.h"
#include "host/backends/hsa/Packets.h"
#include "host/support/Polling.h"

#include <optional>

namespace loopgrid::hsa {
namespace {

constexpr hsa_signal_t noSignal{};

/// A lazily created, reusable signal.
class Signal {
public:
  /// Sets the signal to 1. The command that receives it decrements it on completion.
  hsa_signal_t armSignal(const Runtime &runtime) {
    ensureCreated(runtime);
    runtime.hsa_signal_silent_store_relaxed(**owned, 1);
    return **owned;
  }
  void ensureCreated(const Runtime &runtime) {
    if (!owned)
      owned.emplace(runtime.hsa_signal_destroy,
                    queryValue<hsa_signal_t>(runtime.hsa_signal_create, 0, 0, nullptr));
  }
  hsa_signal_t getHandle() const { return owned ? **owned : noSignal; }

private:
  std::optional<UniqueHandle<hsa_signal_t>> owned;
};

struct Command {
  Signal completion;
  Signal dependency;        ///< decremented by the queue that this command waits for
  std::optional<Site> site; ///< for a kernel
  bool isCopy = false;
};

class PacketQueue final : public StagedQueue {
public:
  PacketQueue(Device &device, Agent &agent, Ring &ring, PinnedPool &pool)
      : StagedQueue(device, pool), agent(agent), runtime(agent.runtime), ring(ring),
        kernargs(
            runtime.hsa_amd_memory_pool_free,
            agent.pools.allocateMemory(agent.pools.kernarg, commandCapacity * maxKernargBytes)) {
    for (Command &command : commands)
      command.completion.ensureCreated(runtime);
  }

  ~PacketQueue() override {
    if (!tryCleanup([&] { pollUntil([&] { return isDrained(); }); }))
      --agent.fault.busyQueues;
  }

  void launchKernel(const Kernel &kernel, const Geometry &geometry,
                    std::span<const uint64_t> arguments, Site site) override {
    const hsa_signal_t done = beginCommand();
    char *kernargBlock =
        static_cast<char *>(*kernargs) + submitted % commandCapacity * maxKernargBytes;
    submitPacket(
        makeDispatchPacket(static_cast<const LoadedKernel &>(kernel), geometry, arguments,
                           ring.getHandle(), kernargBlock, done,
                           geometry.mayWriteExternalMemory || agent.pools.device.isFineGrained()),
        site);
  }

  void copyOnDevice(void *to, const void *from, size_t bytes) override {
    submitCopy(to, agent.pools.device, from, agent.pools.device, bytes);
  }

  /// HSA's fill is synchronous and word-granular, so this uploads zeros and doubles the range.
  void zeroMemory(void *memory, size_t bytes) override {
    static constexpr std::array<char, 16 << 10> zeros{};
    copyToDevice(memory, zeros.data(), std::min(bytes, zeros.size()));
    for (size_t filled = zeros.size(); filled < bytes; filled *= 2)
      copyOnDevice(static_cast<char *>(memory) + filled, memory, std::min(filled, bytes - filled));
  }

  void *getNativeHandle() override { return ring.getHandle(); }

protected:
  void enqueueUpload(void *to, const void *pinned, size_t bytes) override {
    submitCopy(to, agent.pools.device, pinned, agent.pools.shared, bytes);
  }

  void enqueueDownload(void *pinned, const void *from, size_t bytes) override {
    submitCopy(pinned, agent.pools.shared, from, agent.pools.device, bytes);
  }

  /// The signals of `queue` may be rearmed before the GPU evaluates a dependency on them, so
  /// `queue` gets a barrier packet that decrements a signal of this queue.
  void enqueueWait(Queue &queue) override {
    auto &other = static_cast<PacketQueue &>(queue);
    if (other.isDrained())
      return;
    if (other.endsWithCopy())
      other.submitPacket(makeBarrierPacket(noSignal, other.beginCommand()));
    const hsa_signal_t done = beginCommand();
    const hsa_signal_t dependency = getCommand(submitted).dependency.armSignal(runtime);
    other.publishPacket(makeBarrierPacket(noSignal, dependency));
    submitPacket(makeBarrierPacket(dependency, done));
  }

  void recordFence(size_t fence) override { fences[fence] = submitted; }
  bool isFenceSignaled(size_t fence) override { return hasCompleted(fences[fence]); }
  bool isDrained() override { return hasCompleted(submitted); }

private:
  static constexpr size_t commandCapacity = 64;

  Command &getCommand(uint64_t index) { return commands[index % commandCapacity]; }
  bool endsWithCopy() { return completed < submitted && getCommand(submitted - 1).isCopy; }

  /// Returns the next command's signal. It was last used `commandCapacity` commands ago, and is
  /// free once that command's successor, which may depend on it, has completed.
  hsa_signal_t beginCommand() {
    if (submitted + 2 > completed + commandCapacity)
      pollUntil([&] { return hasCompleted(submitted + 2 - commandCapacity); });
    return getCommand(submitted).completion.armSignal(runtime);
  }

  /// Calls `enqueue`, which submits the command to the GPU. The queue is marked busy first, since a
  /// fault may occur immediately.
  template <class Enqueue>
  void submitCommand(bool isCopy, std::optional<Site> site, Enqueue enqueue) {
    if (!isBusy)
      ++agent.fault.busyQueues;
    isBusy = true;
    enqueue();
    getCommand(submitted).isCopy = isCopy;
    getCommand(submitted).site = site;
    ++submitted;
  }

  template <class Packet>
  void submitPacket(const Packet &packet, std::optional<Site> site = {}) {
    submitCommand(false, site, [&] {
      if (endsWithCopy())
        publishPacket(
            makeBarrierPacket(getCommand(submitted - 1).completion.getHandle(), noSignal));
      publishPacket(packet);
    });
  }

  void submitCopy(void *to, const Pool &toPool, const void *from, const Pool &fromPool,
                  size_t bytes) {
    // ROCr does not decrement the signal of a zero-byte copy.
    if (bytes == 0)
      return;
    const hsa_signal_t done = beginCommand();
    const hsa_signal_t previous = getCommand(submitted - 1).completion.getHandle();
    const bool hasDependency = completed < submitted;
    submitCommand(true, {}, [&] {
      runtime.hsa_amd_memory_async_copy(to, toPool.owner, from, fromPool.owner, bytes,
                                        hasDependency ? 1 : 0, hasDependency ? &previous : nullptr,
                                        done);
    });
  }

  template <class Packet>
  void publishPacket(const Packet &packet) {
    if (!ring.publishPacket(packet))
      reportFault();
  }

  /// Whether the first `count` commands have completed.
  bool hasCompleted(uint64_t count) {
    retireCommands();
    if (completed < count && agent.fault.getCause())
      reportFault();
    return completed >= count;
  }

  void retireCommands() {
    for (; completed < submitted; ++completed) {
      const auto value =
          runtime.hsa_signal_load_scacquire(getCommand(completed).completion.getHandle());
      if (value < 0)
        agent.fault.recordFault("a copy between the host and the GPU failed");
      if (value != 0)
        return;
    }
    if (isBusy)
      --agent.fault.busyQueues;
    isBusy = false;
  }

  [[noreturn]] void reportFault() {
    retireCommands();
    std::string message = *agent.fault.getCause();
    if (const auto &site = getCommand(completed).site; completed < submitted && site)
      message += ", while running the nest at " + toString(*site);
    throw Error(message);
  }

  Agent &agent;
  const Runtime &runtime;
  Ring &ring;
  UniqueHandle<void *> kernargs; ///< one block per command
  std::array<Command, commandCapacity> commands;
  uint64_t submitted = 0, completed = 0; ///< command counts since construction
  bool isBusy = false;                   ///< counted in `FaultState::busyQueues`
  std::array<uint64_t, maxDepth> fences{};
};

} // namespace

std::unique_ptr<Queue> createPacketQueue(Device &device, Agent &agent, Ring &ring,
                                         PinnedPool &pool) {
  return std::make_unique<PacketQueue>(device, agent, ring, pool);
}

} // namespace loopgrid::hsa
