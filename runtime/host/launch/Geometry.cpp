#include "host/launch/Geometry.h"

#include "abi/Tuning.h"

#include <algorithm>
#include <bit>
#include <span>

namespace loopgrid {
namespace {

using abi::ScheduleKind;
using Extents = std::array<uint64_t, 3>;

/// The limit on one launch's private memory, which is met by launching fewer blocks.
constexpr uint64_t maxPrivateBytes = uint64_t{1} << 30;

uint64_t divideCeil(uint64_t dividend, uint64_t divisor) {
  return dividend == 0 ? 0 : (dividend - 1) / divisor + 1;
}
uint64_t alignTo(uint64_t value, uint64_t multiple) {
  return divideCeil(value, multiple) * multiple;
}
uint64_t roundDownToPowerOfTwo(uint64_t value) {
  return std::bit_floor(std::max<uint64_t>(value, 1));
}

uint64_t getProduct(const Extents &extents) {
  uint64_t result = 1;
  for (const uint64_t extent : extents)
    if (__builtin_mul_overflow(result, extent, &result))
      return UINT64_MAX;
  return result;
}

uint64_t findLargestDivisor(uint64_t value, uint64_t limit) {
  while (value % limit != 0)
    --limit;
  return limit;
}

/// Computes the grid and block of one variant. An extent of 0 counts as 1: the kernel tests for it.
class GeometryBuilder {
public:
  GeometryBuilder(const DeviceLimits &device, const abi::Launch &launch,
                  const abi::Variant &variant, uint64_t arrayReductionBytes,
                  const GeometryRequest &request, const KernelResources &resources)
      : device(device), launch(launch), info(variant.info), request(request), resources(resources),
        arrayReductionBytes(hasFlag(abi::PrivatizedReduction) ? arrayReductionBytes : 0) {
    result.variant = &variant;
    for (const size_t axis : {0, 1, 2}) {
      extents[axis] = getExtent(info.extentIndex[axis]);
      innerExtents[axis] = getExtent(info.innerExtentIndex[axis]);
      steps[axis] = divideCeil(extents[axis], info.coarsening[axis]);
    }
  }

  /// `next` is the fallback variant of another kind or tile size, or null. `nextCoarsening` is the
  /// coarsening along x of the following usable variant, if that has the same kind.
  std::optional<Geometry> buildGeometry(const abi::VariantInfo *next, uint32_t nextCoarsening) {
    if (hasFlag(abi::PrivatizedReduction) && arrayReductionBytes == 0)
      return std::nullopt;
    if (info.kind == ScheduleKind::Cpu)
      return buildCpuGeometry();
    initializeBlockSize();
    switch (info.kind) {
    case ScheduleKind::Map:
      if (!isForced() &&
          ((next != nullptr && next->kind == ScheduleKind::ColumnTeams && !saturatesDevice()) ||
           (hasFlag(abi::PeeledPrefix) && steps[0] < 4 * device.waveSize)))
        return std::nullopt;
      // Vector accesses gain less than the occupancy that their coarsening would lose.
      if (!isForced() && (info.preconditions & abi::Aligned) != 0 &&
          info.coarsening[0] > nextCoarsening &&
          getProduct(steps) < uint64_t{4} * device.computeUnits * device.waveSize)
        return std::nullopt;
      configureMap();
      break;
    case ScheduleKind::Explicit:
      configureExplicit();
      break;
    case ScheduleKind::RowTeams:
      if (!configureRowTeams(next))
        return std::nullopt;
      break;
    case ScheduleKind::ColumnTeams:
      configureColumnTeams();
      break;
    case ScheduleKind::Tile:
      if (!configureTiles(next))
        return std::nullopt;
      break;
    default:
      break;
    }
    return finalizeGeometry();
  }

private:
  bool hasFlag(uint32_t flag) const { return (info.flags & flag) != 0; }
  bool isForced() const { return request.variant != 0; }
  uint64_t getExtent(uint32_t index) const {
    return index == abi::noExtent ? 1 : std::max<uint64_t>(launch.extents[index], 1);
  }

