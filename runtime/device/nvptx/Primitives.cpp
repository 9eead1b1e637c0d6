// The primitives of NVIDIA's GPUs.
#include "device/Primitives.h"

// NOLINTBEGIN(*-avoid-c-arrays): there is no standard library here
extern __attribute__((address_space(3), aligned(16))) char loopgridSharedMemory[];

namespace {

[[clang::loader_uninitialized]] __attribute__((address_space(3))) uint64_t reductionMemory[32];
// NOLINTEND(*-avoid-c-arrays)

constexpr int lastLane = 31;

} // namespace

#define READ_REGISTER(name, dim)                                                                   \
  ((dim) == 0   ? __nvvm_read_ptx_sreg_##name##_x()                                                \
   : (dim) == 1 ? __nvvm_read_ptx_sreg_##name##_y()                                                \
                : __nvvm_read_ptx_sreg_##name##_z())

acc_device_t loopgrid_target_device_type() { return acc_device_nvidia; }

uint32_t loopgrid_target_wave_size() { return lastLane + 1; }
uint32_t loopgrid_target_thread_id(uint32_t dim) { return READ_REGISTER(tid, dim); }
uint32_t loopgrid_target_block_id(uint32_t dim) { return READ_REGISTER(ctaid, dim); }
uint32_t loopgrid_target_block_size(uint32_t dim) { return READ_REGISTER(ntid, dim); }
uint32_t loopgrid_target_grid_size(uint32_t dim) { return READ_REGISTER(nctaid, dim); }

void *loopgrid_target_shared_memory() { return (void *)loopgridSharedMemory; }
void *loopgrid_target_reduction_memory() { return (void *)reductionMemory; }

void loopgrid_target_block_barrier() { __syncthreads(); }
void loopgrid_target_wave_barrier(uint64_t mask) { __nvvm_bar_warp_sync(mask); }

// PTX's fences are cumulative over barriers.
void loopgrid_target_prepare_block_release() {}
void loopgrid_target_complete_block_acquire() {}

uint64_t loopgrid_target_active_mask() { return __nvvm_activemask(); }

uint32_t loopgrid_target_read_lane(uint32_t word, uint32_t lane, uint64_t mask) {
  return __nvvm_shfl_sync_idx_i32(mask, static_cast<int>(word), static_cast<int>(lane), lastLane);
}

uint32_t loopgrid_target_read_neighbour(uint32_t word, uint32_t group, uint32_t /*lane*/,
                                        uint64_t mask) {
  return __nvvm_shfl_sync_bfly_i32(mask, static_cast<int>(word), static_cast<int>(group), lastLane);
}

/// `1 / sqrtf(x)`, with both operations correctly rounded. The driver would emit a slow-path branch
/// for each, although a square root is never in the reciprocal's slow range.
extern "C" float loopgrid_nvptx_reciprocal_root(float x) {
  const bool isTiny = x < 0x1p-96F;
  const float scaled = isTiny ? x * 0x1p64F : x;
  const float estimate = __nvvm_rsqrt_approx_ftz_f(scaled);
  float root = scaled * estimate;
  root = __builtin_fmaf(__builtin_fmaf(-root, root, scaled), estimate * 0.5F, root);
  float result = __nvvm_rcp_approx_ftz_f(root);
  result = __builtin_fmaf(result, __builtin_fmaf(-root, result, 1), result);
  // For zero and infinity the estimate is exact, and the corrections are NaN.
  result = __builtin_isnan(result) ? estimate : result;
  return isTiny ? result * 0x1p32F : result;
}

// Barriers and shuffles do not wait for a thread that has ended.
void loopgrid_target_abandon() {}

// A load from host memory already suspends the warp for about a microsecond.
void loopgrid_target_yield_to_host(void * /*reportBuffer*/, uint32_t /*port*/) {}
