// The inputs and the result of geometry selection.
#pragma once

#include "abi/Launch.h"

namespace loopgrid {

using Dim3 = std::array<uint32_t, 3>;

/// The CPU is described as `computeUnits` threads and waves of one lane.
struct DeviceLimits {
  bool isCpu = false;
  uint32_t computeUnits = 1;
  uint32_t waveSize = 1;
  uint32_t maxBlockSize = 1;
  Dim3 maxBlock{1, 1, 1};
  Dim3 maxGrid{1, 1, 1};                ///< in blocks
  uint64_t maxGridThreads = UINT64_MAX; ///< in any one dimension; HSA counts work-items
  uint32_t maxSharedBytes = 0;          ///< for one block
  uint32_t threadsPerUnit = 1;          ///< resident threads per compute unit
  uint32_t blocksPerUnit = 1;
  uint32_t registersPerUnit = 0; ///< 32-bit, over all lanes
  uint32_t sharedBytesPerUnit = 0;
};

struct KernelResources {
  uint32_t maxBlockSize = UINT32_MAX;
  uint32_t registers = 0;   ///< for one thread
  uint32_t sharedBytes = 0; ///< static
};

/// Requested sizes and limits from clauses and the environment. Zero means unspecified.
struct GeometryRequest {
  uint64_t blockCount = 0, blockSize = 0;
  uint64_t maxBlockCount = 0, maxBlockSize = 0;
  uint64_t variant = 0; ///< force this usable variant, from 1, or the next that fits
  /// `blockCount` gives each iteration of the outer loop its own gang. That is not meant as a
  /// limit, so it does not restrict a grid that also distributes the inner loops.
  bool isGangPerIteration = false;
};

struct Geometry {
  const abi::Variant *variant = nullptr;
  Dim3 grid{1, 1, 1}, block{1, 1, 1};
  uint32_t sharedBytes = 0;        ///< dynamic
  uint64_t scratchBytes = 0;       ///< for `abi::ScratchSlot`
  uint64_t privateBytes = 0;       ///< for `abi::PrivateSlot`
  uint32_t usableVariantCount = 0; ///< how many variants were usable
  uint32_t phaseCount = 1;         ///< launches, with `abi::PhaseSlot` counting from 0
  bool isClamped = false;          ///< a request was clamped to a limit
  /// The kernel may write memory that the runtime did not allocate. Set only for AMD GPUs.
  bool mayWriteExternalMemory = false;
};

} // namespace loopgrid