  uint64_t clampRequest(uint64_t requested, uint64_t limit) {
    result.isClamped |= requested > limit;
    return std::min(requested, limit);
  }

  void initializeBlockSize() {
    blockSizeLimit = std::min({device.maxBlockSize, resources.maxBlockSize, info.maxBlockSize});
    if (request.maxBlockSize != 0)
      blockSizeLimit = std::min(blockSizeLimit, request.maxBlockSize);
    blockSize = request.blockSize != 0 ? clampRequest(request.blockSize, blockSizeLimit)
                                       : std::min<uint64_t>(abi::defaultBlockSize, blockSizeLimit);
  }

  uint64_t getSharedBytes(uint64_t blockThreads) const {
    const uint64_t reductionBytes =
        std::max(abi::getReductionBufferBytes(
                     std::max(info.teamReductionBytes, info.gridReductionBytes), abi::maxWaves),
                 info.kind == ScheduleKind::ColumnTeams
                     ? abi::getReductionBufferBytes(info.teamReductionBytes, blockThreads)
                     : 0);
    return info.sharedBytes + reductionBytes + arrayReductionBytes;
  }

  /// The occupancy: how many blocks of `blockThreads` threads are resident on the whole device.
  uint64_t countResidentBlocks(uint64_t blockThreads) const {
    const uint64_t lanes = alignTo(blockThreads, device.waveSize);
    uint64_t blocks = std::min<uint64_t>(device.blocksPerUnit, device.threadsPerUnit / lanes);
    if (resources.registers != 0)
      blocks =
          std::min(blocks, device.registersPerUnit / (alignTo(resources.registers, 8) * lanes));
    if (const uint64_t bytes = getSharedBytes(blockThreads) + resources.sharedBytes; bytes != 0)
      blocks = std::min(blocks, device.sharedBytesPerUnit / bytes);
    return std::max<uint64_t>(blocks, 1) * device.computeUnits;
  }

  uint64_t countResidentThreads() const { return countResidentBlocks(blockSize) * blockSize; }

  /// Whether there are enough iterations to hide their latency without sharing inner loops.
  bool saturatesDevice() const {
    const uint64_t capacity = uint64_t{device.computeUnits} * device.threadsPerUnit;
    return getProduct(extents) >= capacity / 4 && getProduct(steps) >= capacity / 8;
  }

  void computeCoveringGrid() {
    for (const size_t axis : {0, 1, 2})
      grid[axis] = divideCeil(steps[axis], block[axis]);
  }

  void configureMap() {
    // Shrink blocks until every compute unit has one, unless that adds a second pass to a
    // reduction. Each block merges its privatized array, which favors large blocks.
    const uint64_t wave = device.waveSize;
    if (request.blockSize == 0 && arrayReductionBytes != 0)
      blockSize = blockSizeLimit;
    if (request.blockSize == 0 &&
        (info.gridReductionBytes == 0 || getProduct(steps) > 4 * blockSize))
      blockSize = std::clamp(alignTo(getProduct(steps) / device.computeUnits, wave),
                             std::min(2 * wave, blockSize), blockSize);
    // With several rows per block, neighboring threads along y and z share cache lines.
    const uint64_t rowsPerBlock = std::min(getProduct({1, steps[1], steps[2]}),
                                           uint64_t{steps[2] > 1 || steps[1] <= 4 ? 4U : 2U});
    const uint64_t maxWidth = std::min(blockSize, std::max(blockSize / rowsPerBlock, wave));
    block[0] =
        std::min(maxWidth, alignTo(divideCeil(steps[0], divideCeil(steps[0], maxWidth)), wave));
    // On an H100, a transpose takes 0.79 ms with 8x4 waves, 0.97 with 16x2 and 2.40 with 32x1.
    if (hasFlag(abi::TransposedAccess) && getProduct(extents) >= countResidentThreads() &&
        steps[1] >= blockSize / 8)
      block[0] = std::min<uint64_t>(block[0], 8);
    if (request.blockSize == 0 || getProduct(steps) != steps[0])
      block[0] = std::min(block[0], steps[0]);
    else
      block[0] = blockSize;
    block[1] = std::min(steps[1], blockSize / block[0]);
    block[2] = std::min({steps[2], blockSize / block[0] / block[1], uint64_t{device.maxBlock[2]}});
    clampBlock(steps);
    computeCoveringGrid();
  }

