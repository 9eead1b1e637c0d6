// Calls the runtime as compiled code does, and tests nest placement and data transfers.
#include "TestNest.h"

#include <gmock/gmock.h>
#include <openacc.h>

#include <deque>
#include <numeric>
#include <random>
#include <sys/mman.h>
#include <thread>

namespace loopgrid {
namespace {

using testing::ExitedWithCode;

constexpr int64_t elementCount = 1000;
constexpr abi::Span fullSpan{0, elementCount * sizeof(int)};

int *castToInts(char *pointer) { return reinterpret_cast<int *>(pointer); }

/// `to[i] = from[i] + 1`
ExecutionPath launchIncrement(TestNest &nest, const ScopedConstruct &region, int *to, int *from) {
  nest.clear();
  nest.addArray(abi::Writes, to, {}, fullSpan);
  nest.addArray(abi::Reads, from, fullSpan);
  return nest.launchNest(region, [](char *const *arrays) {
    for (int64_t i = 0; i < elementCount; ++i)
      castToInts(arrays[0])[i] = castToInts(arrays[1])[i] + 1;
  });
}

class Launches : public testing::Test {
protected:
  /// Threads cache their streams, so the fake devices must outlive the tests.
  static FakeGpu &createGpu(DeviceKind type = DeviceKind::Nvidia) {
    static auto &gpus = *new std::deque<FakeGpu>;
    return gpus.emplace_back(type);
  }
  Launches() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    HostThread::getCurrent().selection.selectDevice(gpu);
  }

