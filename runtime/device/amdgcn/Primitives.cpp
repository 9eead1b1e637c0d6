// The primitives of AMD's GPUs, for waves of 64 and, from gfx10, of 32.
#include "device/Primitives.h"

// NOLINTBEGIN(*-avoid-c-arrays): there is no standard library here
extern __attribute__((address_space(3), aligned(16))) char loopgridSharedMemory[];

namespace {

[[clang::loader_uninitialized]] __attribute__((address_space(3))) uint64_t reductionMemory[32];

/// The first fields of the hidden arguments of code object v5.
struct HiddenArguments {
  uint32_t blockCount[3];
  uint16_t groupSize[3];
};
// NOLINTEND(*-avoid-c-arrays)

auto *getHiddenArguments() {
  return (const __attribute__((address_space(4)))
          HiddenArguments *)__builtin_amdgcn_implicitarg_ptr();
}

enum DppControl : uint16_t {
  SwapLanes = 0xb1, ///< quad_perm:[1,0,3,2]
  SwapPairs = 0x4e, ///< quad_perm:[2,3,0,1]
  MirrorEight = 0x141,
  MirrorSixteen = 0x140,
};

template <DppControl control>
uint32_t moveDpp(uint32_t word) {
  return __builtin_amdgcn_update_dpp(0U, word, control, 0xf, 0xf, true);
}

[[gnu::target("gfx10-insts")]] uint32_t readOtherRow(uint32_t word) {
  return __builtin_amdgcn_permlanex16(word, word, 0, 0, false, false);
}

} // namespace

acc_device_t loopgrid_target_device_type() { return acc_device_radeon; }

uint32_t loopgrid_target_wave_size() { return __builtin_amdgcn_wavefrontsize(); }

uint32_t loopgrid_target_thread_id(uint32_t dim) {
  if (dim == 0)
    return __builtin_amdgcn_workitem_id_x();
  return dim == 1 ? __builtin_amdgcn_workitem_id_y() : __builtin_amdgcn_workitem_id_z();
}

uint32_t loopgrid_target_block_id(uint32_t dim) {
  if (dim == 0)
    return __builtin_amdgcn_workgroup_id_x();
  return dim == 1 ? __builtin_amdgcn_workgroup_id_y() : __builtin_amdgcn_workgroup_id_z();
}

// The runtime launches only whole workgroups.
uint32_t loopgrid_target_block_size(uint32_t dim) { return getHiddenArguments()->groupSize[dim]; }
uint32_t loopgrid_target_grid_size(uint32_t dim) { return getHiddenArguments()->blockCount[dim]; }

void *loopgrid_target_shared_memory() { return (void *)loopgridSharedMemory; }
void *loopgrid_target_reduction_memory() { return (void *)reductionMemory; }

void loopgrid_target_block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

void loopgrid_target_wave_barrier(uint64_t /*mask*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Before gfx10 a workgroup fence does not wait for stores to reach L2, and another wave's release
// waits only for its own.
void loopgrid_target_prepare_block_release() {
  if (loopgrid_target_wave_size() == 64)
    __builtin_amdgcn_s_waitcnt(0);
}

// A barrier does not wait for another wave's cache invalidation.
void loopgrid_target_complete_block_acquire() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"); }

uint64_t loopgrid_target_active_mask() { return __builtin_amdgcn_ballot_w64(true); }

uint32_t loopgrid_target_read_lane(uint32_t word, uint32_t lane, uint64_t /*mask*/) {
  return __builtin_amdgcn_ds_bpermute(static_cast<int>(lane * 4), static_cast<int>(word));
}

// DPP and permlane execute in the vector unit; swizzle and bpermute use the LDS crossbar.
uint32_t loopgrid_target_read_neighbour(uint32_t word, uint32_t group, uint32_t lane,
                                        uint64_t mask) {
  constexpr int swapSixteens = 0x401f;
  switch (group) {
  case 1:
    return moveDpp<SwapLanes>(word);
  case 2:
    return moveDpp<SwapPairs>(word);
  case 4:
    return moveDpp<MirrorEight>(word);
  case 8:
    return moveDpp<MirrorSixteen>(word);
  case 16:
    return loopgrid_target_wave_size() == 32
               ? readOtherRow(word)
               : __builtin_amdgcn_ds_swizzle(static_cast<int>(word), swapSixteens);
  default:
    return loopgrid_target_read_lane(word, lane ^ group, mask);
  }
}

// A barrier does not wait for a wave that has ended.
void loopgrid_target_abandon() {}

void loopgrid_target_yield_to_host(void * /*reportBuffer*/, uint32_t /*port*/) {
  __builtin_amdgcn_s_sleep(8);
}
