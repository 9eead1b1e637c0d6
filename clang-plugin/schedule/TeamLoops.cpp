#include "schedule/TeamLoops.h"

#include "schedule/AccessPatterns.h"
#include "schedule/Band.h"

using namespace llvm;

namespace loopgrid {
namespace {

bool hasOrdinal(const Loop &loop) {
  return any_of(loop.reductions, std::mem_fn(&Reduction::hasOrdinal));
}

/// A register tile holds only the key of each reduction.
bool canSplitTiledLoop(const Loop &loop) {
  return all_of(loop.reductions, [](const Reduction &reduction) {
    return !reduction.hasOrdinal() && reduction.ordering == Reduction::Ordering::None;
  });
}

/// An ordinal that is carried through nested loops would need the indices of all of them.
bool canWorkshare(const Nest &nest, const Loop &loop) {
  return loop.isParallel && !isShortLoop(loop) &&
         (!hasOrdinal(loop) || none_of(nest.loops, [&](const Loop &other) {
           return &other != &loop && hasOrdinal(other) &&
                  (other.contains(&loop) || loop.contains(&other));
         }));
}

bool isUnconditional(const Nest &nest, const Schedule &schedule, const Loop &loop) {
  return is_contained(getUnconditionalBlocks(nest, schedule.band), loop.ir->getHeader());
}

/// Appends the best-coalescing loops at or below `loop` to `selected`, and returns their score.
int collectRowLoops(const Nest &nest, const Loop &loop, SmallVectorImpl<const Loop *> &selected) {
  const size_t previousCount = selected.size();
  int innerScore = 0;
  for (const Loop *child : loop.children)
    innerScore += collectRowLoops(nest, *child, selected);
  if (!canWorkshare(nest, loop) || (dependsOnThreadMapping(nest) &&
                                    loop.annotation.mode != marker::ParallelismMode::Independent))
    return innerScore;
  const int score = scoreCoalescing(nest, loop, loop);
  if (selected.size() > previousCount && innerScore > score)
    return innerScore;
  selected.truncate(previousCount);
  selected.push_back(&loop);
  return score;
}

} // namespace

SmallVector<const Loop *, 2> selectRowTeamLoops(const Nest &nest, const Schedule &schedule,
                                                const Loop &laneLoop) {
  SmallVector<const Loop *, 2> selected;
  int scoreGain = 0;
  for (const Loop *child : schedule.band.back()->children)
    scoreGain += collectRowLoops(nest, *child, selected);
  for (const Loop *loop : selected)
    scoreGain -= scoreCoalescing(nest, laneLoop, *loop, Broadcasts::Count);
  // If the scores tie, an `independent` clause decides.
  const bool isAssertedParallel = any_of(selected, [](const Loop *loop) {
    return loop->annotation.mode == marker::ParallelismMode::Independent;
  });
  if (scoreGain < (isAssertedParallel ? 0 : 1) && !dependsOnThreadMapping(nest))
    selected.clear();
  return selected;
}

SmallVector<const Loop *, 2> selectColumnTeamLoops(const Nest &nest, const Schedule &schedule) {
  SmallVector<const Loop *, 2> selected;
  for (const Loop *child : schedule.band.back()->children)
    if (canWorkshare(nest, *child) && isUnconditional(nest, schedule, *child))
      selected.push_back(child);
  if (selected.empty() || !nest.sideEffects.empty() || dependsOnThreadMapping(nest) ||
      !schedule.spilledArrays.empty() || !findTeamPrivateArrays(nest, selected).empty())
    return {};
  // Serial code before the last team loop has no barriers, so no access may depend on its stores.
  auto isInTeamLoop = [&](const Access &access) {
    return any_of(selected, [&](const Loop *loop) { return loop->contains(access.loop); });
  };
  for (const Access &access : nest.accesses)
    if (access.writes && !isInTeamLoop(access) && access.array->kind != Array::Kind::Private &&
        !nest.dominators.dominates(selected.back()->getExitBlock(),
                                   access.instruction->getParent()) &&
        (!isa<StoreInst>(access.instruction) || any_of(nest.accesses, [&](const Access &other) {
          const unsigned group = nest.inPlaceGroups.lookup(access.array->base);
          const bool mayAlias =
              other.array == access.array ||
              (group != 0 && nest.inPlaceGroups.lookup(other.array->base) == group);
          return mayAlias && (other.reads || isInTeamLoop(other));
        })))
      return {};
  return selected;
}

const Loop &getCombiningLoop(const Schedule &schedule, const Loop &teamLoop) {
  const Loop *loop = &teamLoop;
  for (const Loop *outer = loop->parent;
       outer != schedule.band.back() && outer->isParallel && !outer->reductions.empty() &&
       !isShortLoop(*outer) && !hasSideEffects(*outer) && haveSameReductions(*outer, *loop);
       outer = outer->parent)
    loop = outer;
  return *loop;
}

bool canSplitLoop(const Nest &nest, const Schedule &schedule) {
  const Loop *tiledLoop = schedule.getTiledLoop();
  const ArrayRef<const Loop *> teamLoops = schedule.getTeams().loops;
  if (tiledLoop ? !canSplitTiledLoop(*tiledLoop) : teamLoops.size() != 1)
    return false;
  const Loop &loop = tiledLoop ? *tiledLoop : getCombiningLoop(schedule, *teamLoops.front());
  return loop.isParallel && isUnconditional(nest, schedule, loop) &&
         nest.root->reductions.empty() && !loop.reductions.empty() && !hasSideEffects(loop) &&
         nest.isInvariant(loop.tripCount) && !hasSideEffectsBefore(nest, loop.ir->getHeader()) &&
         schedule.spilledArrays.empty() && !dependsOnThreadMapping(nest);
}

SmallVector<const Loop *, 0> findPhaseLoops(const Nest &nest, const Schedule &schedule) {
  const Loop &body = *schedule.band.back();
  SmallVector<const Loop *, 0> phases;
  for (const BasicBlock *block : getUnconditionalBlocks(nest, schedule.band))
    if (const Loop *loop = nest.getLoopFor(block); loop->parent == &body)
      phases.push_back(loop);
  auto canBePhase = [&](const Loop *loop) {
    const bool isLast = loop == phases.back();
    return canWorkshare(nest, *loop) && nest.isInvariant(loop->tripCount) &&
           (isLast || (!hasSideEffects(*loop) && !loop->reductions.empty())) &&
           any_of(schedule.getTeams().loops, [&](const Loop *teamLoop) {
             return &getCombiningLoop(schedule, *teamLoop) == loop ||
                    (isLast && loop->reductions.empty() && loop->contains(teamLoop));
           });
  };
  auto canReexecute = [&](const Access &access) {
    if (access.array->kind == Array::Kind::Private)
      return false;
    if (access.loop != &body && body.contains(access.loop))
      return true;
    return !nest.inPlaceGroups.contains(access.array->base) &&
           (!access.array->isWritten ||
            (isa<StoreInst>(access.instruction) && none_of(nest.accesses, [&](const Access &other) {
               return &other != &access && other.array == access.array;
             })));
  };
  if (phases.size() < 2 || phases.size() != body.children.size() ||
      !nest.root->reductions.empty() || !nest.sideEffects.empty() || dependsOnThreadMapping(nest) ||
      findArrayReduction(nest) || !hasKnownFootprints(nest) || !all_of(phases, canBePhase) ||
      !all_of(nest.accesses, canReexecute))
    phases.clear();
  return phases;
}

const Loop *findUnrollAndJamLoop(const Nest &nest, const Schedule &schedule) {
  const Loop &inner = *schedule.getTeams().loops.front(), &outer = *inner.parent;
  const bool hasReuse = any_of(nest.accesses, [&](const Access &access) {
    return classifyStride(nest, access, inner) != Stride::None &&
           classifyStride(nest, access, outer) == Stride::None;
  });
  return hasReuse && &outer != schedule.band.back() && outer.children.size() == 1 &&
                 canWorkshare(nest, outer) && !hasSideEffects(outer) &&
                 nest.isInvariant(inner.tripCount) && &getCombiningLoop(schedule, inner) == &inner
             ? &outer
             : nullptr;
}

bool rereadsRows(const Nest &nest, const Schedule &schedule) {
  const Loop &first = *schedule.getTeams().loops.front();
  auto isReload = [&](const Access &access, const Access &earlier) {
    return earlier.loop == &first && access.loop != &first && earlier.array == access.array &&
           is_contained(schedule.getTeams().loops, access.loop) && !access.array->isWritten &&
           classifyStride(nest, earlier, first) == Stride::Unit;
  };
  return nest.isInvariant(first.tripCount) && nest.sideEffects.empty() &&
         schedule.spilledArrays.empty() &&
         all_of(schedule.getTeams().loops,
                [&](const Loop *loop) {
                  return nest.haveEqualTripCounts(*loop, first) && loop->children.empty();
                }) &&
         any_of(nest.accesses, [&](const Access &access) {
           return any_of(nest.accesses,
                         [&](const Access &earlier) { return isReload(access, earlier); });
         });
}

bool hasDataDependentTripCount(const Nest &nest, const Schedule &schedule) {
  const Loop &loop = *schedule.getTeams().loops.front();
  return isUnconditional(nest, schedule, loop) &&
         !hasSideEffectsBefore(nest, loop.ir->getHeader()) && schedule.spilledArrays.empty() &&
         !dependsOnThreadMapping(nest) &&
         !nest.isAnalyzable(nest.indexExprs.getExpr(loop.distance).value);
}

SmallVector<const Array *, 1> findTeamPrivateArrays(const Nest &nest,
                                                    ArrayRef<const Loop *> teamLoops) {
  SmallVector<const Array *, 1> arrays;
  for (const Access &access : nest.accesses)
    if (access.writes && access.array->kind == Array::Kind::Private &&
        !is_contained(arrays, access.array) && any_of(teamLoops, [&](const Loop *loop) {
          return loop->contains(access.loop) && !loop->contains(access.array->scope);
        }))
      arrays.push_back(access.array);
  return arrays;
}

} // namespace loopgrid
