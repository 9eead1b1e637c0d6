// Points-to analysis for the pointers in a constant or private array, as in `names[i % 3][2]`.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

/// Ordered from most to least precise.
enum class PointeeKind : uint8_t {
  Constants,  ///< constant globals, which are embedded in the kernels
  NestArrays, ///< a kernel has their device addresses, but the specific array is unknown
  Unknown,
};

/// Returns `Unknown` unless the root array of `indirect` is constant or private.
PointeeKind classifyPointees(const Array &indirect, const Nest &nest);

} // namespace loopgrid
