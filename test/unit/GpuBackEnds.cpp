// Tests the contract of Device.h for the CUDA and HSA back ends, on their test doubles.
#include "doubles/Fixture.h"
#include "host/backends/common/StagedQueue.h"
#include "host/resources/MemoryPool.h"

#include <cstring>
#include <numeric>
#include <set>
#include <thread>

using namespace doubles;
using loopgrid::PinnedPool;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

constexpr size_t wordBytes = sizeof(uint32_t);
constexpr size_t chunkWords = PinnedPool::chunkBytes / wordBytes;

Words makeSequence(size_t count, uint32_t first = 1) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

Words computeExpected(Words words, uint32_t addend) {
  for (uint32_t &value : words)
    value = value * 3 + addend;
  return words;
}

class BackEnd : public DriverDoubleTest,
                public testing::WithParamInterface<loopgrid::DiscoveryResult (*)()> {
protected:
  static Session openSession() { return Session(GetParam()()); }
};

INSTANTIATE_TEST_SUITE_P(Gpu, BackEnd,
                         testing::Values(loopgrid::findAmdDevices, loopgrid::findNvidiaDevices),
                         [](const auto &info) { return info.index == 0 ? "Hsa" : "Cuda"; });

TEST_P(BackEnd, DiscoversEveryGpuWithoutInitializingIt) {
  getMachine().hardware.gpuCount = 3;
  const auto devices = GetParam()();
  ASSERT_EQ(devices->size(), 3U);
  EXPECT_EQ(devices->at(2)->getDescription(), "Double");
  EXPECT_EQ(devices->at(2)->getMemoryBytes(), getMachine().hardware.memoryBytes);
  EXPECT_THAT(getMachine().allocations, IsEmpty());
  EXPECT_EQ(
      getMachine().counts["cuDevicePrimaryCtxRetain"] + getMachine().counts["hsa_queue_create"], 0);
}

TEST_P(BackEnd, ReportsAnErrorWithoutGpus) {
  getMachine().hardware.gpuCount = 0;
  const auto devices = GetParam()();
  ASSERT_FALSE(devices);
  EXPECT_THAT(devices.error(), HasSubstr("lists no GPU"));
}

TEST_P(BackEnd, RunsOnTheSecondGpu) {
  getMachine().hardware.gpuCount = 2;
  auto devices = GetParam()();
  std::swap(devices->at(0), devices->at(1));
  Session gpu(std::move(devices));
  uint32_t *array = gpu.allocateWords(1);
  gpu.queue->zeroMemory(array, wordBytes);
  gpu.launchScaleAndAdd(*gpu.queue, array, 1, 7);
  EXPECT_EQ(gpu.readWords(array, 1), Words{7});
}

TEST_P(BackEnd, ReturnsNullWhenOutOfMemory) {
  EXPECT_EQ(openSession().device.allocateMemory(getMachine().hardware.memoryBytes + 1), nullptr);
}

TEST_P(BackEnd, FreeMemoryExcludesOtherProcessesAndIncludesCachedBlocks) {
  getMachine().hardware.otherProcessBytes = 300 << 20;
  const size_t expected =
      getMachine().hardware.memoryBytes - getMachine().hardware.otherProcessBytes;
  const Session gpu = openSession();
  loopgrid::MemoryPool pool(gpu.device, /*cachesBlocks=*/true);
  for (const size_t bytes : {1000, 5000001}) {
    const loopgrid::Address block = pool.allocateBlock(bytes);
    EXPECT_EQ(pool.queryAvailableBytes(), expected - bytes);
    pool.releaseBlock(block);
    EXPECT_EQ(pool.queryAvailableBytes(), expected);
  }
}

TEST_P(BackEnd, LoadsNothingFromAModuleForOtherGpus) {
  const std::array images{makeImage("gfx90a"), makeImage("sm_100"), makeImage("sim32")};
  EXPECT_EQ(loadImages(openSession().device, images), nullptr);
}

