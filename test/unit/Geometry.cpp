// Tests the selection of variant, grid and block, with examples and randomized invariants.
#include "host/launch/Geometry.h"

#include <gmock/gmock.h>

#include <bit>
#include <random>

namespace loopgrid {
namespace {

using abi::ScheduleKind;
using testing::ElementsAre;

constexpr DeviceLimits nvidia{.computeUnits = 132,
                              .waveSize = 32,
                              .maxBlockSize = 1024,
                              .maxBlock = {1024, 1024, 64},
                              .maxGrid = {INT32_MAX, 65535, 65535},
                              .maxSharedBytes = 48 << 10,
                              .threadsPerUnit = 2048,
                              .blocksPerUnit = 32,
                              .registersPerUnit = 64 << 10,
                              .sharedBytesPerUnit = 228 << 10};
constexpr DeviceLimits amd{.computeUnits = 304,
                           .waveSize = 64,
                           .maxBlockSize = 1024,
                           .maxBlock = {1024, 1024, 1024},
                           .maxGrid = {UINT32_MAX, 65535, 65535},
                           .maxGridThreads = UINT32_MAX,
                           .maxSharedBytes = 64 << 10,
                           .threadsPerUnit = 2048,
                           .blocksPerUnit = 16,
                           .registersPerUnit = 128 << 10,
                           .sharedBytesPerUnit = 64 << 10};

/// Extents 0 to 2 are x, y and z, and 3 to 5 the inner ones.
abi::VariantInfo makeVariantInfo(ScheduleKind kind, uint32_t flags = 0) {
  abi::VariantInfo shape{};
  shape.kind = kind;
  shape.flags = flags;
  shape.extentIndex = {0, 1, 2};
  shape.innerExtentIndex = {3, 4, 5};
  shape.coarsening = {1, 1, 1};
  shape.innerCoarsening = 1;
  shape.maxBlockSize = 1024;
  shape.teamReductionBytes =
      kind == ScheduleKind::RowTeams || kind == ScheduleKind::ColumnTeams ? 16 : 0;
  if (kind == ScheduleKind::Tile) {
    shape.requiredBlock = {16, 16, 1};
    shape.coarsening = {4, 4, 1};
    shape.innerCoarsening = 16;
  }
  return shape;
}

struct GeometryCase {
  GeometryCase(const std::vector<abi::VariantInfo> &shapes, std::array<uint64_t, 6> extents)
      : extents(extents) {
    for (const abi::VariantInfo &shape : shapes)
      variants.push_back({shape, static_cast<uint32_t>(variants.size()), "", nullptr});
  }

  std::optional<Geometry> computeGeometry(const DeviceLimits &device) const {
    abi::Nest nest{};
    nest.variants = variants.data();
    nest.variantCount = variants.size();
    abi::Launch launch{};
    launch.nest = &nest;
    launch.extents = extents.data();
    launch.preconditions = satisfiedPreconditions;
    launch.work = work;
    return chooseGeometry(device, launch, 0, request, [&](const abi::Variant &) { return kernel; });
  }

