// The runtime's threads, which are OpenMP's.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace loopgrid {

/// Runs libomp's one-time initialization, which registers its `fork` handlers.
void initializeOpenMp();

/// The team size of a parallel region that starts here.
uint32_t getAvailableThreadCount();

using ThreadBody = std::function<void(uint32_t thread, uint32_t threadCount)>;

/// Runs `body` on up to `threadCount` threads. The caller is thread 0, and the others block
/// asynchronous signals.
void forkThreads(uint32_t threadCount, const ThreadBody &body);

/// Calls `body` for each index below `count`, dynamically scheduled on up to `threadCount` threads.
template <class Body>
void forEachOnThreads(size_t count, uint32_t threadCount, Body body) {
  std::atomic<size_t> next = 0;
  const auto runWorker = [&](uint32_t /*thread*/, uint32_t /*threads*/) {
    for (size_t index = next++; index < count; index = next++)
      body(index);
  };
  threadCount > 1 ? forkThreads(threadCount, std::ref(runWorker)) : runWorker(0, 1);
}

// Happens-before annotations: ThreadSanitizer instruments neither libomp nor this library.
void annotateRelease(void *token);
void annotateAcquire(void *token);

} // namespace loopgrid
