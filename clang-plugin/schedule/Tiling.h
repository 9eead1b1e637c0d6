// Selects the loads that a block stages in shared memory.
#pragma once

#include "schedule/Schedule.h"

namespace loopgrid {

/// Finds operands that an inner loop reuses along two different band loops, or else loads that are
/// contiguous along a different loop than the stores.
std::optional<TileMapping> findTiling(const Nest &nest, const Schedule &schedule);

/// Finds operand reuse in a triangular domain: the band's last loop, and a child whose trip count
/// changes by one per iteration.
std::optional<TileMapping> findTriangularTiling(const Nest &nest, const Schedule &schedule);

} // namespace loopgrid