  std::vector<abi::Variant> variants;
  std::array<uint64_t, 6> extents;
  uint32_t satisfiedPreconditions = abi::NoIndexWrap;
  double work = 0;
  GeometryRequest request;
  KernelResources kernel;
};

uint64_t getProduct(Dim3 sizes) { return uint64_t{sizes[0]} * sizes[1] * sizes[2]; }

TEST(Geometry, CoversALongLoopExactly) {
  const uint64_t size = 1 << 20;
  for (const auto &[extent, blocks] : {std::pair(size - 1, 4096), {size, 4096}, {size + 1, 4097}}) {
    const auto geometry =
        GeometryCase({makeVariantInfo(ScheduleKind::Map)}, {extent, 1, 1}).computeGeometry(amd);
    EXPECT_THAT(geometry->grid, ElementsAre(blocks, 1, 1));
    EXPECT_THAT(geometry->block, ElementsAre(256, 1, 1));
  }
}

TEST(Geometry, FillsABlockWithSeveralShortRows) {
  EXPECT_THAT(GeometryCase({makeVariantInfo(ScheduleKind::Map)}, {5, 1000000, 1})
                  .computeGeometry(nvidia)
                  ->block,
              ElementsAre(5, 51, 1));
}

TEST(Geometry, UsesTwoDimensionalWavesOnlyWithEnoughRows) {
  const abi::VariantInfo shape = makeVariantInfo(ScheduleKind::Map, abi::TransposedAccess);
  EXPECT_THAT(GeometryCase({shape}, {4096, 4096, 1}).computeGeometry(nvidia)->block,
              ElementsAre(8, 32, 1));
  EXPECT_THAT(GeometryCase({shape}, {1 << 20, 2, 1}).computeGeometry(nvidia)->block,
              ElementsAre(128, 2, 1));
}

TEST(Geometry, UsesAGridStrideBeyondTheGridLimit) {
  const auto geometry =
      GeometryCase({makeVariantInfo(ScheduleKind::Map)}, {uint64_t{1} << 40, 1, 1})
          .computeGeometry(amd);
  EXPECT_EQ(geometry->grid[0], UINT32_MAX / 256);
  EXPECT_FALSE(geometry->isClamped);
}

TEST(Geometry, ClampsARequestToTheKernelLimitAndReportsIt) {
  GeometryCase testCase({makeVariantInfo(ScheduleKind::Map)}, {1 << 20, 1, 1});
  testCase.kernel.maxBlockSize = 512;
  testCase.request = {.blockCount = 7, .blockSize = 512};
  EXPECT_FALSE(testCase.computeGeometry(amd)->isClamped);
  testCase.request.blockSize = 513;
  EXPECT_TRUE(testCase.computeGeometry(amd)->isClamped);
  EXPECT_THAT(testCase.computeGeometry(amd)->block, ElementsAre(512, 1, 1));
  EXPECT_THAT(testCase.computeGeometry(amd)->grid, ElementsAre(7, 1, 1));
}

TEST(Geometry, LimitsAReductionGridByOccupancy) {
  abi::VariantInfo shape = makeVariantInfo(ScheduleKind::Map);
  shape.gridReductionBytes = 8;
  GeometryCase testCase({shape}, {1 << 30, 1, 1});
  EXPECT_NEAR(testCase.computeGeometry(nvidia)->grid[0], 132 * 8, 1);
  testCase.kernel.registers = 128;
  EXPECT_NEAR(testCase.computeGeometry(nvidia)->grid[0], 132 * 2, 1);
}

TEST(Geometry, SelectsTeamSizeFromTheInnerTripCount) {
  auto getTeamSize = [](uint64_t rows, uint64_t columns) {
    const auto geometry = GeometryCase({makeVariantInfo(ScheduleKind::RowTeams, abi::SplitTeams)},
                                       {rows, 1, 1, columns})
                              .computeGeometry(amd);
    return geometry->block[0] * geometry->grid[2];
  };
  EXPECT_EQ(getTeamSize(10000000, 1), 1U);
  EXPECT_EQ(getTeamSize(10000000, 16), 8U);
  EXPECT_EQ(getTeamSize(1000000, 256), 64U);
  EXPECT_EQ(getTeamSize(100000, 100000), 256U);
  EXPECT_GT(getTeamSize(4, 10000000), 100 * 256U);
}

TEST(Geometry, SkipsInapplicableVariants) {
  abi::VariantInfo vectorized = makeVariantInfo(ScheduleKind::Map);
  vectorized.preconditions = abi::Aligned;
  GeometryCase testCase({makeVariantInfo(ScheduleKind::Tile), vectorized,
                         makeVariantInfo(ScheduleKind::Map),
                         makeVariantInfo(ScheduleKind::ColumnTeams)},
                        {4096, 4096, 1, 4096});
  EXPECT_EQ(testCase.computeGeometry(nvidia)->variant->index, 0U);
  testCase.extents = {8, 1000000, 1, 4096};
  EXPECT_EQ(testCase.computeGeometry(nvidia)->variant->index, 2U);
  testCase.satisfiedPreconditions |= abi::Aligned;
  EXPECT_EQ(testCase.computeGeometry(nvidia)->variant->index, 1U);
  testCase.extents = {8, 8, 1, 1000000};
  EXPECT_EQ(testCase.computeGeometry(nvidia)->variant->index, 3U);
}

TEST(Geometry, RunsAtomicsSeriallyUnlessThreadsAmortizeThem) {
  abi::VariantInfo shape = makeVariantInfo(ScheduleKind::Cpu);
  shape.atomicCostRatio = 6;
  GeometryCase testCase({shape}, {1 << 24, 1, 1});
  testCase.work = 1e9;
  EXPECT_FALSE(testCase.computeGeometry({.isCpu = true, .computeUnits = 4}));
  EXPECT_TRUE(testCase.computeGeometry({.isCpu = true, .computeUnits = 16}));
  testCase.request.blockCount = 4;
  EXPECT_TRUE(testCase.computeGeometry({.isCpu = true, .computeUnits = 4}));
}

GeometryCase makeRandomCase(std::mt19937_64 &random) {
  auto getRandomBelow = [&](uint64_t limit) { return random() % limit; };
  auto getRandomOrZero = [&](uint64_t limit) {
    return getRandomBelow(3) == 0 ? 1 + getRandomBelow(limit) : 0;
  };
  constexpr std::array kinds = {ScheduleKind::Map, ScheduleKind::Explicit, ScheduleKind::RowTeams,
                                ScheduleKind::ColumnTeams, ScheduleKind::Tile};
  abi::VariantInfo shape = makeVariantInfo(kinds.at(getRandomBelow(kinds.size())));
  shape.maxBlockSize = 256 << getRandomBelow(3);
  if (shape.kind != ScheduleKind::Map && shape.kind != ScheduleKind::Explicit &&
      getRandomBelow(2) == 0) {
    shape.flags = abi::SplitTeams;
    shape.teamReductionBytes = 8 << getRandomBelow(4);
  } else {
    shape.gridReductionBytes = 4 * getRandomOrZero(8);
    shape.flags =
        shape.kind == ScheduleKind::RowTeams && getRandomBelow(2) == 0 ? abi::SingleStep : 0U;
  }
  if (shape.kind == ScheduleKind::RowTeams)
    shape.innerCoarsening = 1 << getRandomBelow(5);

  GeometryCase testCase({shape}, {});
  for (uint64_t &extent : testCase.extents)
    extent =
        (uint64_t{1} << getRandomBelow(getRandomBelow(2) == 0 ? 11 : 40)) + getRandomBelow(3) - 1;
  if (shape.flags == abi::SplitTeams)
    testCase.extents[2] = 1;
  testCase.kernel = {.maxBlockSize = 256U << getRandomBelow(3),
                     .registers = static_cast<uint32_t>(getRandomBelow(129))};
  testCase.request = {getRandomOrZero(100000), getRandomOrZero(2000), getRandomOrZero(5000),
                      getRandomOrZero(1024)};
  return testCase;
}

void expectWithinLimits(const GeometryCase &testCase, const DeviceLimits &device,
                        const Geometry &geometry) {
  for (const size_t axis : {0, 1, 2}) {
    EXPECT_GE(std::min(geometry.grid[axis], geometry.block[axis]), 1U);
    EXPECT_LE(geometry.block[axis], device.maxBlock[axis]);
    EXPECT_LE(geometry.grid[axis], device.maxGrid[axis]);
    EXPECT_LE(uint64_t{geometry.grid[axis]} * geometry.block[axis], device.maxGridThreads);
  }
  EXPECT_LE(getProduct(geometry.block),
            std::min(testCase.kernel.maxBlockSize, geometry.variant->info.maxBlockSize));
  EXPECT_LE(geometry.sharedBytes, device.maxSharedBytes);
  EXPECT_LE(getProduct(geometry.block) - 1, testCase.request.maxBlockSize - 1);
  EXPECT_LE(getProduct(geometry.grid) - 1, testCase.request.maxBlockCount - 1);
}

/// Checks the preconditions that the kernel of each schedule kind assumes.
void expectKernelPreconditions(const GeometryCase &testCase, const DeviceLimits &device,
                               const Geometry &geometry) {
  const abi::VariantInfo &shape = geometry.variant->info;
  const auto [x, y, z] = geometry.block;
  EXPECT_GE(geometry.scratchBytes, getProduct(geometry.grid) * shape.gridReductionBytes);
  if (shape.kind == ScheduleKind::RowTeams) {
    EXPECT_TRUE(std::has_single_bit(x) && (x <= device.waveSize || y == 1) && z == 1);
  }
  if (shape.kind == ScheduleKind::ColumnTeams) {
    EXPECT_TRUE(std::has_single_bit(y) && z == 1);
  }
  if (shape.kind == ScheduleKind::Tile) {
    EXPECT_TRUE(geometry.block == shape.requiredBlock &&
                std::min(testCase.extents[0], testCase.extents[1]) >= 64);
  }
  if (shape.flags == abi::SingleStep) {
    EXPECT_TRUE(testCase.extents[3] > 0 &&
                uint64_t{x} * shape.innerCoarsening >= testCase.extents[3]);
  }
  if (shape.flags == abi::SplitTeams && geometry.grid[2] > 1) {
    EXPECT_LE(geometry.grid[0] * geometry.grid[1], abi::counterCount);
    EXPECT_GE(geometry.scratchBytes, getProduct(geometry.grid) * shape.teamReductionBytes);
    EXPECT_TRUE(shape.kind != ScheduleKind::RowTeams || y == 1);
  }
}

TEST(Geometry, SatisfiesDeviceAndKernelLimitsForRandomLaunches) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): for reproducibility
  int acceptedCount = 0;
  for (int iteration = 0; iteration < 50000 && !HasFailure(); ++iteration) {
    SCOPED_TRACE(iteration);
    const GeometryCase testCase = makeRandomCase(random);
    const DeviceLimits &device = iteration % 2 == 0 ? amd : nvidia;
    const abi::VariantInfo &shape = testCase.variants.front().info;
    const std::optional<Geometry> geometry = testCase.computeGeometry(device);
    ASSERT_TRUE(geometry || shape.kind == ScheduleKind::Tile || shape.flags == abi::SingleStep);
    if (!geometry)
      continue;
    ++acceptedCount;
    expectWithinLimits(testCase, device, *geometry);
    expectKernelPreconditions(testCase, device, *geometry);
  }
  EXPECT_GT(acceptedCount, 30000);
}

} // namespace
} // namespace loopgrid
