// Pipelines copies between pageable host memory and a GPU.
#include "host/backends/common/StagedQueue.h"

#include "host/support/Polling.h"

#include <algorithm>

namespace loopgrid {
namespace {

constexpr size_t smallBufferBytes = size_t{256} << 10;
constexpr size_t smallCopyBytes = smallBufferBytes / 4;
constexpr size_t smallAlignment = 256;
/// A download of this size exceeds the cache, so it uses non-temporal stores.
constexpr size_t cacheBytes = size_t{16} << 20;

} // namespace

/// Calls `transfer(pinned, offset, bytes)` for each chunk of a copy.
template <class Transfer>
void StagedQueue::stageCopy(size_t bytes, Transfer transfer) {
  if (bytes == 0)
    return;
  if (bytes <= smallCopyBytes) {
    transfer(allocateSmall(bytes), 0, bytes);
    return;
  }
  // Smaller chunks would overlap earlier, but each has the overhead of a 4 MiB transfer.
  const size_t pieceBytes =
      std::clamp(bytes / 4, PinnedPool::chunkBytes / 4, PinnedPool::chunkBytes);
  for (size_t offset = 0; offset < bytes; offset += pieceBytes) {
    const Chunk chunk = acquireChunk();
    transfer(chunk.pinned, offset, std::min(pieceBytes, bytes - offset));
    recordFence(chunk.fence);
  }
}

void StagedQueue::copyToDevice(void *to, const void *host, size_t bytes) {
  const auto *source = static_cast<const char *>(host);
  const auto overlapsSource = [&](const PendingDownload &pending) {
    return pending.host < source + bytes && source < pending.host + pending.bytes;
  };
  if (std::ranges::any_of(pendingDownloads, overlapsSource))
    waitUntilIdle();
  stageCopy(bytes, [&](char *pinned, size_t offset, size_t pieceBytes) {
    copyInParallel(pinned, source + offset, pieceBytes, StoreKind::Cached);
    enqueueUpload(static_cast<char *>(to) + offset, pinned, pieceBytes);
  });
}

void StagedQueue::copyToHost(void *host, const void *from, size_t bytes) {
  const StoreKind storeKind = bytes >= cacheBytes ? StoreKind::Streaming : StoreKind::Cached;
  stageCopy(bytes, [&](char *pinned, size_t offset, size_t pieceBytes) {
    enqueueDownload(pinned, static_cast<const char *>(from) + offset, pieceBytes);
    PendingDownload &pending = pendingDownloads.emplace_back(static_cast<char *>(host) + offset,
                                                             pinned, pieceBytes, storeKind);
    pending.isCopiedByQueue = tryEnqueueHostFunction(
        [](void *argument) { static_cast<const PendingDownload *>(argument)->copyFromPinned(); },
        &pending);
  });
}

void StagedQueue::completePendingDownloads() {
  if (!pendingDownloads.empty())
    waitUntilIdle();
}

void StagedQueue::waitForQueue(Queue &other) {
  if (&other == this)
    return;
  // The host completes a pending download, so the GPU cannot order copies after it.
  if (static_cast<StagedQueue &>(other).pendingDownloads.empty())
    enqueueWait(other);
  else
    other.waitUntilIdle();
}

void StagedQueue::waitUntilIdle() {
  if (!pendingDownloads.empty())
    for (const Chunk &chunk : chunks)
      reclaimChunk(chunk);
  pollUntil([&] { return isDrained(); });
  retireAll();
}

bool StagedQueue::isIdle() {
  if (!isDrained())
    return false;
  retireAll();
  return true;
}

char *StagedQueue::allocateSmall(size_t bytes) {
  if (!smallBuffer)
    smallBuffer = allocatePinned(device, smallBufferBytes);
  if (smallUsedBytes + bytes > smallBufferBytes)
    waitUntilIdle();
  char *pinned = smallBuffer.get() + smallUsedBytes;
  smallUsedBytes += (bytes + smallAlignment - 1) / smallAlignment * smallAlignment;
  return pinned;
}

/// Returns the limit for `PinnedPool::acquireChunk`. A few chunks saturate the link. More keep the
/// host from blocking on a kernel while it has other queues to submit to.
size_t StagedQueue::getChunkLimit() {
  constexpr size_t defaultDepth = 4;
  if (chunks.empty())
    return SIZE_MAX;
  const Chunk &oldest = chunks.front();
  if (chunks.size() < maxDepth && oldest.epoch > completedEpoch && !isFenceSignaled(oldest.fence))
    return PinnedPool::maxChunkCount;
  return chunks.size() < defaultDepth ? PinnedPool::defaultChunkLimit : 0;
}

/// Returns a new chunk if the limit allows one, and otherwise reuses the queue's oldest.
StagedQueue::Chunk StagedQueue::acquireChunk() {
  const size_t limit = getChunkLimit();
  if (char *newChunk = limit != 0 ? pool.acquireChunk(limit) : nullptr)
    return chunks.emplace_back(newChunk, chunks.size(), epoch);
  const Chunk oldest = chunks.front();
  reclaimChunk(oldest);
  chunks.pop_front();
  return chunks.emplace_back(oldest.pinned, oldest.fence, epoch);
}

void StagedQueue::reclaimChunk(const Chunk &chunk) {
  pollUntil([&] { return isFenceSignaled(chunk.fence); });
  completedEpoch = chunk.epoch;
  // Earlier downloads complete first, since their destinations may overlap.
  const auto found = std::ranges::find(pendingDownloads, chunk.pinned, &PendingDownload::pinned);
  if (found != pendingDownloads.end())
    completeDownloads(found - pendingDownloads.begin() + 1);
}

void StagedQueue::completeDownloads(size_t count) {
  for (; count != 0; --count, pendingDownloads.pop_front())
    if (!pendingDownloads.front().isCopiedByQueue)
      pendingDownloads.front().copyFromPinned();
}

void StagedQueue::retireAll() {
  completeDownloads(pendingDownloads.size());
  smallUsedBytes = 0;
  completedEpoch = epoch;
  releaseChunks();
}

void StagedQueue::releaseChunks() {
  for (const Chunk &chunk : chunks)
    pool.releaseChunk(chunk.pinned);
  chunks.clear();
}

} // namespace loopgrid