  void configureExplicit() {
    uint64_t remainingThreads = request.blockSize != 0 ? blockSize : blockSizeLimit;
    for (const size_t axis : {0, 1, 2}) {
      block[axis] = clampRequest(innerExtents[axis],
                                 std::min<uint64_t>(remainingThreads, device.maxBlock[axis]));
      remainingThreads /= block[axis];
    }
    clampBlock(innerExtents);
    grid = extents;
  }

  /// With block collectives in the body, the block size must divide the extent `covered`.
  void clampBlock(const Extents &covered) {
    for (const size_t axis : {0, 1, 2}) {
      block[axis] = std::min<uint64_t>(block[axis], device.maxBlock[axis]);
      if (hasFlag(abi::UsesBlockCollectives))
        block[axis] = findLargestDivisor(covered[axis], block[axis]);
    }
  }

  /// Splits the inner loop over blocks along z, so that few teams still saturate the device. Each
  /// part runs at least a few steps of `lanes` threads.
  void splitTeams(uint64_t lanes, uint64_t maxPartCount = UINT64_MAX) {
    const uint64_t stepsPerPart = info.extraPhases == 0 ? 4 : 8;
    const uint64_t teamCount = getProduct({grid[0], grid[1], 1});
    if (!hasFlag(abi::SplitTeams) || request.blockCount != 0 || request.maxBlockCount != 0 ||
        teamCount > abi::counterCount)
      return;
    const uint64_t resident = countResidentBlocks(getProduct(block));
    if (info.extraPhases != 0 &&
        teamCount * 2 > resident) // rows would be evicted from cache between phases
      return;
    // The last round of blocks should reach at least 80% of the occupancy.
    uint64_t partCount = std::max<uint64_t>(resident / teamCount, 1);
    while (partCount * teamCount * 5 < alignTo(partCount * teamCount, resident) * 4)
      ++partCount;
    grid[2] = std::max<uint64_t>(
        1, std::min({partCount, maxPartCount,
                     getProduct(innerExtents) / (lanes * info.innerCoarsening * stepsPerPart)}));
  }

  /// How many threads share a row.
  uint64_t chooseTeamSize() const {
    if (hasFlag(abi::UsesBlockCollectives))
      return std::min(blockSize, innerExtents[0] & -innerExtents[0]);
    // Each lane runs a few steps, since the team's reduction costs about one. But a team should
    // cover a few memory sectors, and gets more lanes if there are few rows.
    constexpr uint64_t sectorLanes = 8;
    const uint64_t fullSteps = innerExtents[0] / info.innerCoarsening;
    const uint64_t usefulLanes = std::max(fullSteps / 4, std::min(fullSteps, sectorLanes));
    const uint64_t saturatingLanes =
        std::min(countResidentThreads() / getProduct(extents), std::bit_ceil(innerExtents[0]));
    return std::min(blockSize, roundDownToPowerOfTwo(std::max(usefulLanes, saturatingLanes)));
  }

