// The simulator's interface for kernels compiled for `sim32` and `sim64`.
#pragma once

#include <array>
#include <cstdint>

namespace loopgrid::abi {

struct SimThread {
  std::array<uint32_t, 3> threadId, blockId, blockSize, gridSize;
  uint32_t waveSize;
  void *sharedMemory, *reductionMemory;
};

enum SimAccessFlag : uint32_t {
  Loads = 1,
  /// The address was loaded from memory, so it may be that of a constant or a local variable.
  Indirect = 2,
  MayConflict = 4,           ///< a non-atomic access to user data
  StoresValue = 8,           ///< it stores the low bytes of `value`
  CountsFinishedBlocks = 16, ///< it counts the blocks that have finished
};

/// The size of the shared memory that <loopgrid/reduce.h> uses: 64 bits for each of 32 waves.
inline constexpr uint32_t reductionBytes = 256;

} // namespace loopgrid::abi

#pragma GCC visibility push(default)
extern "C" {

/// The result is constant during one call of a kernel.
[[gnu::const]] const loopgrid::abi::SimThread *loopgrid_sim_thread() noexcept;

void loopgrid_sim_block_barrier() noexcept;
/// Waits for the lanes in `mask`, and returns the `word` that `lane` passed.
uint32_t loopgrid_sim_read_lane(uint32_t word, uint32_t lane, uint64_t mask) noexcept;
/// `site` numbers a kernel's calls of this function in program order.
uint64_t loopgrid_sim_active_mask(uint32_t site) noexcept;
/// Aborts the launch.
void loopgrid_sim_abandon() noexcept;

/// Precedes an access that must be to device memory. `location` is `FILE:LINE`.
void loopgrid_sim_check(const void *address, uint64_t bytes, const char *location, uint32_t flags,
                        uint64_t value = 0) noexcept;
}
#pragma GCC visibility pop