  FakeGpu &gpu = createGpu();
  FakeDevice &device = gpu.fake;
  std::vector<int> a = std::vector<int>(elementCount + 1, 1);
  std::vector<int> b = std::vector<int>(elementCount + 1, 0);
  TestNest nest;
};

TEST_F(Launches, UploadInputsAndDownloadOutputs) {
  EXPECT_EQ(launchIncrement(nest, ScopedConstruct(Directive::Loopgrid), b.data(), a.data()),
            ExecutionPath::Device);
  EXPECT_EQ(b[elementCount - 1], 2);
  EXPECT_EQ(device.bytesIn, fullSpan.end);
  EXPECT_EQ(device.bytesOut, fullSpan.end);
}

TEST_F(Launches, DoNotCopyPresentDataAndWaitOnce) {
  const ScopedConstruct inputs(Directive::Data, makeClause(DataAction::CopyIn, a));
  const ScopedConstruct outputs(Directive::Data, makeClause(DataAction::Create, b));
  launchIncrement(nest, ScopedConstruct(Directive::Parallel), b.data(), a.data());
  const std::array<size_t, 3> before{device.copyCount, device.allocationCount,
                                     device.waitCount + 1};
  {
    const ScopedConstruct region(Directive::Kernels, makeClause(DataAction::Present, a));
    launchIncrement(nest, region, b.data(), a.data());
    launchIncrement(nest, region, b.data(), a.data());
    int unwritten = 0;
    loopgrid_read(region.construct, &unwritten, &a[5], sizeof unwritten, true);
    EXPECT_EQ(unwritten, 1);
  }
  EXPECT_EQ((std::array<size_t, 3>{device.copyCount, device.allocationCount, device.waitCount}),
            before);
  EXPECT_EQ(b[0], 0);
}

TEST_F(Launches, WriteOnlyTheDeviceCopyOfPresentDataUnderOpenAcc) {
  {
    const ScopedConstruct data(Directive::Data, makeClause(DataAction::Copy, a));
    const ScopedConstruct region(Directive::Serial);
    int value = 42;
    loopgrid_write(region.construct, &a[3], &value, sizeof value);
    value = 0;
    loopgrid_read(region.construct, &value, &a[3], sizeof value, false);
    EXPECT_EQ(value, 42);
    EXPECT_EQ(a[3], 1);
  }
  EXPECT_EQ(a[3], 42);
}

TEST_F(Launches, KeepATimeLoopsArraysOnTheDevice) {
  nest.nest.flags |= abi::MayLaunchRepeatedly;
  {
    const ScopedConstruct region(Directive::Loopgrid);
    for (int step = 0; step < 10; ++step) {
      launchIncrement(nest, region, b.data(), a.data());
      a.swap(b);
    }
  }
  EXPECT_EQ(a[7], 11);
  EXPECT_EQ(device.bytesIn, fullSpan.end);
  EXPECT_EQ(device.bytesOut, 2 * fullSpan.end);
}

TEST_F(Launches, RunSeriallyWhereAliasedDataIsResident) {
  EXPECT_EQ(launchIncrement(nest, ScopedConstruct(Directive::Loopgrid), &a[1], a.data()),
            ExecutionPath::SerialLoop);
  EXPECT_EQ(device.copyCount, 0U);
  {
    const ScopedConstruct data(Directive::Data, makeClause(DataAction::Copy, b));
    EXPECT_EQ(launchIncrement(nest, ScopedConstruct(Directive::Loopgrid), &b[1], b.data()),
              ExecutionPath::Device);
    EXPECT_EQ(device.lastScheduleKind, ScheduleKind::Serial);
  }
  EXPECT_EQ(b[elementCount], elementCount);
}

TEST_F(Launches, RunOnTheHostWhenAHoistedLoadIsOverwritten) {
  const ScopedConstruct data(Directive::Data, makeClause(DataAction::Copy, a));
  nest.addArray(abi::Writes, a.data(), {}, fullSpan);
  nest.addArray(abi::Reads | abi::ReadByHost, &a[3], {0, sizeof(int)});
  EXPECT_EQ(nest.launchNest(ScopedConstruct(Directive::Loopgrid), [](char *const *) {}),
            ExecutionPath::SerialLoop);
}

TEST_F(Launches, PassDevicePointersUntranslated) {
  auto *memory = static_cast<int *>(acc_malloc(fullSpan.end));
  acc_memcpy_to_device(memory, a.data(), fullSpan.end);
  launchIncrement(nest, ScopedConstruct(Directive::Loopgrid), b.data(), memory);
  EXPECT_EQ(b[9], 2);
  EXPECT_EQ(device.bytesIn, fullSpan.end);
  nest.footprints[0].isKnown = 0;
  EXPECT_EXIT(nest.launchNest(ScopedConstruct(Directive::Loopgrid), {}), ExitedWithCode(1),
              "test.c:9: cannot determine this nest's footprint in 'a'");
  acc_free(memory);
  EXPECT_EXIT(acc_free(memory), ExitedWithCode(1), "acc_free: .* already been freed");
}

TEST_F(Launches, FlagWritesToExternalMemoryOnAmdGpus) {
  FakeGpu &amdGpu = createGpu(DeviceKind::Amd);
  HostThread::getCurrent().selection.selectDevice(amdGpu);
  const auto isOutputExternal = [&](int *output) {
    EXPECT_EQ(launchIncrement(nest, ScopedConstruct(Directive::Parallel), output, a.data()),
              ExecutionPath::Device);
    return amdGpu.fake.lastMayWriteExternalMemory.load();
  };
  EXPECT_FALSE(isOutputExternal(b.data()));
  auto *allocated = static_cast<int *>(acc_malloc(fullSpan.end));
  EXPECT_FALSE(isOutputExternal(allocated));
  acc_free(allocated);
  {
    const ScopedConstruct data(Directive::Data, makeClause(DataAction::Create, b));
    EXPECT_FALSE(isOutputExternal(b.data()));
  }
  std::vector<int> external(elementCount);
  {
    const ScopedConstruct data(Directive::Data, makeClause(DataAction::DevicePointer, external));
    EXPECT_TRUE(isOutputExternal(external.data()));
  }
  acc_map_data(b.data(), external.data(), fullSpan.end);
  EXPECT_TRUE(isOutputExternal(b.data()));
  acc_unmap_data(b.data());
}

TEST_F(Launches, UseTheCpuWhenAFootprintIsUnknown) {
  nest.addArray(abi::Reads, a.data(), {}).isKnown = 0;
  EXPECT_EQ(nest.launchNest(ScopedConstruct(Directive::Loopgrid), [](char *const *) {}),
            ExecutionPath::CpuThreads);
  const auto setDefaultPresent = [](Construct *c) {
    loopgrid_set(c, abi::Setting::DefaultPresent, 1);
  };
  EXPECT_EXIT(nest.launchNest(ScopedConstruct(Directive::Parallel, setDefaultPresent), {}),
              ExitedWithCode(1), "test.c:9: 'a' .* is not present");
}

TEST_F(Launches, RejectPartlyPresentDataExceptUnderPragmaLoopgrid) {
  std::span half(a.data(), elementCount / 2);
  const ScopedConstruct data(Directive::Data, makeClause(DataAction::Copy, half));
  EXPECT_EQ(launchIncrement(nest, ScopedConstruct(Directive::Loopgrid), b.data(), a.data()),
            ExecutionPath::CpuThreads);
  EXPECT_EXIT(launchIncrement(nest, ScopedConstruct(Directive::Parallel), b.data(), a.data()),
              ExitedWithCode(1), "test.c:9: 'a' .* only partly present.*2000 bytes");
}

TEST_F(Launches, FallBackToTheCpuWhenOutOfMemoryUnderPragmaLoopgrid) {
  device.capacity = 1000;
  EXPECT_EQ(launchIncrement(nest, ScopedConstruct(Directive::Loopgrid), b.data(), a.data()),
            ExecutionPath::CpuThreads);
  EXPECT_EQ(b[0], 2);
  EXPECT_EXIT(launchIncrement(nest, ScopedConstruct(Directive::Parallel), b.data(), a.data()),
              ExitedWithCode(1), "test.c:9: out of device memory");
}

TEST_F(Launches, ReportTheTargetsFlagForAGpuWithoutAnImage) {
  device.hasCode = false;
  EXPECT_EXIT(launchIncrement(nest, ScopedConstruct(Directive::Parallel), b.data(), a.data()),
              ExitedWithCode(1), "no code for Fake GPU.* -fplugin-arg-loopgrid-targets=gfx000");
}

TEST_F(Launches, RejectAnAbiVersionMismatch) {
  EXPECT_EXIT(loopgrid_open(abi::version + 1, Directive::Data, "old.c", 3), ExitedWithCode(1),
              "old.c:3: .* recompile");
}

TEST_F(Launches, DoNotBlockUnderAsync) {
  acc_copyin(a.data(), fullSpan.end);
  acc_create(b.data(), fullSpan.end);
  const auto setAsync = [](Construct *c) { loopgrid_set(c, abi::Setting::Async, 4); };
  launchIncrement(nest, ScopedConstruct(Directive::Parallel, setAsync), b.data(), a.data());
  EXPECT_FALSE(acc_async_test(4));
  acc_wait_async(4, 5);
  acc_copyout_async(b.data(), fullSpan.end, 5);
  EXPECT_EQ(b[0], 0);
  acc_wait(5);
  EXPECT_EQ(b[0], 2);
  EXPECT_TRUE(acc_async_test_all());
  EXPECT_FALSE(acc_is_present(b.data(), fullSpan.end));
}

TEST_F(Launches, ReadZerosSpeculativelyFromAnInvalidAddress) {
  void *page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const ScopedConstruct region(Directive::Loopgrid);
  for (const void *address : {page, static_cast<void *>(nullptr), static_cast<void *>(a.data())}) {
    int value = -1;
    loopgrid_read(region.construct, &value, address, sizeof value, true);
    EXPECT_EQ(value, address == a.data() ? 1 : 0);
  }
  munmap(page, 4096);
}

int inspectionCount = 0;

TEST_F(Launches, InspectAgainOnlyAfterTheIndicesChange) {
  inspectionCount = 0;
  nest.nest.flags |= abi::MayLaunchRepeatedly;
  nest.nest.inspector = [](const uint64_t *, abi::Footprint *footprints, uint64_t part, uint64_t) {
    if (part != 0)
      return;
    ++inspectionCount;
    const int64_t index = *castToInts(footprints[0].pointer);
    footprints[1].isKnown = 1;
    footprints[1].read = footprints[1].written = {4 * index, 4 * index + 4};
  };
  nest.addArray(abi::Reads | abi::Inspected, a.data(), {0, sizeof(int)});
  nest.addArray(abi::Reads | abi::Writes, b.data(), {}).isKnown = 0;
  {
    const ScopedConstruct region(Directive::Loopgrid);
    for (int step = 0; step < 6; ++step) {
      if (step == 4)
        loopgrid_write(region.construct, a.data(), &step, sizeof step);
      EXPECT_EQ(
          nest.launchNest(
              region, [](char *const *arrays) { ++castToInts(arrays[1])[*castToInts(arrays[0])]; }),
          ExecutionPath::Device);
    }
  }
  EXPECT_EQ(inspectionCount, 2);
  EXPECT_EQ(b[1], 4);
  EXPECT_EQ(b[4], 2);
}

TEST_F(Launches, TakeBoundsFromAccMallocOnTheCpu) {
  acc_set_device_type(acc_device_host);
  inspectionCount = 0;
  nest.nest.inspector = [](const uint64_t *, abi::Footprint *, uint64_t part, uint64_t) {
    if (part == 0)
      ++inspectionCount;
  };
  const auto launchGather = [&](int *to, int *from) {
    nest.clear();
    nest.addArray(abi::Writes, to, {}, fullSpan);
    nest.addArray(abi::Reads, from, {}).isKnown = 0;
    return nest.launchNest(ScopedConstruct(Directive::Loopgrid), [](char *const *) {});
  };
  int *block = static_cast<int *>(acc_malloc(2 * sizeof(int) * elementCount));
  EXPECT_EQ(launchGather(a.data(), block + 5), ExecutionPath::CpuThreads);
  EXPECT_EQ(inspectionCount, 0);
  EXPECT_EQ(launchGather(block + elementCount, block), ExecutionPath::SerialLoop);
  EXPECT_GT(inspectionCount, 0);
  acc_free(block);
}

TEST_F(Launches, CopyIndirectArraysAndPassTheirAddressTable) {
  struct Row {
    int *begin, *end;
  };
  std::array<Row, 3> rows{{{&a[10], &a[13]}, {nullptr, nullptr}, {b.data(), &b[2]}}};
  nest.nest.flags |= abi::MayLaunchRepeatedly;
  nest.nest.inspector = [](const uint64_t *, abi::Footprint *footprints, uint64_t part, uint64_t) {
    if (part != 0)
      return;
    for (const Row &row : std::span(reinterpret_cast<Row *>(footprints[0].pointer), 3))
      loopgrid_inspect_row(0, &row.begin, 0, 4 * (row.end - row.begin), true);
  };
  nest.addArray(abi::Reads | abi::HoldsPointers | abi::Inspected, rows.data(), {0, sizeof rows});
  nest.nest.toDeviceTableSlot = nest.arguments.size();
  nest.arguments.insert(nest.arguments.end(), 2, 0);
  const auto body = [](char *const *arrays) {
    const std::span table(reinterpret_cast<const abi::AddressRange *>(arrays[1]),
                          toAddress(arrays[2]));
    for (const Row &row : std::span(reinterpret_cast<Row *>(arrays[0]), 3)) {
      Address address = toAddress(row.begin);
      for (const abi::AddressRange &range : table)
        address += toAddress(row.begin) - range.begin < range.bytes ? range.offset : 0;
      for (int &value : std::span(reinterpret_cast<int *>(address), row.end - row.begin))
        value += 5;
    }
  };
  {
    const ScopedConstruct region(Directive::Loopgrid);
    EXPECT_EQ(nest.launchNest(region, body), ExecutionPath::Device);
    const size_t copies = device.copyCount;
    EXPECT_EQ(nest.launchNest(region, body), ExecutionPath::Device);
    EXPECT_EQ(device.copyCount, copies);
    EXPECT_EQ(a[12], 1);
  }
  EXPECT_EQ((std::array{a[12], a[13], b[1], b[2]}), (std::array{11, 1, 10, 0}));
  EXPECT_EQ(rows[0].begin, &a[10]);
  rows[2] = {&a[12], &a[14]};
  EXPECT_EQ(nest.launchNest(ScopedConstruct(Directive::Loopgrid), body), ExecutionPath::SerialLoop);
}

TEST_F(Launches, ShareDataBetweenThreads) {
  std::vector<std::thread> threads;
  std::vector<std::vector<int>> outputs(8, b);
  threads.reserve(outputs.size());
  for (std::vector<int> &output : outputs)
    threads.emplace_back([&] {
      HostThread::getCurrent().selection.selectDevice(gpu);
      TestNest threadNest;
      for (int iteration = 0; iteration < 50; ++iteration)
        launchIncrement(threadNest,
                        ScopedConstruct(Directive::Parallel, makeClause(DataAction::CopyIn, a)),
                        output.data(), a.data());
    });
  for (std::thread &thread : threads)
    thread.join();
  for (const std::vector<int> &output : outputs)
    EXPECT_EQ(std::accumulate(output.begin(), output.end(), 0), 2 * elementCount);
  EXPECT_TRUE(gpu.data.empty());
}

/// Runs random launches, reads, writes and flushes on `arena`, and serially on `expected`. The last
/// bytes of each cache line simulate another thread's data, and change at every step.
class RandomRegion {
public:
  static constexpr size_t lineBytes = 64, ownBytes = 56, lineCount = 64,
                          arenaBytes = lineBytes * lineCount;

