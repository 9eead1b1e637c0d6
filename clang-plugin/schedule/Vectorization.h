// Assigns consecutive iterations to a thread, so that their accesses merge into 16-byte vectors.
#pragma once

#include "schedule/Schedule.h"

namespace loopgrid {

/// Returns `schedule` with vectors of at most `maxWidth` iterations along the loop on the lanes, if
/// any accesses can be merged.
std::optional<Schedule> vectorizeAccesses(const Nest &nest, Schedule schedule, unsigned maxWidth);

/// Vectorizes the accesses after the tiled loop, at the vector width that `schedule` already has.
std::optional<Schedule> vectorizeTileEpilogue(const Nest &nest, Schedule schedule);

} // namespace loopgrid
