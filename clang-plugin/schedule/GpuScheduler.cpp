// Selects a nest's GPU variants. Device-dependent parameters are chosen at launch.
#include "abi/Tuning.h"
#include "schedule/AccessPatterns.h"
#include "schedule/Band.h"
#include "schedule/BaseSchedule.h"
#include "schedule/TeamLoops.h"
#include "schedule/Tiling.h"
#include "schedule/Tuning.h"
#include "schedule/Vectorization.h"
#include "support/TargetInfo.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace loopgrid {
namespace {

using tuning::maxStepCost;
constexpr unsigned maxBlockSize = GpuTargetInfo::maxBlockSize;

class GpuScheduler {
public:
  GpuScheduler(const Nest &nest, bool conservative)
      : nest(nest), conservative(conservative),
        baseSchedule(createBaseSchedule(nest, conservative)),
        loops(sortByCoalescing(nest, baseSchedule.band)) {
    baseSchedule.maxBlockSize = dependsOnThreadMapping(nest) ? maxBlockSize : abi::defaultBlockSize;
  }

  std::vector<Schedule> selectVariants() {
    if (needsContiguousRanges(nest)) {
      baseSchedule.mapping = ContiguousRangeMapping();
      baseSchedule.axes = {Axis{{baseSchedule.band.begin(), baseSchedule.band.end()}, 0, 0, {}}};
      return {baseSchedule};
    }
    const Annotation &annotation = nest.root->annotation;
    if (annotation.blockCount > 0 &&
        annotation.blockCount + annotation.threadCount <= baseSchedule.band.size())
      return {createExplicitSchedule(annotation.blockCount, annotation.threadCount)};
    if (!conservative)
      addTileVariants();
    const auto rowLoops = selectRowTeamLoops(nest, baseSchedule, *loops.front());
    const auto columnLoops =
        conservative ? decltype(rowLoops)() : selectColumnTeamLoops(nest, baseSchedule);
    if (!columnLoops.empty() && loops.size() == 1 &&
        (hasOnlyBroadcastLoads(columnLoops) || (rowLoops.empty() && !hasReuseAcrossLanes()))) {
      variants.push_back(createColumnTeamSchedule(columnLoops));
    } else if (const std::optional<Schedule> teams = createRowTeamSchedule(rowLoops)) {
      addRowTeamVariants(*teams);
      if (!conservative && !dependsOnThreadMapping(nest) && teams->spilledArrays.empty() &&
          hasInvariantTripCounts(nest))
        variants.push_back(createFlatSchedule()); // for rows too short for a team
    } else {
      addVariants(createFlatSchedule());
      if (!columnLoops.empty())
        variants.push_back(createColumnTeamSchedule(columnLoops));
    }
    return std::move(variants);
  }

private:
  /// Returns how many iterations of `loop` a thread should interleave, at most `requested`.
  unsigned getCoarseningFactor(const Loop &loop, unsigned requested) const {
    if (conservative || !canInterleave(nest))
      return 1;
    if (const auto *tripCount = dyn_cast<ConstantInt>(loop.tripCount))
      requested = std::min<uint64_t>(requested, tripCount->getZExtValue());
    return bit_floor(std::max(1U, std::min(requested, maxStepCost / (estimateCost(loop) + 1))));
  }

  /// Returns the coarsening factor at which a thread has `bytesInFlight` of each array.
  unsigned getStreamingFactor(const Loop &loop) const {
    uint64_t maxElementBytes = 2;
    for (const Access &access : nest.accesses)
      if (loop.contains(access.loop) && isa_and_present<ConstantInt>(access.byteCount) &&
          classifyStride(nest, access, loop) != Stride::None)
        maxElementBytes =
            std::max({maxElementBytes, getAccessSize(access),
                      classifyStride(nest, access, loop) == Stride::Short
                          ? AbsoluteValue(getConstantTerm(
                                access.offset->value.getCoefficient(loop.inductionVariable)))
                          : 0});
    return getCoarseningFactor(loop, tuning::bytesInFlight / maxElementBytes);
  }

