// The device runtime's interface to generated kernels. Every function is inlined, so a reduction's
// `words` and `combine` are constants. Mapping queries are in <loopgrid/mapping.h>.
#pragma once

#include <stdint.h>

extern "C" {

/// Folds `*from` into `*into`. It is associative and commutative, up to rounding.
using LoopgridCombine = void (*)(void *into, const void *from);

/// The block's dynamic shared memory, aligned to 16 bytes.
void *loopgrid_shared_memory();

/// Waits for the block's threads, and orders their memory accesses.
void loopgrid_block_barrier();

// A row is `lanes` consecutive threads: either a power of two up to the wave size, or the whole
// block, which is then a multiple of the wave size. The threads of a row call these functions
// convergently; different rows may diverge.
//
// A value is `words` 32-bit words, aligned to 8 bytes. A reduction's result is bitwise identical in
// every caller and on every run. `shared` has space for 32 values and one word, and may be reused
// as soon as the call returns.

void loopgrid_row_barrier(uint32_t lanes);
/// Broadcasts `value` from the row's first thread.
void loopgrid_row_broadcast(void *value, uint32_t words, uint32_t lanes, void *shared);
void loopgrid_row_reduce(void *value, uint32_t words, LoopgridCombine combine, uint32_t lanes,
                         void *shared);

/// Reduces over the threads with the same x, in a block whose z size is 1 and whose y size is a
/// power of two. The whole block calls it. `shared` has space for a value per thread and one word.
void loopgrid_column_reduce(void *value, uint32_t words, LoopgridCombine combine, void *shared);

/// Exchanges partial results among the `parts` blocks that share `teams` reductions. The whole
/// block calls it, each thread as `lane` of the `lanes` in `team`, with its team's `value`. Returns
/// true in the last block to arrive, where each thread then holds a subset's total or `*identity`,
/// and one more team reduction gives the result. `partials` has space for `parts * teams` values.
/// `*counter` is zero before and after.
bool loopgrid_gather_parts(void *value, const void *identity, uint32_t words,
                           LoopgridCombine combine, uint32_t team, uint32_t teams, uint32_t lane,
                           uint32_t lanes, uint32_t part, uint32_t parts, void *partials,
                           uint32_t *counter, void *shared);

/// Reduces over a grid and blocks of any shape. Every thread calls it, and it returns true in the
/// one that holds the total. `partials` has space for one value per block.
bool loopgrid_grid_reduce(void *value, const void *identity, uint32_t words,
                          LoopgridCombine combine, void *partials, uint32_t *counter, void *shared);

/// Combines the values of a wave in lane order, and leaves the total in its first lane.
void loopgrid_wave_reduce_in_order(void *value, uint32_t words, LoopgridCombine combine);
/// Combines the values of a block in rank order, and leaves the total in its first thread.
void loopgrid_block_reduce_in_order(void *value, uint32_t words, LoopgridCombine combine,
                                    void *shared);
/// `loopgrid_grid_reduce` for a `combine` that is not commutative. It combines the values of each
/// wave's first lane in the order of a one-dimensional grid.
bool loopgrid_grid_reduce_in_order(void *value, const void *identity, uint32_t words,
                                   LoopgridCombine combine, void *partials, uint32_t *counter,
                                   void *shared);

/// Sets `*completionFlag` with release ordering, unless the pointer is null.
void loopgrid_announce(uint32_t *completionFlag);
/// Sets `*completionFlag` once every thread of the grid has called it.
void loopgrid_announce_last(uint32_t *completionFlag, uint32_t *counter);
}
