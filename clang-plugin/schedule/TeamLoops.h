// Selects the inner loops that are workshared among the threads of a team.
#pragma once

#include "schedule/Schedule.h"

namespace loopgrid {

/// Returns the parallel inner loops that coalesce better than `laneLoop`, the band's best loop, or
/// the asserted-parallel ones if the body depends on the thread mapping. None contains another.
llvm::SmallVector<const Loop *, 2> selectRowTeamLoops(const Nest &nest, const Schedule &schedule,
                                                      const Loop &laneLoop);

/// Returns the unconditional parallel inner loops that can be workshared along y while the threads
/// along x run other iterations of the band.
llvm::SmallVector<const Loop *, 2> selectColumnTeamLoops(const Nest &nest,
                                                         const Schedule &schedule);

/// Returns the loop at whose exit the team combines its partial results: the outermost one that
/// only forwards the reductions of `teamLoop`. It may be `teamLoop` itself.
const Loop &getCombiningLoop(const Schedule &schedule, const Loop &teamLoop);

/// Returns true if the combining loop or the tiled loop can be split into independent parts. The
/// last part to finish completes the iteration, so the root loop must have no reduction.
bool canSplitLoop(const Nest &nest, const Schedule &schedule);

/// Returns the body's loops if there are several and each can be split in a launch of its own: only
/// the last has side effects, and every part can re-execute the code between them.
llvm::SmallVector<const Loop *, 0> findPhaseLoops(const Nest &nest, const Schedule &schedule);

/// Returns the parent of the first team loop, if unroll-and-jam is legal and reuses loads.
const Loop *findUnrollAndJamLoop(const Nest &nest, const Schedule &schedule);

/// Returns true if the team loops have equal trip counts and one reloads an array of the first.
bool rereadsRows(const Nest &nest, const Schedule &schedule);

/// Returns true if the first team loop's trip count depends on data and precedes all side effects.
bool hasDataDependentTripCount(const Nest &nest, const Schedule &schedule);

/// Returns the private arrays that are written in `teamLoops` and declared outside them.
llvm::SmallVector<const Array *, 1> findTeamPrivateArrays(const Nest &nest,
                                                          llvm::ArrayRef<const Loop *> teamLoops);

} // namespace loopgrid