  Schedule createExplicitSchedule(unsigned blockLoopCount, unsigned threadLoopCount) const {
    Schedule schedule = baseSchedule;
    schedule.mapping = ExplicitMapping();
    schedule.maxBlockSize = maxBlockSize;
    schedule.band.truncate(blockLoopCount + threadLoopCount);
    for (auto [index, loop] : enumerate(reverse(schedule.band))) {
      const int dimension =
          static_cast<int>(index < threadLoopCount ? index : index - threadLoopCount);
      schedule.axes.push_back(index < threadLoopCount ? Axis{{loop}, noDimension, dimension, {}}
                                                      : Axis{{loop}, dimension, noDimension, {}});
    }
    return schedule;
  }

  Schedule createFlatSchedule() const {
    Schedule schedule = baseSchedule;
    SmallVector<const Loop *, 4> order = loops;
    auto *transposedLoop = find_if(drop_begin(order), [&](const Loop *loop) {
      return hasTransposedAccesses(nest, *loop, *order.front());
    });
    const bool isTransposed = transposedLoop != order.end() && !dependsOnThreadMapping(nest);
    if (isTransposed)
      std::swap(order[1], *transposedLoop);
    schedule.mapping = FlatMapping{isTransposed};
    schedule.axes = createAxes(order, 3);
    const Loop &body = *baseSchedule.band.back();
    // Adjacent iterations along y or z can reuse loads in registers. Along x the cache serves them.
    Axis *reuseAxis = nullptr, *outerAxis = nullptr;
    unsigned maxReuse = 1;
    for (Axis &axis : drop_begin(schedule.axes)) {
      if (axis.loops.size() > 1 || isShortLoop(*axis.loops.front()))
        continue;
      outerAxis = outerAxis ? outerAxis : &axis;
      if (const unsigned reuse = countReusedLoads(nest, *axis.loops.front()); reuse >= maxReuse) {
        reuseAxis = &axis;
        maxReuse = reuse;
      }
    }
    if (reuseAxis && hasInvariantTripCounts(nest)) {
      const unsigned factor = getCoarseningFactor(*reuseAxis->loops.front(), 4);
      reuseAxis->coarsening = {factor, factor};
    } else if (all_of(body.children, [](const Loop *loop) { return isFullyUnrolled(*loop); })) {
      // Coarsening along x would leave a wave's accesses sparse if the rows are short.
      if (outerAxis)
        outerAxis->coarsening.factor = std::min(4U, getStreamingFactor(*loops.front()));
      else if (!isShortLoop(*loops.front()))
        schedule.axes.front().coarsening.factor = getStreamingFactor(*loops.front());
      if (loops.size() == 1 && estimateCost(body) < maxStepCost / 16)
        schedule.maxBlockSize = maxBlockSize;
    } else if (hasReuseAcrossLanes()) {
      schedule.axes.front().coarsening.factor = getCoarseningFactor(*loops.front(), 4);
    }
    return schedule;
  }

  /// Returns true if the band is one loop whose iterations reuse the loads of its inner loops.
  bool hasReuseAcrossLanes() const {
    return loops.size() == 1 && hasInvariantTripCounts(nest) &&
           countReusedLoads(nest, *loops.front()) > 0;
  }

  /// Splits `teams`, the mapping of `schedule`, over several blocks along z if that is legal.
  void splitTeams(Schedule &schedule, TeamMapping &teams) const {
    teams.phaseLoops = findPhaseLoops(nest, schedule);
    if (!teams.phaseLoops.empty())
      schedule.preconditions |= abi::RuntimeChecksHold;
    teams.isSplit = !teams.phaseLoops.empty() || canSplitLoop(nest, schedule);
  }

  template <class Mapping>
  Mapping &initializeTeams(Schedule &schedule, ArrayRef<const Loop *> teamLoops) const {
    schedule.axes = createAxes(loops, 2);
    if (schedule.axes.size() > 1)
      schedule.axes.back().blockDimension = noDimension;
    auto &teams = schedule.mapping.emplace<Mapping>();
    teams.loops.assign(teamLoops);
    return teams;
  }