  bool configureRowTeams(const abi::VariantInfo *next) {
    blockSize = roundDownToPowerOfTwo(blockSize);
    uint64_t lanes = chooseTeamSize();
    if (hasFlag(abi::SingleStep)) {
      lanes = std::bit_ceil(divideCeil(innerExtents[0], info.innerCoarsening));
      if (launch.extents[info.innerExtentIndex[0]] == 0 ||
          lanes > (request.blockSize != 0 ? blockSize : blockSizeLimit))
        return false;
    } else if (lanes == 1 && !isForced() && next != nullptr && next->kind == ScheduleKind::Map) {
      return false;
    }
    // A team is within one wave, or else it is the whole block. Only then can it be split.
    const bool splitsOuter = hasFlag(abi::SplitTeams) && innerExtents[1] > 1;
    const bool spansBlock =
        lanes > device.waveSize || hasFlag(abi::UsesBlockCollectives) ||
        (splitsOuter && countResidentThreads() / getProduct(extents) >= 4 * device.waveSize);
    block = {lanes, spansBlock ? 1 : std::min(blockSize / lanes, std::bit_ceil(extents[0])), 1};
    if (hasFlag(abi::IrregularTeams))
      block = {info.requiredBlock[0], info.requiredBlock[1], 1};
    grid = {divideCeil(extents[0], block[1]), extents[1], 1};
    if (block[1] == 1)
      splitTeams(lanes, splitsOuter ? innerExtents[1] : UINT64_MAX);
    return !hasFlag(abi::IrregularTeams) || acceptsRequiredBlock();
  }

  void configureColumnTeams() {
    while (blockSize > device.waveSize && getSharedBytes(blockSize) > device.maxSharedBytes)
      blockSize /= 2;
    uint64_t minWidth = std::min({steps[0], blockSize, uint64_t{device.waveSize}});
    const uint64_t preferredLanes = std::min(countResidentThreads() / getProduct(steps),
                                             innerExtents[0] / info.innerCoarsening / 2);
    // Few columns that cannot be split get large, narrow blocks, down to a memory sector.
    if (!hasFlag(abi::SplitTeams) && request.blockSize == 0 &&
        preferredLanes * minWidth > blockSize) {
      if (getSharedBytes(blockSizeLimit) <= device.maxSharedBytes)
        blockSize = blockSizeLimit;
      minWidth = std::min(
          minWidth, std::max<uint64_t>(4, std::bit_ceil(getProduct(steps) / device.computeUnits)));
    }
    const uint64_t lanes = roundDownToPowerOfTwo(std::min(preferredLanes, blockSize / minWidth));
    block = {std::min(steps[0], blockSize / lanes), lanes, 1};
    grid = {divideCeil(steps[0], block[0]), steps[1], 1};
    splitTeams(lanes);
  }

  bool configureTiles(const abi::VariantInfo *next) {
    block = {info.requiredBlock[0], info.requiredBlock[1], 1};
    computeCoveringGrid();
    double utilization = 1;
    for (const size_t axis : {0, 1})
      utilization *= static_cast<double>(extents[axis]) /
                     static_cast<double>(grid[axis] * block[axis] * info.coarsening[axis]);
    constexpr uint64_t tilesPerStep = 4, maxPartCount = 96; // one block sums the parts
    splitTeams(tilesPerStep, maxPartCount);
    // A smaller tile is nearly as fast, while no tile at all is much slower.
    const bool hasSmaller = next != nullptr && next->kind == ScheduleKind::Tile;
    const bool isEfficient =
        hasSmaller ? utilization > 0.7 && getProduct(grid) * 4 >= device.computeUnits * 3
                   : utilization > 0.2 && getProduct(grid) * 8 >= device.computeUnits;
    const bool hasFullTile =
        info.innerCoarsening == 1 || (extents[0] >= block[0] * info.coarsening[0] &&
                                      extents[1] >= block[1] * info.coarsening[1]);
    return (isEfficient || isForced()) && hasFullTile && acceptsRequiredBlock();
  }

  bool acceptsRequiredBlock() const {
    return getProduct(block) <= blockSizeLimit &&
           (request.blockSize == 0 || request.blockSize == getProduct(block));
  }

