#include "device/Kernel.h"

#include "device/Reduction.h"

using namespace loopgrid::device;

namespace {

/// Returns true in the last of `parts` callers, which acquires the others' writes. It never blocks.
/// The plugin gives atomics and fences device scope.
bool isLastToIncrement(uint32_t *counter, uint32_t parts) {
  __atomic_thread_fence(__ATOMIC_RELEASE);
  if (__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) != parts - 1)
    return false;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  *counter = 0;
  return true;
}

/// `isLastToIncrement` for a whole block, with the result in every thread.
bool isLastBlockToArrive(uint32_t *counter, uint32_t parts, void *shared) {
  loopgrid_target_prepare_block_release();
  loopgrid_block_barrier();
  auto isLast =
      static_cast<uint32_t>(loopgrid_thread_rank() == 0 && isLastToIncrement(counter, parts));
  Value{&isLast, 1}.broadcastInBlock(shared);
  if (isLast != 0)
    loopgrid_target_complete_block_acquire();
  return isLast != 0;
}

} // namespace

void *loopgrid_shared_memory() { return loopgrid_target_shared_memory(); }

void loopgrid_block_barrier() { loopgrid_target_block_barrier(); }

void loopgrid_row_barrier(uint32_t lanes) {
  if (lanes > loopgrid_wave_size())
    loopgrid_block_barrier();
  else if (lanes > 1)
    loopgrid_target_wave_barrier(getRowMask(lanes));
}

void loopgrid_row_broadcast(void *value, uint32_t words, uint32_t lanes, void *shared) {
  if (lanes > loopgrid_wave_size())
    Value{value, words}.broadcastInBlock(shared);
  else if (lanes > 1)
    Value{value, words}.broadcastLane(getRowStart(lanes), getRowMask(lanes));
}

void loopgrid_row_reduce(void *value, uint32_t words, LoopgridCombine combine, uint32_t lanes,
                         void *shared) {
  const auto reduction = REDUCTION_OF(value, words, combine);
  const uint32_t waveLanes = getMin(lanes, loopgrid_wave_size());
  reduction.foldRow(waveLanes);
  if (lanes > waveLanes)
    reduction.foldWaves(shared);
  loopgrid_row_broadcast(value, words, waveLanes, shared);
}

void loopgrid_column_reduce(void *value, uint32_t words, LoopgridCombine combine, void *shared) {
  const uint32_t width = loopgrid_block_size(0);
  const uint32_t height = loopgrid_block_size(1);
  if (height == 1)
    return;
  const auto reduction = REDUCTION_OF(value, words, combine);
  const Value threadValue{value, words};
  const uint32_t x = loopgrid_thread_id(0);
  const uint32_t y = loopgrid_thread_id(1);
  // Each iteration combines the upper half of the active rows into the lower half.
#pragma nounroll
  for (uint32_t activeRows = height; activeRows > 0; activeRows /= 2) {
    if (y >= activeRows / 2 && y < activeRows)
      threadValue.storeElement(shared, y * width + x);
    loopgrid_block_barrier();
    if (y < activeRows / 2)
      reduction.combineElement(shared, (y + activeRows / 2) * width + x);
  }
  threadValue.loadElement(shared, x);
  loopgrid_block_barrier();
}

void loopgrid_announce(uint32_t *completionFlag) {
  if (completionFlag != nullptr)
    __atomic_store_n(completionFlag, 1, __ATOMIC_RELEASE);
}

void loopgrid_announce_last(uint32_t *completionFlag, uint32_t *counter) {
  if (completionFlag == nullptr)
    return;
  loopgrid_target_prepare_block_release();
  loopgrid_block_barrier();
  const uint32_t blocks = loopgrid_grid_size(0) * loopgrid_grid_size(1) * loopgrid_grid_size(2);
  if (loopgrid_thread_rank() == 0 && (blocks == 1 || isLastToIncrement(counter, blocks)))
    loopgrid_announce(completionFlag);
}

bool loopgrid_gather_parts(void *value, const void *identity, uint32_t words,
                           LoopgridCombine combine, uint32_t team, uint32_t teams, uint32_t lane,
                           uint32_t lanes, uint32_t part, uint32_t parts, void *partials,
                           uint32_t *counter, void *shared) {
  const auto reduction = REDUCTION_OF(value, words, combine);
  const Value threadValue{value, words};
  if (lane == 0)
    threadValue.storeElement(partials, uint64_t{part} * teams + team);
  if (!isLastBlockToArrive(counter, parts, shared))
    return false;
  threadValue.loadElement(identity, 0);
  for (uint32_t next = lane; next < parts; next += lanes)
    reduction.combineElement(partials, uint64_t{next} * teams + team);
  return true;
}

bool loopgrid_grid_reduce(void *value, const void *identity, uint32_t words,
                          LoopgridCombine combine, void *partials, uint32_t *counter,
                          void *shared) {
  const auto reduction = REDUCTION_OF(value, words, combine);
  const uint32_t row = loopgrid_block_id(2) * loopgrid_grid_size(1) + loopgrid_block_id(1);
  const uint32_t block = row * loopgrid_grid_size(0) + loopgrid_block_id(0);
  uint32_t blocks = loopgrid_grid_size(0) * loopgrid_grid_size(1) * loopgrid_grid_size(2);
  // The last block runs a second iteration, so the block reduction is inlined only once.
#pragma nounroll
  for (;; blocks = 1) {
    reduction.foldBlock(shared);
    if (blocks == 1)
      return loopgrid_thread_rank() == 0;
    if (!loopgrid_gather_parts(value, identity, words, combine, 0, 1, loopgrid_thread_rank(),
                               loopgrid_block_threads(), block, blocks, partials, counter, shared))
      return false;
  }
}