  std::optional<Schedule> createRowTeamSchedule(ArrayRef<const Loop *> teamLoops) const {
    const auto teamArrays = findTeamPrivateArrays(nest, teamLoops);
    if (teamLoops.empty() || any_of(baseSchedule.spilledArrays, [&](const Array *array) {
          return !is_contained(teamArrays, array);
        }))
      return std::nullopt;
    Schedule schedule = baseSchedule;
    auto &teams = initializeTeams<RowTeamMapping>(schedule, teamLoops);
    schedule.axes.front().blockDimension = 1;
    schedule.spilledArrays = teamArrays;
    teams.coarsening.factor = UINT_MAX;
    for (const Loop *loop : teamLoops)
      teams.coarsening.factor =
          std::min(teams.coarsening.factor, loop->children.empty() ? getStreamingFactor(*loop) : 1);
    if (!conservative)
      splitTeams(schedule, teams);
    if (const Loop *outer = findUnrollAndJamLoop(nest, schedule);
        outer && !findArrayReduction(nest) && getCoarseningFactor(*outer, 16) == 16) {
      teams.unrollAndJamLoop = outer;
      teams.coarsening.factor = std::min(teams.coarsening.factor, 2U);
    }
    return schedule;
  }

  /// Returns true if `teamLoops` are reductions whose loads are invariant in the band's loop.
  bool hasOnlyBroadcastLoads(ArrayRef<const Loop *> teamLoops) const {
    return all_of(teamLoops, [&](const Loop *loop) {
      return isSpeculatable(nest, *loop, loops.front(), {}) && !loop->reductions.empty();
    });
  }

  Schedule createColumnTeamSchedule(ArrayRef<const Loop *> teamLoops) const {
    Schedule schedule = baseSchedule;
    auto &teams = initializeTeams<ColumnTeamMapping>(schedule, teamLoops);
    if (hasSideEffectsBefore(nest, teamLoops.back()->ir->getHeader()))
      schedule.preconditions |= abi::RuntimeChecksHold;
    if (hasOnlyBroadcastLoads(teamLoops)) {
      schedule.axes.front().coarsening.factor = getCoarseningFactor(*loops.front(), 4);
      teams.coarsening = {2, 2}; // adjacent iterations share address arithmetic
    } else if (all_of(teamLoops, [](const Loop *loop) { return loop->children.empty(); })) {
      // Iterations that contain branches cannot be interleaved.
      const bool hasBranches = any_of(teamLoops, [](const Loop *loop) {
        return any_of(drop_begin(loop->ir->blocks()),
                      [](const BasicBlock *block) { return !block->getSingleSuccessor(); });
      });
      teams.coarsening.factor = getCoarseningFactor(*baseSchedule.band.back(), hasBranches ? 2 : 8);
    }
    splitTeams(schedule, teams);
    if (!teams.isSplit && estimateCost(*baseSchedule.band.back()) < maxStepCost / 4)
      schedule.maxBlockSize = maxBlockSize; // a team is limited to one block
    return schedule;
  }

  void addVariants(const Schedule &schedule) {
    Schedule privatized = schedule;
    if (!conservative && !dependsOnThreadMapping(nest))
      privatizeArrayReduction(nest, privatized);
    const auto &teamLoops = schedule.getTeams().loops;
    const Loop &laneLoop = *(teamLoops.empty() ? schedule.axes.front().loops : teamLoops).front();
    if (const auto vectorized = vectorizeAccesses(
            nest, privatized, getCoarseningFactor(laneLoop, GpuTargetInfo::vectorBytes)))
      variants.push_back(*vectorized);
    if (privatized.reductionArray)
      variants.push_back(privatized);
    variants.push_back(schedule);
  }

  void addRowTeamVariants(Schedule schedule) {
    auto &teams = std::get<RowTeamMapping>(schedule.mapping);
    if (teams.coarsening.factor > 1 && rereadsRows(nest, schedule) && hasKnownFootprints(nest) &&
        !findArrayReduction(nest)) {
      Schedule singleStep = schedule;
      auto &singleStepTeams = std::get<RowTeamMapping>(singleStep.mapping);
      singleStepTeams.isSingleStep = true;
      singleStepTeams.isSplit = false;
      singleStepTeams.phaseLoops.clear();
      singleStep.preconditions |= abi::RuntimeChecksHold; // no store may alias the reloaded row
      singleStepTeams.coarsening.factor = std::min(16U, 4 * teams.coarsening.factor);
      singleStep.maxBlockSize = 2 * abi::defaultBlockSize;
      addVariants(singleStep);
    }
    // Data-dependent rows get a fixed block of small teams, unless the user requests a block size.
    if (!conservative && hasDataDependentTripCount(nest, schedule)) {
      Schedule loadBalanced = schedule;
      std::get<RowTeamMapping>(loadBalanced.mapping).isLoadBalanced = true;
      loadBalanced.requiredBlock = {8, 32};
      if (estimateCost(*baseSchedule.band.back()) < maxStepCost / 8)
        loadBalanced.minResidentBlocks = 6; // latency-bound, so raise occupancy
      addVariants(loadBalanced);
      teams.coarsening = {};
    }
    addVariants(schedule);
  }

