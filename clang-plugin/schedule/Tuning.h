// The thresholds of schedule selection. A cost is an instruction count, as from `estimateCost`.
#pragma once

namespace loopgrid::tuning {

inline constexpr unsigned divisionCost = 8, libraryCallCost = 25, cpuAtomicCost = 60;
/// The maximum cost of the interleaved iterations of one step, and of a fully unrolled loop.
inline constexpr unsigned maxStepCost = 400, maxUnrolledCost = 256;
inline constexpr unsigned maxOuterVectorizedCost = 100; ///< of the band's body, on a CPU
inline constexpr unsigned minWorksharedTripCount = 16;
inline constexpr unsigned maxSharedTiles = 4;
inline constexpr unsigned bytesInFlight = 32;  ///< for each GPU thread and streamed array
inline constexpr unsigned cpuVectorBytes = 64; ///< two 32-byte vectors
/// Larger private arrays are spilled: a GPU reserves a stack for every thread that can be resident.
inline constexpr unsigned maxStackBytes = 4096;

} // namespace loopgrid::tuning
