// The primitives of the simulator. One copy of a kernel serves both wave sizes.
#include "device/Primitives.h"

#include "abi/Report.h"
#include "abi/Simulator.h"

acc_device_t loopgrid_target_device_type() {
  return loopgrid_target_wave_size() == 32 ? acc_device_sim32 : acc_device_sim64;
}

uint32_t loopgrid_target_wave_size() { return loopgrid_sim_thread()->waveSize; }
uint32_t loopgrid_target_thread_id(uint32_t dim) { return loopgrid_sim_thread()->threadId[dim]; }
uint32_t loopgrid_target_block_id(uint32_t dim) { return loopgrid_sim_thread()->blockId[dim]; }
uint32_t loopgrid_target_block_size(uint32_t dim) { return loopgrid_sim_thread()->blockSize[dim]; }
uint32_t loopgrid_target_grid_size(uint32_t dim) { return loopgrid_sim_thread()->gridSize[dim]; }

void *loopgrid_target_shared_memory() { return loopgrid_sim_thread()->sharedMemory; }
void *loopgrid_target_reduction_memory() { return loopgrid_sim_thread()->reductionMemory; }

void loopgrid_target_block_barrier() { loopgrid_sim_block_barrier(); }

void loopgrid_target_wave_barrier(uint64_t mask) {
  loopgrid_sim_read_lane(0, __builtin_ctzll(mask), mask);
}

void loopgrid_target_prepare_block_release() {}
void loopgrid_target_complete_block_acquire() {}

// The plugin replaces the 0 with the index of the call site.
uint64_t loopgrid_target_active_mask() { return loopgrid_sim_active_mask(0); }

uint32_t loopgrid_target_read_lane(uint32_t word, uint32_t lane, uint64_t mask) {
  return loopgrid_sim_read_lane(word, lane, mask);
}

uint32_t loopgrid_target_read_neighbour(uint32_t word, uint32_t group, uint32_t lane,
                                        uint64_t mask) {
  return loopgrid_sim_read_lane(word, lane ^ group, mask);
}

void loopgrid_target_abandon() { loopgrid_sim_abandon(); }

void loopgrid_target_yield_to_host(void *reportBuffer, uint32_t port) {
  loopgrid_sim_serve_port(static_cast<loopgrid::abi::ReportBuffer *>(reportBuffer), port);
}
