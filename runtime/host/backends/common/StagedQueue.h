// The part of a GPU queue that stages copies of pageable memory through pinned buffers.
#pragma once

#include "host/backends/common/HostCopy.h"
#include "host/backends/common/PinnedPool.h"

#include <deque>

namespace loopgrid {

/// Small copies share one buffer and take one driver call each. Large copies are pipelined: the
/// host fills or drains one chunk while the GPU transfers the others.
///
/// A back end's destructor must wait for the GPU, which may still be using the pinned memory.
class StagedQueue : public Queue {
public:
  /// The maximum number of chunks that a queue has in flight. Each has a fence.
  static constexpr size_t maxDepth = PinnedPool::maxChunkCount;

  StagedQueue(Device &device, PinnedPool &pool) : device(device), pool(pool) {}
  ~StagedQueue() override { releaseChunks(); }

  void copyToDevice(void *to, const void *host, size_t bytes) final;
  void copyToHost(void *host, const void *from, size_t bytes) final;
  void markLongRunning() final { ++epoch; }
  void waitForQueue(Queue &other) final;
  void waitUntilIdle() final;
  bool isIdle() final;

protected:
  // None of these functions blocks.
  virtual void enqueueUpload(void *to, const void *pinned, size_t bytes) = 0;
  virtual void enqueueDownload(void *pinned, const void *from, size_t bytes) = 0;
  virtual void enqueueWait(Queue &other) = 0;
  /// Records `fence` after the commands that are now in the queue.
  virtual void recordFence(size_t fence) = 0;
  virtual bool isFenceSignaled(size_t fence) = 0;
  virtual bool isDrained() = 0;
  /// Queues a call of `function` on a driver thread, in queue order. Returns false if it did not.
  virtual bool tryEnqueueHostFunction(void (* /*function*/)(void *), void * /*argument*/) {
    return false;
  }

  /// Blocks until every `copyToHost` has written its host memory.
  void completePendingDownloads();

private:
  /// A download that has not yet been copied from pinned to pageable memory.
  struct PendingDownload {
    char *host;
    const char *pinned;
    size_t bytes;
    StoreKind storeKind;
    bool isCopiedByQueue = false; ///< a host function in the queue calls `copyFromPinned`

    void copyFromPinned() const { copyInParallel(host, pinned, bytes, storeKind); }
  };

  struct Chunk {
    char *pinned;
    size_t fence;
    uint64_t epoch; ///< the queue's `epoch` at the chunk's last use
  };

  template <class Transfer>
  void stageCopy(size_t bytes, Transfer transfer);
  char *allocateSmall(size_t bytes);
  size_t getChunkLimit();
  Chunk acquireChunk();
  void reclaimChunk(const Chunk &chunk);
  void completeDownloads(size_t count);
  void retireAll();
  void releaseChunks();

  Device &device;
  PinnedPool &pool;
  PinnedMemory smallBuffer;
  size_t smallUsedBytes = 0;
  std::deque<Chunk> chunks; ///< oldest first
  /// The number of `markLongRunning` calls, and how many of them the GPU is known to have passed.
  uint64_t epoch = 0, completedEpoch = 0;
  std::deque<PendingDownload>
      pendingDownloads; ///< oldest first; queued host functions point to elements
};

} // namespace loopgrid
