// Tests that the simulator deterministically exposes bugs that are intermittent on a GPU.
#include "abi/Simulator.h"
#include "host/backends/Device.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <utility>

namespace loopgrid {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const abi::SimThread &getThread() { return *loopgrid_sim_thread(); }
uint32_t getRank() { return getThread().threadId[0]; }
uint32_t getLane() { return getRank() % getThread().waveSize; }
uint32_t *getSharedMemory() { return static_cast<uint32_t *>(getThread().sharedMemory); }

uint32_t &getOutput(const uint64_t *arguments) {
  return std::bit_cast<uint32_t *>(
      arguments[0])[getThread().blockId[0] * getThread().blockSize[0] + getRank()];
}

class Simulator : public testing::TestWithParam<uint32_t> {
protected:
  /// Returns the value that each thread stored through `getOutput`.
  std::vector<uint32_t> runKernel(abi::SimKernel code, uint32_t blocks, uint32_t threads) {
    const std::string target = device->getTarget();
    const abi::Image image{target.c_str(), static_cast<const void *>(&code), sizeof code};
    abi::Variant variant{};
    variant.info.maxBlockSize = 256;
    const auto kernel = device->loadModule({&image, 1})->loadKernel(variant);

    std::vector<uint32_t> results(size_t{blocks} * threads);
    const size_t bytes = results.size() * sizeof(uint32_t);
    const auto freeMemory = [this](void *memory) { device->freeMemory(memory); };
    const std::unique_ptr<void, decltype(freeMemory)> memory(device->allocateMemory(bytes),
                                                             freeMemory);
    const std::array arguments{std::bit_cast<uint64_t>(memory.get())};
    queue->launchKernel(*kernel,
                        {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .sharedBytes = 1024},
                        arguments, {});
    queue->copyToHost(results.data(), memory.get(), bytes);
    return results;
  }

  void expectError(abi::SimKernel code, const char *message, uint32_t threads = 128) {
    EXPECT_THAT([&] { runKernel(code, 2, threads); }, ThrowsMessage<Error>(HasSubstr(message)));
    EXPECT_THAT(runKernel([](const uint64_t *arguments) { getOutput(arguments) = 1; }, 2, 128),
                Each(1));
  }

  std::unique_ptr<Device> device = std::move(findSimulators(GetParam())->front());
  std::unique_ptr<Queue> queue = device->createQueue();
};

template <uint32_t writer, bool barrier>
void passThroughShared(const uint64_t *arguments) {
  if (getRank() == writer)
    *getSharedMemory() = 7;
  if (barrier)
    loopgrid_sim_block_barrier();
  getOutput(arguments) = *getSharedMemory();
}

TEST_P(Simulator, ABarrierOrdersSharedMemory) {
  EXPECT_THAT(runKernel(passThroughShared<0, true>, 3, 200), Each(7));
  EXPECT_THAT(runKernel(passThroughShared<199, true>, 3, 200), Each(7));
}

TEST_P(Simulator, AMissingBarrierGivesAWrongResultForAnyWriter) {
  EXPECT_THAT(runKernel(passThroughShared<0, false>, 2, 200), Not(Each(7)));
  EXPECT_THAT(runKernel(passThroughShared<199, false>, 2, 200), Not(Each(7)));
  EXPECT_THAT(runKernel(passThroughShared<0, false>, 2, 8), Not(Each(7)));
}

TEST_P(Simulator, NewMemoryIsNan) {
  const auto isNan = [](uint32_t word) { return std::isnan(std::bit_cast<float>(word)); };
  EXPECT_THAT(runKernel([](const uint64_t *) {}, 1, 5), Each(testing::Truly(isNan)));
  EXPECT_THAT(runKernel(
                  [](const uint64_t *arguments) {
                    getOutput(arguments) = std::exchange(*getSharedMemory(), 0);
                  },
                  3, 1),
              Each(testing::Truly(isNan)));
}

TEST_P(Simulator, RowsOfOneWaveReadLanesIndependently) {
  const auto rotateRows = [](const uint64_t *arguments) {
    const uint32_t first = getLane() / 4 * 4;
    uint32_t word = getRank();
    for (uint32_t rotation = 0; rotation < getRank() / 4; ++rotation)
      word = loopgrid_sim_read_lane(word, first + (getLane() + 1) % 4, uint64_t{0xf} << first);
    getOutput(arguments) = word;
  };
  const std::vector<uint32_t> results = runKernel(rotateRows, 1, 100);
  for (uint32_t thread = 0; thread < 100; ++thread)
    EXPECT_EQ(results[thread], thread / 4 * 4 + (thread + thread / 4) % 4);
}

TEST_P(Simulator, LanesReconvergeAfterABranch) {
  const auto countActive = [](const uint64_t *arguments) {
    getOutput(arguments) = 0;
    for (int iteration = 0; iteration < 2; ++iteration) {
      if (getLane() % 4 == 0)
        getOutput(arguments) += 1000 * std::popcount(loopgrid_sim_active_mask(1));
      getOutput(arguments) += std::popcount(loopgrid_sim_active_mask(2));
    }
  };
  const std::vector<uint32_t> results = runKernel(countActive, 2, 24);
  for (uint32_t thread = 0; thread < results.size(); ++thread)
    EXPECT_EQ(results[thread], thread % 4 == 0 ? 12048 : 48);
}

TEST_P(Simulator, ReportsABarrierThatSomeThreadsSkip) {
  expectError([](const uint64_t *) { getRank() < 100 ? loopgrid_sim_block_barrier() : void(); },
              "only 100 of the 128 threads");
}

TEST_P(Simulator, ReportsAWaveOperationThatSomeLanesSkip) {
  expectError(
      [](const uint64_t *) { (void)(getLane() == 0 && loopgrid_sim_read_lane(0, 1, 3) == 0); },
      "not reached by all the lanes");
  expectError([](const uint64_t *) { loopgrid_sim_read_lane(0, 1, uint64_t{1} << getLane()); },
              "a lane that is not in its mask");
}

TEST_P(Simulator, ReportsInvalidAccesses) {
  expectError(
      [](const uint64_t *arguments) {
        loopgrid_sim_check(&getOutput(arguments) + 1, 4, "a.c:3", 0);
      },
      "at a.c:3, an access of 4 bytes is out of bounds, at offset 1024 of");
  expectError(
      [](const uint64_t *arguments) {
        loopgrid_sim_check(&getOutput(arguments) - 1, 4, "a.c:3", 0);
      },
      "at offset -4 of");
  expectError(
      [](const uint64_t *arguments) { loopgrid_sim_check(arguments, 8, "a.c:4", abi::Indirect); },
      "host pointer");
  expectError(
      [](const uint64_t *) {
        loopgrid_sim_check(getSharedMemory() + 256, 4, "a.c:5", abi::Indirect);
      },
      "beyond the block's shared memory");
}

TEST_P(Simulator, RejectsABlockBeyondTheKernelLimit) {
  expectError([](const uint64_t *) {}, "beyond the limits", 257);
}

TEST_P(Simulator, RejectsAnOutOfBoundsCopy) {
  void *memory = device->allocateMemory(8);
  EXPECT_THAT([&] { queue->zeroMemory(memory, 9); },
              ThrowsMessage<Error>(HasSubstr("out of bounds")));
  device->freeMemory(memory);
  EXPECT_EQ(device->allocateMemory(device->getMemoryBytes() + 1), nullptr);
}

INSTANTIATE_TEST_SUITE_P(WaveSizes, Simulator, testing::Values(32, 64));

} // namespace
} // namespace loopgrid
