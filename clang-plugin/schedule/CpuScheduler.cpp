// Selects a nest's CPU variants. The host's optimizer then vectorizes their loops.
#include "schedule/AccessPatterns.h"
#include "schedule/BaseSchedule.h"
#include "schedule/TeamLoops.h"
#include "schedule/Tiling.h"
#include "schedule/Tuning.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Returns the number of iterations whose widest access in `loop` fills `cpuVectorBytes`.
unsigned getVectorWidth(const Nest &nest, const Loop &loop) {
  uint64_t maxElementBytes = 4;
  for (const Access &access : nest.accesses)
    if (const auto *bytes = dyn_cast_or_null<ConstantInt>(access.byteCount);
        bytes && loop.contains(access.loop))
      maxElementBytes = std::max(maxElementBytes, bytes->getZExtValue());
  return bit_floor(std::max<unsigned>(1, tuning::cpuVectorBytes / maxElementBytes));
}

/// Returns true if the inner loops should run for several iterations of `laneLoop` at once, because
/// its accesses are at least as contiguous as theirs.
bool prefersOuterLoopVectorization(const Nest &nest, const Schedule &schedule,
                                   const Loop &laneLoop) {
  const Loop &body = *schedule.band.back();
  if (body.children.empty() || !canInterleave(nest) ||
      estimateCost(body) > tuning::maxOuterVectorizedCost)
    return false;
  return any_of(body.children, [](const Loop *loop) { return !isShortLoop(*loop); }) &&
         all_of(nest.loops, [&](const Loop &loop) {
           return is_contained(schedule.band, &loop) ||
                  (loop.inductionVariable && !nest.isLoopVariant(loop.tripCount, laneLoop) &&
                   (!loop.children.empty() || !loop.isParallel ||
                    scoreCoalescing(nest, laneLoop, loop) >= scoreCoalescing(nest, loop, loop)));
         });
}

} // namespace

std::vector<Schedule> selectCpuSchedules(const Nest &nest, bool conservative) {
  Schedule schedule = createBaseSchedule(nest, conservative);
  auto &cpu = schedule.mapping.emplace<CpuMapping>();
  if (needsContiguousRanges(nest)) {
    schedule.band.truncate(1);
    schedule.axes = createAxes(schedule.band, 1);
    return {schedule};
  }
  SmallVector<const Loop *, 4> loops = sortByCoalescing(nest, schedule.band);
  const auto tiling = conservative ? std::nullopt : findTiling(nest, schedule);
  if (tiling) {
    std::swap(loops[0], *find(loops, tiling->x));
    std::swap(loops[1], *find(loops, tiling->y));
  }
  schedule.axes = createAxes(loops, 3);
  cpu.isCyclic = !hasInvariantTripCounts(nest);
  if (conservative)
    return {schedule};

  const unsigned width = getVectorWidth(nest, *schedule.band.back());
  if (tiling && tiling->tiledLoop) {
    // The operand indexed by x stays in the cache across the iterations of y.
    schedule.axes[0].coarsening = {width, width};
    schedule.axes[1].coarsening = {4, 4};
    cpu.cacheTileSize = {width, 128};
  } else if (tiling) {
    cpu.cacheTileSize = {32, 32};
  } else if (prefersOuterLoopVectorization(nest, schedule, *loops.front())) {
    schedule.axes[0].coarsening = {width, width};
  }

  std::vector<Schedule> variants;
  Schedule split = schedule;
  auto &teams = std::get<CpuMapping>(split.mapping);
  teams.loops = selectColumnTeamLoops(nest, schedule);
  teams.isSplit = true;
  if (loops.size() == 1 && canSplitLoop(nest, split))
    variants.push_back(split);
  if (Schedule privatized = schedule; privatizeArrayReduction(nest, privatized)) {
    // The range check of each index prevents the optimizer from unrolling a short body.
    if (const Loop &body = *schedule.band.back();
        body.children.empty() && estimateCost(body) < 16 && !hasPrivateArrays(nest))
      privatized.axes[0].coarsening = {4, 4};
    variants.push_back(privatized);
  }
  variants.push_back(schedule);
  return variants;
}

} // namespace loopgrid
