// Tests the data environment against a reference model, and its components.
#include "FakeDevice.h"

#include "host/launch/DataClauses.h"
#include "host/support/Settings.h"

#include <gmock/gmock.h>

#include <bitset>
#include <random>

namespace loopgrid {
namespace {

using enum abi::DataAction;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

Settings parseVariables(std::map<std::string, const char *> variables) {
  return parseSettings([&](const char *name) { return variables[name]; });
}

TEST(Settings, ParsesDeviceTypesNumbersAndRanks) {
  EXPECT_EQ(parseVariables({}).deviceType, DeviceKind::Default);
  EXPECT_EQ(parseVariables({{"ACC_DEVICE_TYPE", " RADEON\r"}}).deviceType, DeviceKind::Amd);
  EXPECT_EQ(parseVariables({{"ACC_DEVICE_TYPE", "host"}, {"LOOPGRID_DEVICE", "sim64"}}).deviceType,
            DeviceKind::Sim64);
  EXPECT_EQ(parseVariables({{"ACC_DEVICE_TYPE", "host"}, {"LOOPGRID_DEVICE", "auto"}}).deviceType,
            DeviceKind::Host);
  EXPECT_EQ(parseVariables({{"SLURM_LOCALID", "0"}, {"OMPI_COMM_WORLD_LOCAL_RANK", "3"}}).localRank,
            3U);
  EXPECT_EQ(parseVariables({{"LOOPGRID_MAX_THREADS", "128"}}).geometry.maxBlockSize, 128U);
  EXPECT_FALSE(parseVariables({{"ACC_DEVICE_NUM", ""}}).deviceNumber);
}

TEST(Settings, ErrorNamesTheVariableAndInvalidValue) {
  for (const char *name : {"LOOPGRID_DEVICE", "LOOPGRID_TRACE", "ACC_DEVICE_TYPE", "ACC_DEVICE_NUM",
                           "LOOPGRID_BLOCKS", "LOOPGRID_MAX_THREADS"})
    for (const char *value : {"-1", "1x", "99999999999999999999", "%s"})
      EXPECT_THAT([&] { parseVariables({{name, value}}); },
                  ThrowsMessage<Error>(AllOf(HasSubstr(name), HasSubstr(value))));
}

TEST(Settings, ParsesOrRejectsRandomInput) {
  const std::array names = {"LOOPGRID_DEVICE",  "LOOPGRID_TRACE",      "LOOPGRID_BLOCKS",
                            "LOOPGRID_THREADS", "LOOPGRID_MAX_BLOCKS", "LOOPGRID_MAX_THREADS",
                            "LOOPGRID_VARIANT", "ACC_DEVICE_TYPE",     "ACC_DEVICE_NUM",
                            "SLURM_LOCALID"};
  const std::array fragments = {"0",   "1",    "7",    "2147483647", "4294967296", "-", "+",
                                " ",   "\r\n", "0x",   "e3",         ".",          ",", "cpu",
                                "sim", "32",   "HOST", "%n",         "\xff"};
  std::mt19937 random(3);
  int acceptedCount = 0;
  for (int iteration = 0; iteration < 20000; ++iteration) {
    const char *name = names[random() % names.size()];
    std::string value;
    for (size_t count = random() % 4; count > 0; --count)
      value += fragments[random() % fragments.size()];
    try {
      const uint64_t blocks = parseVariables({{name, value.c_str()}}).geometry.blockCount;
      if (name == std::string("LOOPGRID_BLOCKS")) {
        ASSERT_EQ(blocks, std::strtod(value.c_str(), nullptr)) << value;
      }
      ++acceptedCount;
    } catch (const Error &error) {
      ASSERT_THAT(error.what(), HasSubstr(name));
    }
  }
  EXPECT_GT(acceptedCount, 5000);
}

TEST(RangeSet, MatchesABitmapModel) {
  std::mt19937 random(1);
  RangeSet set;
  std::bitset<80> model;
  for (int step = 0; step < 3000; ++step) {
    const Range range = Range::fromSize(Address{random() % 64}, random() % 12);
    const std::bitset<80> bits = ~(~std::bitset<80>() << range.size()) << range.begin;
    ASSERT_EQ(set.overlapsRange(range), (model & bits).any());
    ASSERT_EQ(set.contains(range), (model & bits) == bits);
    RangeSet gaps;
    set.findGaps(range, gaps);
    for (Address address = 0; address < model.size(); ++address)
      ASSERT_EQ(gaps.overlapsRange(Range::fromSize(address, 1)), bits[address] && !model[address]);
    const bool isInsertion = random() % 2 == 0;
    isInsertion ? set.addRange(range) : set.removeRange(range);
    model = isInsertion ? model | bits : model & ~bits;
  }
}

TEST(MemoryPool, CachesBlocksAndFreesThemWhenOutOfMemory) {
  FakeDevice device;
  MemoryPool pool(device, true);
  for (int iteration = 0; iteration < 10; ++iteration)
    pool.releaseBlock(pool.allocateBlock((10 << 20) - iteration));
  EXPECT_EQ(device.allocationCount, 1U);
  const Address largeBlock = pool.allocateBlock(device.capacity - 1000);
  ASSERT_NE(largeBlock, 0U);
  EXPECT_EQ(pool.findBlock(largeBlock + 77), Range::fromSize(largeBlock, device.capacity - 1000));
  EXPECT_EQ(pool.allocateBlock(1 << 20), 0U);
}

TEST(MemoryPool, AllocatesExactSizesWithoutCaching) {
  FakeDevice device;
  MemoryPool pool(device, false);
  const Address block = pool.allocateBlock(13);
  EXPECT_EQ(device.allocatedBytes, 13U);
  pool.releaseBlock(block);
  EXPECT_EQ(device.allocatedBytes, 0U);
}

class DataEnvironmentTest : public testing::Test {
protected:
  static DataClauses makeClause(abi::DataAction action, const void *base, int64_t bytes,
                                int64_t offset = 0, const void *parent = nullptr) {
    DataClauses clauses;
    clauses.addClause(action, "a[0:n]", base, parent, offset, bytes);
    return clauses;
  }
  void enterData(DataClauses &&clauses) {
    clauses.mapSections(gpu, stream, Lifetime::Dynamic, false);
  }
  template <class T>
  T *getDevicePointer(T *host) {
    stream.waitUntilIdle();
    return reinterpret_cast<T *>(
        toAddress(host) + gpu.data.findMapping(Range::fromSize(host, 1)).value().deviceOffset);
  }

