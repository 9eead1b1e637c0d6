// The hidden arguments that the HSA back end passes to amdgcn kernels.
#pragma once

#include <cstdint>

namespace loopgrid::abi {

/// The byte offset of a `uint32_t` in the reserved end of code object v5's hidden arguments. It is
/// non-zero if the launch may update fine-grained or remote memory, on which most atomic
/// instructions of some GPUs have no effect.
inline constexpr uint32_t fineGrainedFlagOffset = 248;

} // namespace loopgrid::abi