  /// Shrinks the grid along z, then y, then x; kernels have grid-stride loops.
  void limitBlocks(uint64_t limit) {
    for (const size_t axis : {0, 1, 2}) {
      // Balance the strides: the largest count below `limit` may leave the last one nearly empty.
      grid[axis] = divideCeil(grid[axis], divideCeil(grid[axis], std::max<uint64_t>(limit, 1)));
      limit /= grid[axis];
    }
  }

  std::optional<Geometry> finalizeGeometry() {
    const uint64_t blockThreads = getProduct(block);
    const uint64_t shared = getSharedBytes(blockThreads);
    const uint64_t resident = countResidentBlocks(blockThreads);
    if (!isForced() && arrayReductionBytes > getProduct(extents) * innerExtents[0])
      return std::nullopt;
    if (shared + resources.sharedBytes > device.maxSharedBytes)
      return std::nullopt;

    const bool isSplit = hasFlag(abi::SplitTeams) && grid[2] > 1;
    const uint64_t blockPrivate = launch.privateBytes * (hasFlag(abi::ThreadPrivate) ? blockThreads
                                                         : hasFlag(abi::TeamPrivate) ? block[1]
                                                                                     : 0);
    // Bound the scratch memory. A few rounds of blocks balance a multi-dimensional grid.
    uint64_t blockLimit = UINT64_MAX;
    if (info.gridReductionBytes != 0 || arrayReductionBytes != 0)
      blockLimit = resident * (info.kind == ScheduleKind::Explicit                       ? 64
                               : getProduct(grid) == grid[0] || arrayReductionBytes != 0 ? 1
                                                                                         : 4);
    if (info.gridReductionBytes != 0 &&
        info.kind == ScheduleKind::Map) // a block reduction costs several steps
      blockLimit =
          std::min(blockLimit, std::max<uint64_t>(getProduct(grid) / 4, 2 * device.computeUnits));
    if (blockPrivate != 0)
      blockLimit =
          std::min({blockLimit, resident, std::max<uint64_t>(maxPrivateBytes / blockPrivate, 1)});
    const bool isUnlimited = request.isGangPerIteration && getProduct(extents) != extents[0];
    if (request.blockCount != 0 && info.kind != ScheduleKind::Serial && !isUnlimited) {
      blockLimit =
          blockPrivate != 0 ? clampRequest(request.blockCount, blockLimit) : request.blockCount;
      if (getProduct(grid) == grid[0] && info.kind != ScheduleKind::Explicit)
        grid[0] = request.maxBlockCount != 0 ? clampRequest(blockLimit, request.maxBlockCount)
                                             : blockLimit;
    }
    if (request.maxBlockCount != 0)
      blockLimit = std::min(blockLimit, request.maxBlockCount);
    if (!isSplit)
      limitBlocks(blockLimit);

    for (const size_t axis : {0, 1, 2}) {
      const uint64_t limit =
          std::min<uint64_t>(device.maxGrid[axis], device.maxGridThreads / block[axis]);
      const bool isRequested = info.kind == ScheduleKind::Explicit || request.blockCount != 0;
      grid[axis] = isRequested ? clampRequest(grid[axis], limit) : std::min(grid[axis], limit);
      result.grid[axis] = grid[axis];
      result.block[axis] = block[axis];
    }
    const uint64_t teams = info.kind == ScheduleKind::ColumnTeams ? block[0]
                           : info.kind == ScheduleKind::Tile      ? blockThreads
                                                                  : 1;
    result.sharedBytes = shared;
    result.scratchBytes = getProduct(grid) * (isSplit ? teams * alignTo(info.teamReductionBytes, 8)
                                                      : alignTo(info.gridReductionBytes, 8));
    result.privateBytes = getProduct(grid) * blockPrivate;
    if (isSplit && info.extraPhases != 0) {
      result.phaseCount += info.extraPhases;
      result.privateBytes =
          grid[0] * grid[1] * teams * info.extraPhases * alignTo(info.teamReductionBytes, 16);
    }
    return result;
  }

