// The reductions of `Kernel.h` for an operator that is not commutative.
#include "device/Kernel.h"
#include "device/Reduction.h"

using namespace loopgrid::device;

void loopgrid_wave_reduce_in_order(void *value, uint32_t words, LoopgridCombine combine) {
  REDUCTION_OF(value, words, combine).foldScatteredLanes(getLaneMask(getWaveThreadCount()));
}

void loopgrid_block_reduce_in_order(void *value, uint32_t words, LoopgridCombine combine,
                                    void *shared) {
  loopgrid_wave_reduce_in_order(value, words, combine);
  REDUCTION_OF(value, words, combine).foldWavesInOrder(shared);
}

bool loopgrid_grid_reduce_in_order(void *value, const void *identity, uint32_t words,
                                   LoopgridCombine combine, void *partials, uint32_t *counter,
                                   void *shared) {
  const auto reduction = REDUCTION_OF(value, words, combine);
  const uint32_t rank = loopgrid_thread_rank();
  const uint32_t blockCount = loopgrid_grid_size(0);
  reduction.foldWavesInOrder(shared);
  if (blockCount == 1)
    return rank == 0;
  // The strided subset that this loads is discarded below, and replaced by a contiguous range.
  if (!loopgrid_gather_parts(value, identity, words, combine, 0, 1, rank, loopgrid_block_threads(),
                             loopgrid_block_id(0), blockCount, partials, counter, shared))
    return false;
  Value{value, words}.loadElement(identity, 0);
  const uint32_t rangeSize = (blockCount - 1) / loopgrid_block_threads() + 1;
  const uint32_t end = getMin(blockCount, (rank + 1) * rangeSize);
  for (uint32_t block = rank * rangeSize; block < end; ++block)
    reduction.combineElement(partials, block);
  loopgrid_block_reduce_in_order(value, words, combine, shared);
  return rank == 0;
}