TEST_P(BackEnd, PassesGeometryAndArguments) {
  Session gpu = openSession();
  const auto kernel = getKernel(*gpu.program, "heavy");
  EXPECT_EQ(kernel->resources.registers, 104U);
  EXPECT_EQ(kernel->resources.sharedBytes, 1024U);
  std::array<uint64_t, 2> arguments{UINT64_MAX, 5};
  gpu.queue->launchKernel(
      *kernel, {.grid = {70000, 3, 2}, .block = {16, 8, 4}, .sharedBytes = 60000}, arguments, {});
  arguments = {};
  gpu.queue->waitUntilIdle();
  const Dispatch &dispatch = getMachine().dispatches.at(0);
  EXPECT_THAT(dispatch.grid, testing::ElementsAre(70000, 3, 2));
  EXPECT_THAT(dispatch.block, testing::ElementsAre(16, 8, 4));
  EXPECT_EQ(dispatch.sharedBytes, 61024U);
  EXPECT_THAT(dispatch.arguments, testing::ElementsAre(UINT64_MAX, 5));
}

TEST_P(BackEnd, KernelsAccessMappedHostMemory) {
  Session gpu = openSession();
  auto *shared = static_cast<uint32_t *>(gpu.device.allocateHostMemory(wordBytes));
  *shared = 2;
  gpu.launchScaleAndAdd(*gpu.queue, shared, 1, 1);
  gpu.queue->waitUntilIdle();
  EXPECT_EQ(*shared, 7U);
  gpu.device.freeHostMemory(shared);
}

TEST_P(BackEnd, CopiesEverySizeInBothDirections) {
  Session gpu = openSession();
  for (const size_t words :
       {size_t{0}, size_t{1}, size_t{16384}, size_t{16385}, chunkWords, 5 * chunkWords + 3}) {
    uint32_t *array = gpu.allocateWords(words);
    Words host = makeSequence(words);
    gpu.queue->copyToDevice(array, host.data(), words * wordBytes);
    const Words expected = host;
    host.assign(words, 0);
    EXPECT_TRUE(gpu.readWords(array, words) == expected) << words;
  }
}

TEST(HostCopy, NonTemporalCopyIsExactAtAnyAlignment) {
  const Words source = makeSequence(100000);
  const auto *from = reinterpret_cast<const char *>(source.data()) + 1;
  for (const size_t offset : {0, 1, 16, 63})
    for (const size_t bytes : {393216, 393217, 393300}) {
      std::string target(400000, 'x');
      const std::string expected = std::string(target).replace(offset, bytes, from, bytes);
      loopgrid::copyInParallel(&target[offset], from, bytes, loopgrid::StoreKind::Streaming);
      EXPECT_TRUE(target == expected) << offset << " " << bytes;
    }
}

TEST_P(BackEnd, ZeroesExactlyTheRequestedRange) {
  Session gpu = openSession();
  const Words ones(40000, ~0U);
  uint32_t *array = gpu.allocateWords(ones.size());
  for (const size_t bytes : {0, 3, 16384, 16385, 150001}) {
    gpu.queue->copyToDevice(array, ones.data(), ones.size() * wordBytes);
    gpu.queue->zeroMemory(reinterpret_cast<char *>(array) + 1, bytes);
    Words expected = ones;
    std::memset(reinterpret_cast<char *>(expected.data()) + 1, 0, bytes);
    EXPECT_TRUE(gpu.readWords(array, ones.size()) == expected) << bytes;
  }
}

TEST_P(BackEnd, ASmallRoundTripNeedsOneWait) {
  Session gpu = openSession();
  uint32_t *array = gpu.allocateWords(256);
  Words host = makeSequence(128);
  host.resize(256);
  const Words expected = computeExpected(host, 5);
  getMachine().isPaused = true;
  gpu.queue->zeroMemory(array, 256 * wordBytes);
  gpu.queue->copyToDevice(array, host.data(), 128 * wordBytes);
  gpu.launchScaleAndAdd(*gpu.queue, array, 256, 5);
  gpu.queue->copyToHost(host.data(), array, 256 * wordBytes);
  EXPECT_FALSE(gpu.queue->isIdle());
  EXPECT_LT(getMachine().countHostBytes(), size_t{1} << 20);
  getMachine().isPaused = false;
  while (!gpu.queue->isIdle()) {
  }
  EXPECT_EQ(host, expected);
}

