// Opens a real back end on the doubles, with a few kernels.
#pragma once

#include "Machine.h"
#include "host/backends/Device.h"
#include "host/backends/common/Cleanup.h"

#include <gmock/gmock.h>

#include <cstdlib>

namespace doubles {

using Words = std::vector<uint32_t>;

/// Arguments: an array, its length and an addend. Calls do not commute, which exposes reordering.
inline Outcome scaleAndAdd(const Dispatch &dispatch) {
  const std::span words(reinterpret_cast<uint32_t *>(dispatch.arguments[0]), dispatch.arguments[1]);
  if (!getMachine().isGpuAccessible(words.data(), words.size_bytes()))
    return Outcome::BadAddress;
  for (uint32_t &word : words)
    word = word * 3 + dispatch.arguments[2];
  return Outcome::Finished;
}

inline Image makeImage(const std::string &target) {
  return {target,
          {{.name = "scaleAndAdd", .argumentCount = 3, .run = scaleAndAdd},
           {.name = "trap", .run = [](const Dispatch &) { return Outcome::Trapped; }},
           {.name = "heavy",
            .argumentCount = 2,
            .sharedBytes = 1024,
            .privateBytes = 48,
            .registers = 104},
           {.name = "recursive", .privateBytes = 16, .dynamicStack = true}}};
}

/// The images must outlive the program.
inline std::unique_ptr<loopgrid::Program> loadImages(loopgrid::Device &device,
                                                     std::span<const Image> images) {
  std::vector<loopgrid::abi::Image> list;
  for (const Image &image : images)
    list.push_back({image.target.c_str(), &image, sizeof image});
  return device.loadModule({list.data(), list.size()});
}

inline std::unique_ptr<loopgrid::Kernel> getKernel(loopgrid::Program &program, const char *name) {
  loopgrid::abi::Variant variant{};
  variant.symbol = name;
  variant.info.maxBlockSize = 1024;
  return program.loadKernel(variant);
}

/// The first GPU, with its program loaded and one queue.
class Session {
public:
  explicit Session(loopgrid::DiscoveryResult discovery)
      : devices(std::move(discovery)), device(getFirstDevice(devices)),
        image(makeImage(device.getTarget())), program(loadImages(device, {&image, 1})),
        scaleAndAddKernel(getKernel(*program, "scaleAndAdd")), queue(device.createQueue()) {}

  /// The allocation is freed with the session.
  uint32_t *allocateWords(size_t words) {
    auto *memory = static_cast<char *>(device.allocateMemory(words * sizeof(uint32_t)));
    arrays.emplace_back(
        memory, [this](char *array) { loopgrid::tryCleanup([&] { device.freeMemory(array); }); });
    return reinterpret_cast<uint32_t *>(memory);
  }

  void launchScaleAndAdd(loopgrid::Queue &targetQueue, const uint32_t *array, size_t words,
                         uint32_t addend, uint32_t line = 1) const {
    targetQueue.launchKernel(
        *scaleAndAddKernel, {},
        std::array<uint64_t, 3>{reinterpret_cast<uint64_t>(array), words, addend},
        {"nest.c", line});
  }

  Words readWords(const uint32_t *array, size_t words) const {
    Words host(words);
    queue->copyToHost(host.data(), array, words * sizeof(uint32_t));
    queue->waitUntilIdle();
    return host;
  }

  loopgrid::DiscoveryResult devices;
  loopgrid::Device &device;
  std::vector<std::shared_ptr<char>> arrays;
  Image image;
  std::unique_ptr<loopgrid::Program> program;
  std::unique_ptr<loopgrid::Kernel> scaleAndAddKernel;
  std::unique_ptr<loopgrid::Queue> queue;

private:
  static loopgrid::Device &getFirstDevice(const loopgrid::DiscoveryResult &devices) {
    if (!devices)
      throw loopgrid::Error(devices.error());
    devices->at(0)->bindToThread(/*replacesCurrent=*/false);
    return *devices->at(0);
  }
};

/// Resets the machine before each test, and checks for rule violations and leaks after it.
class DriverDoubleTest : public testing::Test {
protected:
  static void resetDoubles() {
    unsetenv("HIP_VISIBLE_DEVICES");
    unsetenv("CUDA_VISIBLE_DEVICES");
    getMachine() = {};
    resetCuda();
    resetHsa();
  }
  static void expectNoLeak() {
    EXPECT_EQ(getMachine().liveHandles, 0);
    EXPECT_EQ(getMachine().allocations.size(), 0U);
  }

  void SetUp() override { resetDoubles(); }
  void TearDown() override {
    EXPECT_THAT(getMachine().violations, testing::IsEmpty());
    expectNoLeak();
  }
};

/// Returns the message of the `Error` that `action` throws, or an empty string.
template <class Action>
std::string catchErrorMessage(Action action) {
  try {
    action();
  } catch (const loopgrid::Error &error) {
    return error.what();
  }
  return {};
}

} // namespace doubles