  RandomRegion(unsigned seed, bool hasOtherThread) : random(seed), hasOtherThread(hasOtherThread) {
    std::ranges::generate(arena, std::ref(random));
    expected = arena;
  }

  void runStep(const ScopedConstruct &region) {
    const size_t offset = random() % lineCount * lineBytes + random() % ownBytes;
    char byte = static_cast<char>(random());
    const unsigned operation = random() % 16;
    if (operation < 7) {
      launchRandomNest(region, operation == 0);
    } else if (operation < 11) {
      loopgrid_read(region.construct, &byte, &arena[offset], 1, false);
      ASSERT_EQ(byte, expected[offset]);
    } else if (operation < 15) {
      loopgrid_write(region.construct, &arena[offset], &byte, 1);
      expected[offset] = byte;
    } else {
      const bool writes = random() % 2 == 0;
      loopgrid_flush(region.construct, writes);
      ASSERT_EQ(arena, expected);
      if (writes)
        arena[offset] = expected[offset] = byte;
    }
    for (size_t otherOffset = ownBytes; hasOtherThread && otherOffset < arenaBytes;
         otherOffset += lineBytes)
      arena[otherOffset] = ++expected[otherOffset];
  }

  std::string arena = std::string(arenaBytes, 0), expected;

private:
  void launchRandomNest(const ScopedConstruct &region, bool onHost) {
    const int64_t readFrom = random() % (arenaBytes - 600);
    const abi::Span read{readFrom, readFrom + static_cast<int64_t>(random() % 600)};
    const int64_t runBytes = 1 + random() % 48;
    const int64_t runCount = 1 + random() % 6;
    const int64_t first =
        random() % (lineCount - 6) * lineBytes + random() % (ownBytes - runBytes + 1);
    const bool isExact = random() % 2 == 0;
    nest.clear();
    nest.satisfiedPreconditions = onHost ? 0U : abi::RuntimeChecksHold;
    nest.variants[1].info.preconditions = abi::RuntimeChecksHold;
    abi::Footprint &footprint =
        nest.addArray(abi::Reads | abi::Writes, arena.data(), read,
                      {first, first + (runCount - 1) * int64_t{lineBytes} + runBytes});
    footprint.runBytes = isExact ? runBytes : 0;
    footprint.count[1] = runCount;
    footprint.pitch[1] = lineBytes;
    const auto body = [=](char *const *arrays) {
      unsigned sum = 0;
      for (int64_t offset = read.begin; offset < read.end; ++offset)
        sum = offset % lineBytes < ownBytes ? sum * 3 + arrays[0][offset] : sum;
      for (int64_t index = 0; index < runCount * runBytes; index += isExact ? 1 : 1 + sum % 3)
        arrays[0][first + index / runBytes * lineBytes + index % runBytes] =
            static_cast<char>(sum + index);
    };
    nest.launchNest(region, body);
    char *const reference = expected.data();
    body(&reference);
  }