TEST_P(BackEnd, OrdersAnUploadAfterAnOverlappingDownload) {
  Session gpu = openSession();
  const size_t words = 20000;
  uint32_t *first = gpu.allocateWords(words);
  uint32_t *second = gpu.allocateWords(words);
  Words host = makeSequence(words);
  gpu.queue->copyToDevice(first, host.data(), words * wordBytes);
  gpu.queue->copyToHost(host.data(), first, wordBytes);
  gpu.launchScaleAndAdd(*gpu.queue, first, words, 1);
  gpu.queue->copyToHost(host.data(), first, words * wordBytes);
  gpu.queue->copyToDevice(second, host.data(), words * wordBytes);
  EXPECT_TRUE(gpu.readWords(second, words) == computeExpected(makeSequence(words), 1));
}

TEST_P(BackEnd, BoundsPinnedMemoryOverManyQueues) {
  Session gpu = openSession();
  const Words host(5 * chunkWords, 9);
  uint32_t *array = gpu.allocateWords(host.size());
  std::vector<std::unique_ptr<loopgrid::Queue>> queues;
  for (int count = 0; count < 6; ++count)
    queues.emplace_back(gpu.device.createQueue())
        ->copyToDevice(array, host.data(), host.size() * wordBytes);
  // The first two queues acquire four chunks each, and the others one.
  EXPECT_EQ(getMachine().countHostBytes() / PinnedPool::chunkBytes,
            PinnedPool::defaultChunkLimit + 4);
}

TEST_P(BackEnd, ALargeCopyDoesNotWaitForAnAsyncKernel) {
  Session gpu = openSession();
  const Words start = makeSequence(6 * chunkWords);
  Words host(start.size());
  uint32_t *array = gpu.allocateWords(host.size());
  gpu.queue->copyToDevice(array, start.data(), start.size() * wordBytes);
  gpu.queue->waitUntilIdle();
  getMachine().isPaused = true;
  gpu.launchScaleAndAdd(*gpu.queue, array, host.size(), 5);
  gpu.queue->markLongRunning();
  gpu.queue->copyToHost(host.data(), array, host.size() * wordBytes);
  EXPECT_EQ(host.front(), 0U);
  getMachine().isPaused = false;
  gpu.queue->waitUntilIdle();
  EXPECT_EQ(host, computeExpected(start, 5));
}

TEST_P(BackEnd, PreservesOrderWithManyPendingCommands) {
  Session gpu = openSession();
  uint32_t *array = gpu.allocateWords(1);
  uint32_t *temporary = gpu.allocateWords(1);
  uint32_t expected = 0;
  gpu.queue->zeroMemory(array, wordBytes);
  for (uint32_t step = 0; step < 300; ++step) {
    gpu.launchScaleAndAdd(*gpu.queue, array, 1, step);
    expected = expected * 3 + step;
    gpu.queue->copyOnDevice(temporary, array, wordBytes);
    std::swap(array, temporary);
  }
  EXPECT_EQ(gpu.readWords(array, 1), Words{expected});
}

/// Updates one array from several queues, ordered only by `waitForQueue`.
TEST_P(BackEnd, PreservesDependenciesAcrossQueues) {
  Session gpu = openSession();
  uint32_t *array = gpu.allocateWords(1);
  uint32_t *temporary = gpu.allocateWords(1);
  const std::array queues{gpu.device.createQueue(), gpu.device.createQueue(),
                          gpu.device.createQueue()};
  loopgrid::Queue *queue = queues[0].get();
  uint32_t expected = 0, host = 0;
  queue->zeroMemory(array, wordBytes);
  for (uint32_t step = 0; step < 3000; ++step) {
    const uint32_t operation = getMachine().random() % 200;
    if (operation < 90) {
      gpu.launchScaleAndAdd(*queue, array, 1, step);
      expected = expected * 3 + step;
    } else if (operation < 160) {
      queue->copyOnDevice(temporary, array, wordBytes);
      std::swap(array, temporary);
    } else {
      if (operation == 199)
        queue->copyToHost(&host, array, wordBytes);
      loopgrid::Queue *next = queues[step % 3].get();
      next->waitForQueue(*std::exchange(queue, next));
      if (operation == 199)
        queue->copyToDevice(array, &host, wordBytes);
    }
  }
  gpu.queue->waitForQueue(*queue);
  EXPECT_EQ(gpu.readWords(array, 1), Words{expected});
}

