// The primitives that each target defines. The rest of the device runtime is built on them.
#pragma once

#include <openacc.h>
#include <stdint.h>

extern "C" {

[[gnu::const]] acc_device_t loopgrid_target_device_type();
[[gnu::const]] uint32_t loopgrid_target_wave_size();
[[gnu::const]] uint32_t loopgrid_target_thread_id(uint32_t dim);
[[gnu::const]] uint32_t loopgrid_target_block_id(uint32_t dim);
[[gnu::const]] uint32_t loopgrid_target_block_size(uint32_t dim);
[[gnu::const]] uint32_t loopgrid_target_grid_size(uint32_t dim);

/// The launch's dynamic shared memory.
[[gnu::const, gnu::assume_aligned(16)]] void *loopgrid_target_shared_memory();
/// Static shared memory with 64 bits for each of 32 waves. Only kernels that use it allocate it.
[[gnu::const, gnu::assume_aligned(8)]] void *loopgrid_target_reduction_memory();

/// Both barriers order the memory accesses of the participating threads.
[[clang::convergent]] void loopgrid_target_block_barrier();
[[clang::convergent]] void loopgrid_target_wave_barrier(uint64_t mask);

// These two make a block barrier cumulative with one thread's fence of device scope. Every thread
// calls the first before a barrier that precedes a release, and the second after a barrier that
// follows an acquire.

void loopgrid_target_prepare_block_release();
void loopgrid_target_complete_block_acquire();

[[clang::convergent]] uint64_t loopgrid_target_active_mask();

// The lanes in `mask` call these two convergently, and read only from lanes in `mask`.

[[clang::convergent]] uint32_t loopgrid_target_read_lane(uint32_t word, uint32_t lane,
                                                         uint64_t mask);
/// Partitions the wave into pairs of groups of `group` lanes, a constant power of two, and reads
/// `word` from any one lane of the pair's other group. `lane` is the caller's lane ID.
[[clang::convergent]] uint32_t loopgrid_target_read_neighbour(uint32_t word, uint32_t group,
                                                              uint32_t lane, uint64_t mask);

/// Called while the caller polls for the host's reply on a port of an `abi::ReportBuffer`.
void loopgrid_target_yield_to_host(void *reportBuffer, uint32_t port);

/// Called by a failed thread before it exits the kernel. The launch may abort immediately.
void loopgrid_target_abandon();
}
