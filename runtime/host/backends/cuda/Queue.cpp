// Enqueues launches and copies on a CUDA stream.
#include "host/backends/cuda/Queue.h"

#include "host/backends/common/Cleanup.h"
#include "host/backends/common/StagedQueue.h"
#include "host/backends/cuda/Program.h"
#include "host/support/Polling.h"

#include <algorithm>

namespace loopgrid::cuda {
namespace {

/// The launch sites since the stream was last idle. CUDA does not report which kernel faulted.
class PendingLaunchSites {
public:
  void addSite(Site site) {
    const auto isSameSite = [&](Site other) {
      return other.file == site.file && other.line == site.line;
    };
    if (std::ranges::none_of(getSites(), isSameSite))
      sites[count++ % sites.size()] = site;
  }
  void clear() { count = 0; }

  std::string describeSites() const {
    std::string text;
    for (const Site site : getSites())
      text += (text.empty() ? ", while running the nest at " : " or ") + toString(site);
    return count > sites.size() ? text + " or an earlier one" : text;
  }

private:
  std::span<const Site> getSites() const { return {sites.data(), std::min(count, sites.size())}; }

  std::array<Site, 4> sites;
  size_t count = 0;
};

class StreamQueue final : public StagedQueue {
public:
  StreamQueue(Device &device, Context &context, PinnedPool &pool)
      : StagedQueue(device, pool), context(context) {
    // A blocking stream synchronizes with the null stream, which cuBLAS uses by default.
    context.makeCurrent()->streamCreate(&stream, streamDefault);
  }

  ~StreamQueue() override {
    tryCleanup([&] { pollUntil([&] { return isDrained(); }); });
    for (EventHandle event : events)
      if (event)
        tryCleanup([&] { context.makeCurrent()->eventDestroy(event); });
    tryCleanup([&] { context.makeCurrent()->streamDestroy(stream); });
  }

  void launchKernel(const Kernel &kernel, const Geometry &geometry,
                    std::span<const uint64_t> arguments, Site site) override {
    const auto &function = static_cast<const Function &>(kernel);
    function.allowSharedBytes(context.makeCurrent(), geometry.sharedBytes);
    size_t bytes = arguments.size_bytes();
    std::array extra{launchParamBuffer, reinterpret_cast<uintptr_t>(arguments.data()),
                     launchParamBufferSize, reinterpret_cast<uintptr_t>(&bytes), launchParamEnd};
    const Dim3 &grid = geometry.grid;
    const Dim3 &block = geometry.block;
    callDriver(&Driver::launchKernel, function.handle, grid[0], grid[1], grid[2], block[0],
               block[1], block[2], geometry.sharedBytes, stream, nullptr, extra.data());
    pendingSites.addSite(site);
  }

  void copyOnDevice(void *to, const void *from, size_t bytes) override {
    if (bytes != 0)
      callDriver(&Driver::memcpyDtoD, to, from, bytes, stream);
  }

  void zeroMemory(void *memory, size_t bytes) override {
    if (bytes != 0)
      callDriver(&Driver::memsetD8, memory, 0, bytes, stream);
  }

  bool supportsCompletionFlag() const override { return true; }

  void waitForCompletionFlag(const std::atomic<uint32_t> &done) override {
    // A kernel that faults never sets the flag.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (done.load(std::memory_order_acquire) == 0)
      if (std::chrono::steady_clock::now() > deadline)
        return waitUntilIdle();
    pendingSites.clear();
  }

  void *getNativeHandle() override {
    if (!isExported)
      completePendingDownloads();
    isExported = true;
    return stream;
  }

protected:
  void enqueueUpload(void *to, const void *pinned, size_t bytes) override {
    callDriver(&Driver::memcpyHtoD, to, pinned, bytes, stream);
  }

  void enqueueDownload(void *pinned, const void *from, size_t bytes) override {
    callDriver(&Driver::memcpyDtoH, pinned, from, bytes, stream);
  }

  /// A host function stalls the stream, so only streams that the program can observe use them.
  bool tryEnqueueHostFunction(void (*function)(void *), void *argument) override {
    if (isExported)
      callDriver(&Driver::launchHostFunc, stream, function, argument);
    return isExported;
  }

  void enqueueWait(Queue &other) override {
    // The wait captures the event's current state, so the next call may record it again.
    callDriver(&Driver::eventRecord, getEvent(dependencyEvent),
               static_cast<StreamQueue &>(other).stream);
    callDriver(&Driver::streamWaitEvent, stream, getEvent(dependencyEvent), 0);
  }

  void recordFence(size_t fence) override {
    callDriver(&Driver::eventRecord, getEvent(fence), stream);
  }

  bool isFenceSignaled(size_t fence) override {
    return callDriver(&Driver::eventQuery, getEvent(fence));
  }

  bool isDrained() override {
    const bool isComplete = callDriver(&Driver::streamQuery, stream);
    if (isComplete)
      pendingSites.clear();
    return isComplete;
  }

private:
  /// Returns false for `NotReady`. A kernel's fault is reported by the next driver call.
  template <class Call, class... Args>
  bool callDriver(Call Driver::*member, Args... args) {
    const auto driver = context.makeCurrent();
    const Call &entry = (*driver).*member;
    const Result result = entry.callUnchecked(args...);
    if (result != Result::Success && result != Result::NotReady)
      entry.throwError(result, pendingSites.describeSites());
    return result == Result::Success;
  }

  EventHandle getEvent(size_t index) {
    if (!events[index])
      callDriver(&Driver::eventCreate, &events[index], eventDisableTiming);
    return events[index];
  }

  static constexpr size_t dependencyEvent = maxDepth; ///< the index after the fences

  Context &context;
  StreamHandle stream = nullptr;
  bool isExported = false; ///< `getNativeHandle` has returned `stream`
  std::array<EventHandle, maxDepth + 1> events{};
  PendingLaunchSites pendingSites;
};

} // namespace

std::unique_ptr<Queue> createStreamQueue(Device &device, Context &context, PinnedPool &pool) {
  return std::make_unique<StreamQueue>(device, context, pool);
}

} // namespace loopgrid::cuda