  std::mt19937 random;
  bool hasOtherThread;
  TestNest nest{abi::MayLaunchRepeatedly};
};

TEST_F(Launches, MatchTheSerialResultAndPreserveOtherThreadsWrites) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    const bool partIsPresent = seed % 3 == 0;
    RandomRegion test(seed, !partIsPresent);
    std::span part(&test.arena[1024], partIsPresent ? 2048 : 0);
    {
      const ScopedConstruct data(Directive::Data, makeClause(DataAction::Copy, part));
      const ScopedConstruct region(Directive::Loopgrid);
      for (int step = 0; step < 80; ++step)
        ASSERT_NO_FATAL_FAILURE(test.runStep(region)) << "seed " << seed << ", step " << step;
    }
    ASSERT_EQ(test.arena, test.expected) << "seed " << seed;
  }
  EXPECT_GT(device.launchCount, 3000U);
}

TEST(CostModel, OffloadsOnceSavingsExceedTransferAndStartupCost) {
  std::atomic<double> savings = 0;
  const WorkEstimate triad{
      .work = 5e7, .touchedBytes = 24e7, .transferBytes = 24e7, .hostThreads = 16};
  const auto countLaunchesUntilOffload = [&](const WorkEstimate &estimate, bool isStarted) {
    BreakEvenTracker tracker;
    int launches = 0;
    while (launches < 10000 && !tracker.shouldOffload(estimate, isStarted, savings))
      ++launches;
    return launches;
  };
  EXPECT_EQ(
      countLaunchesUntilOffload({.work = 2e4, .touchedBytes = 1e4, .transferBytes = 1e4}, true),
      10000);
  EXPECT_EQ(
      countLaunchesUntilOffload({.work = 1e12, .transferBytes = 1e9, .hostThreads = 16}, false), 0);
  savings = 0;
  EXPECT_THAT(countLaunchesUntilOffload(triad, true),
              testing::AllOf(testing::Gt(0), testing::Lt(10)));
  EXPECT_THAT(countLaunchesUntilOffload(triad, false),
              testing::AllOf(testing::Gt(50), testing::Lt(200)));
}

} // namespace
} // namespace loopgrid