  Schedule createTileSchedule(const TileMapping &tiling, std::array<unsigned, 2> blockSize,
                              Coarsening x, Coarsening y) const {
    Schedule schedule = baseSchedule;
    schedule.mapping = tiling;
    if (tiling.triangle) {
      schedule.band.push_back(tiling.triangle->inner);
      schedule.preconditions |= abi::RuntimeChecksHold; // loads between its loops are sunk
    }
    SmallVector<const Loop *, 4> order = {tiling.x, tiling.y};
    copy_if(loops, std::back_inserter(order),
            [&](const Loop *loop) { return loop != tiling.x && loop != tiling.y; });
    schedule.axes = createAxes(order, 3);
    schedule.axes[0].coarsening = x;
    schedule.axes[1].coarsening = y;
    if (schedule.axes.size() == 3)
      schedule.axes[2].blockDimension = noDimension;
    schedule.requiredBlock = blockSize;
    return schedule;
  }

  void addTileVariants() {
    std::optional<TileMapping> tiling = findTiling(nest, baseSchedule);
    if (!tiling)
      tiling = findTriangularTiling(nest, baseSchedule);
    if (!tiling)
      return;
    unsigned bytes = 0;
    unsigned maxElementBytes = 4;
    for (const SharedMemoryTile &tile : tiling->sharedTiles) {
      bytes += getAccessSize(*tile.access);
      maxElementBytes = std::max<unsigned>(maxElementBytes, getAccessSize(*tile.access));
    }
    const Loop *inner = tiling->tiledLoop;
    if (!inner) { // 16 KiB of tiles, or 32 with four operands of 8 bytes
      variants.push_back(
          createTileSchedule(*tiling, {32, 8}, {bytes <= 4 ? 2U : 1U}, {bytes <= 8 ? 8U : 4U}));
      return;
    }
    // Register tiles: 8x8 iterations per thread for large extents, and 4x4 for small ones.
    unsigned accumulatorWords = 0;
    for (const PHINode &phi : inner->ir->getHeader()->phis())
      if (&phi != inner->inductionVariable &&
          none_of(inner->reductions,
                  [&](const Reduction &reduction) { return reduction.specialValues == &phi; }))
        accumulatorWords += divideCeil(phi.getDataLayout().getTypeAllocSize(phi.getType()), 4);
    const bool isCheap = accumulatorWords <= 2 && bytes <= 16 && estimateCost(*inner) <= 20;
    for (const unsigned factor : {8U, 4U}) {
      if (factor == 8 ? !isCheap : accumulatorWords > 8 || estimateCost(*inner) > maxStepCost / 4)
        continue;
      const Coarsening coarsening{factor,
                                  std::min(factor, GpuTargetInfo::vectorBytes / maxElementBytes)};
      Schedule schedule = createTileSchedule(*tiling, {16, 16}, coarsening, coarsening);
      auto &mapping = std::get<TileMapping>(schedule.mapping);
      mapping.depth = factor == 4 && bytes <= 16 ? 16 : 8;
      schedule.minResidentBlocks = factor * factor * accumulatorWords <= 64 ? 2 : 1;
      mapping.isSplit = factor == 4 && schedule.axes.size() == 2 && canSplitLoop(nest, schedule);
      if (const auto vectorized =
              factor == 8 ? vectorizeTileEpilogue(nest, schedule) : std::nullopt)
        variants.push_back(*vectorized);
      variants.push_back(schedule);
    }
  }

  const Nest &nest;
  bool conservative;
  Schedule baseSchedule;
  SmallVector<const Loop *, 4> loops;
  std::vector<Schedule> variants;
};

} // namespace

std::vector<Schedule> selectGpuSchedules(const Nest &nest, bool conservative) {
  return GpuScheduler(nest, conservative).selectVariants();
}

} // namespace loopgrid
