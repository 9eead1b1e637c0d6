/* Where the calling thread is in the launch that runs its nest. For C and C++.
 *
 * Each query has one meaning on every device. `dim` is 0, 1 or 2, for x, y and z. On the CPU, and
 * outside a nest, they describe a grid of one block, which is a wave of one lane. */
#pragma once

#include <stdint.h>

/* Not `const`: that would let the compiler move a query out of its nest. */
#ifdef __clang__
#define LOOPGRID_DEVICE_CALL __attribute__((__nothrow__, __convergent__, __visibility__("default")))
#else
#define LOOPGRID_DEVICE_CALL __attribute__((__nothrow__, __visibility__("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The grid. */
LOOPGRID_DEVICE_CALL uint32_t loopgrid_block_id(uint32_t dim);
LOOPGRID_DEVICE_CALL uint32_t loopgrid_grid_size(uint32_t dim);   /* in blocks */
LOOPGRID_DEVICE_CALL uint64_t loopgrid_kernel_size(uint32_t dim); /* in threads */

/* The block. Its threads are ranked with x varying fastest. */
LOOPGRID_DEVICE_CALL uint32_t loopgrid_thread_id(uint32_t dim);
LOOPGRID_DEVICE_CALL uint32_t loopgrid_block_size(uint32_t dim);
LOOPGRID_DEVICE_CALL uint32_t loopgrid_thread_rank(void);
LOOPGRID_DEVICE_CALL uint32_t loopgrid_block_threads(void); /* over all dimensions */
LOOPGRID_DEVICE_CALL int loopgrid_is_main_thread(void);     /* rank 0 */
/* 0 in serial code between parallel loops, where one thread stands for the block. */
LOOPGRID_DEVICE_CALL int loopgrid_is_spmd(void);

/* The wave: threads of consecutive ranks. A block's last wave may be short. */
LOOPGRID_DEVICE_CALL uint32_t loopgrid_wave_size(void);
LOOPGRID_DEVICE_CALL uint32_t loopgrid_wave_count(void); /* in the block, rounded up */
LOOPGRID_DEVICE_CALL uint32_t loopgrid_wave_id(void);
LOOPGRID_DEVICE_CALL uint32_t loopgrid_lane_id(void);

/* The lanes that make this call together, as one bit for each. */
LOOPGRID_DEVICE_CALL uint64_t loopgrid_active_mask(void);
LOOPGRID_DEVICE_CALL uint64_t loopgrid_lanes_below(void); /* the active ones only */
LOOPGRID_DEVICE_CALL uint64_t loopgrid_lanes_above(void);
LOOPGRID_DEVICE_CALL int loopgrid_is_wave_leader(void); /* the lowest active lane */

#ifdef __cplusplus
}
#endif
