// <loopgrid/mapping.h> and <loopgrid/reduce.h> on the CPU: one block, which is a wave of one lane.
#include <loopgrid/reduce.h>

LOOPGRID_DEVICE_CALL uint32_t loopgrid_block_id(uint32_t /*dim*/) { return 0; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_grid_size(uint32_t /*dim*/) { return 1; }
LOOPGRID_DEVICE_CALL uint64_t loopgrid_kernel_size(uint32_t /*dim*/) { return 1; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_thread_id(uint32_t /*dim*/) { return 0; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_block_size(uint32_t /*dim*/) { return 1; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_thread_rank() { return 0; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_block_threads() { return 1; }
LOOPGRID_DEVICE_CALL int loopgrid_is_main_thread() { return 1; }
LOOPGRID_DEVICE_CALL int loopgrid_is_spmd() { return 1; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_wave_size() { return 1; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_wave_count() { return 1; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_wave_id() { return 0; }
LOOPGRID_DEVICE_CALL uint32_t loopgrid_lane_id() { return 0; }
LOOPGRID_DEVICE_CALL uint64_t loopgrid_active_mask() { return 1; }
LOOPGRID_DEVICE_CALL uint64_t loopgrid_lanes_below() { return 0; }
LOOPGRID_DEVICE_CALL uint64_t loopgrid_lanes_above() { return 0; }
LOOPGRID_DEVICE_CALL int loopgrid_is_wave_leader() { return 1; }

#define DEFINE_REDUCTIONS(T, suffix)                                                               \
  LOOPGRID_DEVICE_CALL T loopgrid_reduce_wave_##suffix(T value, loopgrid_op, uint32_t) {           \
    return value;                                                                                  \
  }                                                                                                \
  LOOPGRID_DEVICE_CALL T loopgrid_reduce_active_##suffix(T value, loopgrid_op) { return value; }   \
  LOOPGRID_DEVICE_CALL T loopgrid_reduce_block_##suffix(T value, loopgrid_op) { return value; }
LOOPGRID_FOR_EACH_TYPE(DEFINE_REDUCTIONS)