  FakeGpu gpu;
  Stream &stream = gpu.acquireStream();
};

/// A mapping in the reference model, which stores them in a vector.
struct ModelMapping {
  Range range;
  int structured = 0, dynamic = 0;
  std::string device;
};

TEST_F(DataEnvironmentTest, MatchesAReferenceModel) {
  std::mt19937 random(2);
  std::string host(256, 0);
  std::string expected = host;
  std::vector<ModelMapping> model;
  std::vector<std::pair<Range, DataClauses>> regions;
  const auto findMapping = [&](Range range) {
    return std::ranges::find_if(model,
                                [&](auto &mapping) { return mapping.range.overlapsRange(range); });
  };
  const auto getOffset = [&](Range range) { return range.begin - toAddress(host.data()); };
  const auto copyToExpected = [&](const ModelMapping &from, Range range) {
    expected.replace(getOffset(range), range.size(), from.device, range.begin - from.range.begin,
                     range.size());
  };
  const auto removeIfUnused = [&](Range range) {
    if (const auto found = findMapping(range); found->structured + found->dynamic == 0) {
      copyToExpected(*found, range);
      model.erase(found);
    }
  };

  for (int step = 0; step < 5000; ++step) {
    const Range range = Range::fromSize(&host[random() % 28 * 8], 8 * (1 + random() % 4));
    DataClauses clauses = makeClause(Copy, range.data(), range.size());
    auto found = findMapping(range);
    const unsigned operation = random() % 8;
    if (found != model.end() && !found->range.contains(range)) {
      ASSERT_THROW(clauses.mapSections(gpu, stream, Lifetime::Dynamic, false), Error);
    } else if (operation < 2) {
      if (found == model.end())
        found = model.insert(found, {range, 0, 0, host.substr(getOffset(range), range.size())});
      ++(operation == 0 ? found->dynamic : found->structured);
      clauses.mapSections(gpu, stream, operation == 0 ? Lifetime::Dynamic : Lifetime::Structured,
                          false);
      if (operation == 1)
        regions.emplace_back(range, clauses);
    } else if (operation < 4 && !regions.empty()) {
      regions.back().second.unmapSections(gpu, stream, true);
      --findMapping(regions.back().first)->structured;
      removeIfUnused(regions.back().first);
      regions.pop_back();
    } else if (operation < 6) {
      clauses.exitData(gpu, stream, operation == 5);
      if (found != model.end()) {
        found->dynamic = operation == 5 ? 0 : std::max(found->dynamic - 1, 0);
        removeIfUnused(range);
      }
    } else if (found != model.end()) {
      *getDevicePointer(range.data()) = found->device[range.begin - found->range.begin] = random();
      host[getOffset(range) + 1] = expected[getOffset(range) + 1] = random();
      if (operation == 7) {
        makeClause(UpdateHost, range.data(), range.size()).updateSections(gpu, stream, false);
        copyToExpected(*found, range);
      }
    }
    stream.waitUntilIdle();
    ASSERT_EQ(host, expected) << "at step " << step;
    ASSERT_EQ(gpu.data.findMapping(range).has_value(), findMapping(range) != model.end());
    for (const ModelMapping &mapping : model)
      ASSERT_EQ(std::string(getDevicePointer(mapping.range.data()), mapping.range.size()),
                mapping.device);
  }
}

TEST_F(DataEnvironmentTest, NotPresentErrorNamesTheMappedRange) {
  std::array<char, 100> a{};
  enterData(makeClause(CopyIn, a.data(), 40));
  EXPECT_THAT([&] { enterData(makeClause(Present, a.data(), 100)); },
              ThrowsMessage<Error>(AllOf(HasSubstr("'a[0:n]'"), HasSubstr("only partly present"),
                                         HasSubstr(formatRange(Range::fromSize(a.data(), 40))))));
  EXPECT_THAT([&] { enterData(makeClause(Present, a.data(), 10, 50)); },
              ThrowsMessage<Error>(HasSubstr("is not present")));
  EXPECT_THAT([&] { makeClause(Copy, a.data(), -8); }, ThrowsMessage<Error>(HasSubstr("negative")));
}

TEST_F(DataEnvironmentTest, PreservesAlignmentAndFindsSectionsByBasePointer) {
  alignas(16) std::array<char, 100> a{};
  enterData(makeClause(CopyIn, a.data(), 40, 20));
  EXPECT_EQ(toAddress(getDevicePointer(&a[20])) % 256, 4U);
  EXPECT_EQ(gpu.data.findByPointer(toAddress(a.data())).value().range, Range::fromSize(&a[20], 40));
  EXPECT_EQ(gpu.data.getHostAddress(toAddress(getDevicePointer(&a[33]))), toAddress(&a[33]));
  makeClause(Delete, a.data(), 1).exitData(gpu, stream, false);
  EXPECT_TRUE(gpu.data.empty());
}

TEST_F(DataEnvironmentTest, MergesOverlappingClausesOfOneDirective) {
  std::array<int, 4> a{1, 2, 3, 4};
  DataClauses clauses = makeClause(CopyOut, &a[1], 12);
  clauses.addClause(CopyIn, "b", a.data(), nullptr, 0, 12);
  clauses.mapSections(gpu, stream, Lifetime::Structured, false);
  int *device = getDevicePointer(a.data());
  device[3] = device[1] + device[2];
  device[0] = -1;
  clauses.unmapSections(gpu, stream, true);
  EXPECT_THAT(a, testing::ElementsAre(1, 2, 3, 5));
  EXPECT_EQ(gpu.pool.getUsedBytes(), 0U);
}

TEST_F(DataEnvironmentTest, CountsAttachmentsAndPreservesAttachedPointers) {
  std::array<int, 4> values{};
  struct {
    int *data;
    long size;
  } vector{values.data(), 4};
  enterData(makeClause(CopyIn, &vector, sizeof vector));
  enterData(makeClause(CopyIn, vector.data, sizeof values, 0, &vector.data));
  enterData(makeClause(Attach, vector.data, 1, 0, &vector.data));
  makeClause(UpdateDevice, &vector, sizeof vector).updateSections(gpu, stream, false);
  getDevicePointer(&vector)->size = 9;
  makeClause(UpdateHost, &vector, sizeof vector).updateSections(gpu, stream, false);
  makeClause(Detach, vector.data, 1, 0, &vector.data).exitData(gpu, stream, false);
  EXPECT_EQ(getDevicePointer(&vector)->data, getDevicePointer(values.data()));
  EXPECT_EQ(vector.data, values.data());
  EXPECT_EQ(vector.size, 9);
  makeClause(Delete, vector.data, sizeof values, 0, &vector.data).exitData(gpu, stream, false);
  EXPECT_EQ(getDevicePointer(&vector)->data, values.data());
}

TEST_F(DataEnvironmentTest, MapsAdjacentIndirectArraysContiguously) {
  std::array<int, 300> cells{};
  std::array<int *, 101> rows{};
  for (size_t row = 0; row < 100; ++row)
    rows[row] = &cells[3 * row];
  DataClauses clauses = makeClause(Copy, rows.data(), sizeof rows);
  clauses.addLevel(0, 3 * sizeof(int));
  clauses.mapSections(gpu, stream, Lifetime::Structured, false);
  int **table = getDevicePointer(rows.data());
  EXPECT_EQ(table[99], table[0] + 297);
  EXPECT_EQ(table[100], nullptr);
  table[99][2] = 7;
  clauses.unmapSections(gpu, stream, true);
  EXPECT_EQ(cells.back(), 7);
  EXPECT_EQ(rows[99], &cells[297]);
  EXPECT_LE(gpu.fake.copyCount, 5U);
}

TEST_F(DataEnvironmentTest, RollsBackWhenOutOfMemory) {
  std::vector<char> small(100);
  std::vector<char> large(5 << 20);
  gpu.fake.capacity = 4 << 20;
  DataClauses clauses = makeClause(Copy, small.data(), small.size());
  clauses.addClause(Copy, "large", large.data(), nullptr, 0, large.size());
  EXPECT_THROW(clauses.mapSections(gpu, stream, Lifetime::Structured, false), OutOfMemory);
  EXPECT_TRUE(gpu.data.empty());
  EXPECT_EQ(gpu.pool.getUsedBytes(), 0U);
}

TEST_F(DataEnvironmentTest, OrdersAnUploadAfterAnAsynchronousDownload) {
  int value = 1;
  Stream &queue = gpu.getAsyncStream(1);
  enterData(makeClause(CopyIn, &value, sizeof value));
  *getDevicePointer(&value) = 2;
  makeClause(CopyOut, &value, sizeof value).exitData(gpu, queue, false);
  EXPECT_EQ(value, 1);
  makeClause(CopyIn, &value, sizeof value).mapSections(gpu, queue, Lifetime::Dynamic, false);
  queue.waitUntilIdle();
  EXPECT_EQ(*getDevicePointer(&value), 2);
}

} // namespace
} // namespace loopgrid