TEST_P(BackEnd, SupportsConcurrentThreads) {
  Session gpu = openSession();
  const size_t words = 17000;
  std::array<std::jthread, 12> threads;
  for (uint32_t addend = 0; addend < threads.size(); ++addend)
    threads[addend] = std::jthread([&gpu, addend, array = gpu.allocateWords(words)] {
      const auto queue = gpu.device.createQueue();
      Words host = makeSequence(words, addend);
      queue->copyToDevice(array, host.data(), words * wordBytes);
      gpu.launchScaleAndAdd(*queue, array, words, addend);
      queue->copyToHost(host.data(), array, words * wordBytes);
      queue->waitUntilIdle();
      EXPECT_TRUE(host == computeExpected(makeSequence(words, addend), addend));
    });
}

TEST_P(BackEnd, AMemoryFaultNamesTheNest) {
  Session gpu = openSession();
  gpu.launchScaleAndAdd(*gpu.queue, gpu.allocateWords(1), 1, 0, 11);
  gpu.queue->waitUntilIdle();
  EXPECT_THAT(
      catchErrorMessage([&] {
        gpu.launchScaleAndAdd(*gpu.queue, nullptr, 1, 0, 12);
        gpu.queue->waitUntilIdle();
      }),
      testing::ContainsRegex("(0xbad000|ILLEGAL_ADDRESS.), while running the nest at nest.c:12$"));
}

TEST_P(BackEnd, ATrapNamesTheNest) {
  Session gpu = openSession();
  EXPECT_THAT(catchErrorMessage([&] {
                gpu.queue->launchKernel(*getKernel(*gpu.program, "trap"), {}, {}, {"trap.c", 3});
                gpu.queue->waitUntilIdle();
              }),
              HasSubstr("the nest at trap.c:3"));
}

TEST_P(BackEnd, AFailedCopyDoesNotModifyHostMemory) {
  Session gpu = openSession();
  getMachine().failCopies = true;
  uint32_t host = 5;
  gpu.queue->copyToHost(&host, gpu.allocateWords(1), wordBytes);
  EXPECT_THAT(catchErrorMessage([&] { gpu.queue->waitUntilIdle(); }), HasSubstr("failed"));
  EXPECT_EQ(host, 5U);
}

/// Covers every driver call that a back end makes. Sets `finished` before teardown.
void callEveryEntryPoint(loopgrid::DiscoveryResult discovery, bool &finished) {
  Session gpu(std::move(discovery));
  gpu.device.getDescription();
  gpu.device.getMemoryBytes();
  const size_t words = 17000;
  uint32_t *array = gpu.allocateWords(2 * words);
  const auto heavy = getKernel(*gpu.program, "heavy");
  const auto other = gpu.device.createQueue();
  Words host = makeSequence(words);
  other->zeroMemory(array, words * wordBytes);
  other->copyToDevice(array, host.data(), words * wordBytes);
  other->launchKernel(*heavy, {.sharedBytes = 60000}, std::array<uint64_t, 2>{}, {});
  other->copyOnDevice(array + words, array, words * wordBytes);
  gpu.queue->waitForQueue(*other);
  gpu.launchScaleAndAdd(*gpu.queue, array + words, words, 1);
  EXPECT_TRUE(gpu.readWords(array + words, words) == computeExpected(host, 1));
  finished = getMachine().failedCallName.empty();
}

TEST_P(BackEnd, ReportsAFailureOfEachCall) {
  std::set<std::string> failures;
  for (uint64_t call = 0;; ++call) {
    resetDoubles();
    getMachine().failingCall = call;
    bool finished = false;
    const std::string error =
        catchErrorMessage([&] { callEveryEntryPoint(GetParam()(), finished); });
    const std::string failed = getMachine().failedCallName;
    SCOPED_TRACE("call " + std::to_string(call) + ", " + failed);
    ASSERT_THAT(getMachine().violations, IsEmpty());
    if (failed.empty())
      break;
    failures.insert(failed);
    if (finished) {
      ASSERT_EQ(error, "");
    } else {
      ASSERT_THAT(error, HasSubstr(failed + " failed: the double's error"));
      expectNoLeak();
    }
  }
  EXPECT_GE(failures.size(), 26U);
}

} // namespace