  std::optional<Geometry> buildCpuGeometry() {
    // On 16 cores a fork takes 3 µs, as long as this much vectorized work. A team of a few threads
    // costs nearly as much, and OpenMP must rebuild its team whenever the size changes.
    constexpr double workPerFork = 150000;
    constexpr uint64_t maxReductionBytes = 1 << 20;
    uint64_t threadCount = launch.work < workPerFork ? 1 : device.computeUnits;
    if (request.blockCount != 0)
      threadCount = std::min<uint64_t>(request.blockCount, device.computeUnits);
    else if (!isForced() && info.atomicCostRatio != 0 && threadCount <= info.atomicCostRatio + 1)
      return std::nullopt; // the serial loop needs no atomics
    if (hasFlag(abi::SplitTeams)
            ? extents[0] > abi::counterCount ||
                  (!isForced() &&
                   (steps[0] >= 4 * threadCount || innerExtents[0] < 256 * threadCount))
            : arrayReductionBytes > maxReductionBytes ||
                  (!isForced() && arrayReductionBytes * threadCount > 8 * getProduct(extents)))
      return std::nullopt;
    result.grid[0] =
        hasFlag(abi::SplitTeams) ? threadCount : std::min(threadCount, getProduct(extents));
    result.scratchBytes =
        threadCount * (alignTo(info.gridReductionBytes, abi::cacheLineBytes) +
                       alignTo(arrayReductionBytes, abi::cacheLineBytes) +
                       (hasFlag(abi::SplitTeams)
                            ? extents[0] * alignTo(info.teamReductionBytes, abi::cacheLineBytes)
                            : 0));
    result.privateBytes = hasFlag(abi::ThreadPrivate) ? threadCount * launch.privateBytes : 0;
    return result;
  }

  const DeviceLimits &device;
  const abi::Launch &launch;
  const abi::VariantInfo &info;
  const GeometryRequest &request;
  KernelResources resources;
  uint64_t arrayReductionBytes;
  Extents extents{}, innerExtents{};
  Extents steps{}; ///< threads that each axis has work for
  uint64_t blockSize = 1, blockSizeLimit = 1;
  Extents grid{1, 1, 1}, block{1, 1, 1};
  Geometry result;
};

} // namespace

std::optional<Geometry>
chooseGeometry(const DeviceLimits &device, const abi::Launch &launch, uint64_t arrayReductionBytes,
               const GeometryRequest &request,
               const std::function<KernelResources(const abi::Variant &)> &getResources) {
  const std::span variants(launch.nest->variants, launch.nest->variantCount);
  auto isUsable = [&](const abi::Variant &variant) {
    return (variant.info.kind == ScheduleKind::Cpu) == device.isCpu &&
           (variant.info.preconditions & ~launch.preconditions) == 0;
  };
  const uint64_t usableCount = std::ranges::count_if(variants, isUsable);
  uint64_t variantNumber = 0;
  for (auto variant = variants.begin(); variant != variants.end(); ++variant) {
    if (!isUsable(*variant) || ++variantNumber < std::min(request.variant, usableCount))
      continue;
    const auto next = std::find_if(variant + 1, variants.end(), [&](const abi::Variant &later) {
      return isUsable(later) && (later.info.kind != variant->info.kind ||
                                 (later.info.kind == ScheduleKind::Tile &&
                                  later.info.coarsening != variant->info.coarsening));
    });
    const auto following = std::find_if(variant + 1, variants.end(), isUsable);
    const uint32_t nextCoarsening =
        following != variants.end() && following->info.kind == variant->info.kind
            ? following->info.coarsening[0]
            : UINT32_MAX;
    const KernelResources resources = device.isCpu ? KernelResources() : getResources(*variant);
    if (auto geometry =
            GeometryBuilder(device, launch, *variant, arrayReductionBytes, request, resources)
                .buildGeometry(next == variants.end() ? nullptr : &next->info, nextCoarsening)) {
      geometry->usableVariantCount = usableCount;
      return geometry;
    }
  }
  return std::nullopt;
}

} // namespace loopgrid
