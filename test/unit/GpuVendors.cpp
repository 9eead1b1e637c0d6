// Tests the behavior that is specific to the HSA or CUDA back end, on their test doubles.
#include "doubles/Fixture.h"
#include "doubles/Hsa.h"

using namespace doubles;
using loopgrid::findAmdDevices;
using loopgrid::findNvidiaDevices;
using testing::ElementsAre;
using testing::HasSubstr;

extern "C" int cuCtxGetCurrent(void **context);
extern "C" int cuCtxSetCurrent(void *context);
extern "C" int cuStreamQuery(void *stream);

namespace {

using Hsa = DriverDoubleTest;
using Cuda = DriverDoubleTest;

TEST_F(Hsa, ReportsWaveSizeAndRegistersPerFamily) {
  struct Family {
    const char *processor;
    uint32_t waveSize, registerKiB;
  };
  for (const auto &[processor, waveSize, registerKiB] : {Family{"gfx906", 64, 256},
                                                         {"gfx90a", 64, 512},
                                                         {"gfx942", 64, 512},
                                                         {"gfx1030", 32, 256},
                                                         {"gfx1100", 32, 384},
                                                         {"gfx1102", 32, 256},
                                                         {"gfx1201", 32, 384}}) {
    SCOPED_TRACE(processor);
    getMachine().hardware.processor = processor;
    const Session gpu(findAmdDevices());
    const loopgrid::DeviceLimits &limits = gpu.device.getLimits();
    EXPECT_EQ(gpu.device.getTarget(), processor);
    EXPECT_EQ(limits.waveSize, waveSize);
    EXPECT_EQ(limits.threadsPerUnit, 32 * waveSize);
    EXPECT_EQ(limits.registersPerUnit * 4 / 1024, registerKiB);
    EXPECT_EQ(getKernel(*gpu.program, "heavy")->resources.registers, 104U);
  }
}

TEST_F(Hsa, ReadsTheAgentsLimits) {
  const loopgrid::DeviceLimits limits = findAmdDevices()->at(0)->getLimits();
  EXPECT_EQ(limits.computeUnits, 304U);
  EXPECT_EQ(limits.maxBlockSize, 1024U);
  EXPECT_THAT(limits.maxGrid, ElementsAre(UINT32_MAX, 65535, 65535));
  EXPECT_EQ(limits.maxGridThreads, UINT32_MAX);
  EXPECT_EQ(limits.maxSharedBytes, 65536U);
}

TEST_F(Hsa, AnApuUsesHostMemory) {
  getMachine().hardware.isApu = true;
  Session gpu(findAmdDevices());
  uint32_t *array = gpu.allocateWords(1);
  EXPECT_TRUE(getMachine().findAllocation(array, 4)->onHost);
  gpu.queue->zeroMemory(array, 4);
  gpu.launchScaleAndAdd(*gpu.queue, array, 1, 7);
  EXPECT_EQ(gpu.readWords(array, 1), Words{7});
}

TEST_F(Hsa, PinsHostMemoryOnTheNearestNumaNode) {
  const Session gpu(findAmdDevices());
  void *pinned = gpu.device.allocateHostMemory(1);
  for (const auto &[base, allocation] : getMachine().allocations)
    EXPECT_EQ(hsa::getOwner(allocation).handle, hsa::hostAgent);
  gpu.device.freeHostMemory(pinned);
}

TEST_F(Hsa, ReportsNoFreeMemoryIfRocrCannot) {
  getMachine().hardware.reportsFreeMemory = false;
  EXPECT_EQ(findAmdDevices()->at(0)->queryFreeBytes(), std::nullopt);
}

TEST_F(Hsa, SelectsVisibleDevicesAsHipDoes) {
  getMachine().hardware.gpuCount = 3;
  getMachine().hardware.processorOverrides = {{0, "gfx900"}, {1, "gfx906"}, {2, "gfx908"}};
  const auto listVisibleTargets = [](const char *variable, const char *value) {
    setenv(variable, value, 1);
    const loopgrid::DiscoveryResult devices = findAmdDevices();
    if (!devices)
      return devices.error();
    std::string targets;
    for (const auto &device : *devices)
      targets += device->getTarget() + " ";
    return targets;
  };
  EXPECT_EQ(listVisibleTargets("CUDA_VISIBLE_DEVICES", "1"), "gfx906 ");
  for (const auto &[value, expected] :
       {std::pair{"2,0", "gfx908 gfx900 "},
        {"", "gfx906 "},
        {"0,0,3,1", "gfx900 "},
        {"GPU-c012,1", "gfx908 gfx906 "},
        {"-1", "HIP_VISIBLE_DEVICES is '-1', which hides every AMD GPU"}})
    EXPECT_EQ(listVisibleTargets("HIP_VISIBLE_DEVICES", value), expected);
}

TEST_F(Hsa, PassesTheFineGrainedMemoryFlag) {
  for (const bool isApu : {false, true})
    for (const bool isExternal : {false, true}) {
      getMachine().hardware.isApu = isApu;
      const Session gpu(findAmdDevices());
      const auto kernel = getKernel(*gpu.program, "recursive");
      gpu.queue->launchKernel(*kernel, {.mayWriteExternalMemory = isExternal}, {}, {});
      gpu.queue->waitUntilIdle();
      EXPECT_EQ(getMachine().dispatches.back().mayUseFineGrainedMemory, isApu || isExternal);
    }
}

TEST_F(Hsa, AHardwareExceptionNamesItsCauseAndTheNest) {
  for (const auto &[resetCause, expected] : {std::pair{1U, "a hang"}, {2U, "an ECC error"}}) {
    resetHsa();
    Session gpu(findAmdDevices());
    EXPECT_FALSE(raiseHsaHardwareException(resetCause)) << "no work is queued";
    gpu.launchScaleAndAdd(*gpu.queue, gpu.allocateWords(1), 1, 0, 7);
    EXPECT_TRUE(raiseHsaHardwareException(resetCause));
    EXPECT_THAT(catchErrorMessage([&] { gpu.queue->waitUntilIdle(); }),
                HasSubstr(std::string(expected) + ", while running the nest at nest.c:7"));
  }
}

TEST_F(Hsa, SetsThePrivateSegmentSize) {
  const Session gpu(findAmdDevices());
  gpu.queue->launchKernel(*getKernel(*gpu.program, "heavy"), {}, std::array<uint64_t, 2>{}, {});
  gpu.queue->launchKernel(*getKernel(*gpu.program, "recursive"), {}, {}, {});
  gpu.queue->waitUntilIdle();
  EXPECT_EQ(getMachine().dispatches.at(0).privateBytes, 48U);
  EXPECT_GT(getMachine().dispatches.at(1).privateBytes, 1024U);
}

TEST_F(Hsa, AFullRingBlocksAndLaunchesDoNotAllocate) {
  getMachine().hardware.maxQueues = 1;
  Session gpu(findAmdDevices());
  const auto other = gpu.device.createQueue();
  const uint32_t *array = gpu.allocateWords(1);
  const uint64_t callsBefore = getMachine().callCount;
  for (uint32_t launch = 0; launch < 500; ++launch)
    gpu.launchScaleAndAdd(launch % 2 ? *other : *gpu.queue, array, 1, launch);
  other->waitUntilIdle();
  EXPECT_EQ(getMachine().callCount, callsBefore);
  EXPECT_GT(getMachine().counts["full queue"], 0);
  ASSERT_EQ(getMachine().dispatches.size(), 500U);
  for (uint32_t launch = 0; launch < 500; ++launch)
    ASSERT_EQ(getMachine().dispatches[launch].arguments[2], launch);
}

TEST_F(Hsa, AFaultEndsTheWaitForAFullRingAndNamesOneNest) {
  Session gpu(findAmdDevices());
  uint32_t *array = gpu.allocateWords(2);
  const std::string error = catchErrorMessage([&] {
    for (uint32_t line = 1; line < 500; ++line) {
      gpu.launchScaleAndAdd(*gpu.queue, line == 9 ? nullptr : array, 1, 0, line);
      gpu.queue->copyOnDevice(array + 1, array, 4);
    }
  });
  EXPECT_THAT(error, testing::EndsWith("the nest at nest.c:9"));
}

TEST_F(Hsa, DoesNotHandleFaultsOfExternalKernels) {
  Session gpu(findAmdDevices());
  gpu.launchScaleAndAdd(*gpu.queue, gpu.allocateWords(1), 1, 0);
  gpu.queue->waitUntilIdle();
  EXPECT_FALSE(raiseForeignHsaFault());
}

TEST_F(Hsa, RejectsALaunchBeyondPacketLimitsAndRecovers) {
  const Session gpu(findAmdDevices());
  const auto kernel = getKernel(*gpu.program, "heavy");
  const auto launch = [&](uint32_t blocks, size_t argumentCount) {
    return catchErrorMessage([&] {
      gpu.queue->launchKernel(*kernel, {.grid = {blocks, 1, 1}, .block = {256, 1, 1}},
                              std::vector<uint64_t>(argumentCount), {});
      gpu.queue->waitUntilIdle();
    });
  };
  EXPECT_THAT(launch(1 << 24, 2), HasSubstr("cannot launch 4294967296 threads"));
  EXPECT_THAT(launch(1, 513), HasSubstr("at most 512"));
  EXPECT_THAT(launch(1, 1), HasSubstr("more arguments"));
  EXPECT_EQ(launch((1 << 24) - 1, 2), "");
  EXPECT_EQ(getMachine().dispatches.size(), 1U);
}

TEST_F(Hsa, ReportsAMissingKernel) {
  const Session gpu(findAmdDevices());
  EXPECT_THAT(catchErrorMessage([&] { getKernel(*gpu.program, "absent"); }),
              HasSubstr("ROCM_PATH"));
}

TEST_F(Cuda, ReadsTheDevicesLimits) {
  const loopgrid::DeviceLimits limits = findNvidiaDevices()->at(0)->getLimits();
  EXPECT_EQ(limits.computeUnits, 132U);
  EXPECT_EQ(limits.waveSize, 32U);
  EXPECT_THAT(limits.maxBlock, ElementsAre(1024, 1024, 64));
  EXPECT_THAT(limits.maxGrid, ElementsAre(INT32_MAX, 65535, 65535));
  EXPECT_EQ(limits.maxSharedBytes, 227U << 10);
  EXPECT_EQ(limits.threadsPerUnit, 2048U);
  EXPECT_EQ(limits.registersPerUnit, 65536U);
}

TEST_F(Cuda, SelectsTheNewestCompatiblePtx) {
  const std::array images{makeImage("sm_70"), makeImage("sm_120"), makeImage("sm_90a"),
                          makeImage("sm_80")};
  for (const auto &[capability, target] :
       {std::pair{75, "sm_70"}, {89, "sm_80"}, {90, "sm_90a"}, {100, "sm_80"}, {121, "sm_120"}}) {
    getMachine().hardware.capability = capability;
    EXPECT_NE(loadImages(*findNvidiaDevices()->at(0), images), nullptr);
    EXPECT_EQ(getMachine().loadedTarget, target);
  }
}

TEST_F(Cuda, ReportsTheJitErrorLog) {
  const Image image{"sm_80", {}, "Unsupported .version 9.9"};
  EXPECT_THAT(catchErrorMessage([&] { loadImages(*findNvidiaDevices()->at(0), {&image, 1}); }),
              HasSubstr("Unsupported .version 9.9"));
}

TEST_F(Cuda, ReportsAMissingKernel) {
  const Session gpu(findNvidiaDevices());
  EXPECT_THAT(catchErrorMessage([&] { getKernel(*gpu.program, "absent"); }),
              HasSubstr("libdevice"));
}

TEST_F(Cuda, ADownloadCompletesWithItsExportedStream) {
  Session gpu(findNvidiaDevices());
  // The first download precedes the export, and the last reuses its pinned chunks.
  for (const size_t wordCount : {size_t{1}, size_t{100}, size_t{17} << 20}) {
    const Words expected(wordCount, 42);
    Words actual(wordCount);
    uint32_t *array = gpu.allocateWords(wordCount);
    gpu.queue->copyToDevice(array, expected.data(), wordCount * sizeof(uint32_t));
    gpu.queue->copyToHost(actual.data(), array, wordCount * sizeof(uint32_t));
    void *stream = gpu.queue->getNativeHandle();
    while (cuStreamQuery(stream) != 0) {
    }
    EXPECT_TRUE(actual == expected) << wordCount;
    actual.back() = 7;
    gpu.queue->waitUntilIdle();
    EXPECT_EQ(actual.back(), 7U) << "wait must not write the host again";
  }
}

TEST_F(Cuda, APrivateStreamUsesNoHostFunctions) {
  Session gpu(findNvidiaDevices());
  gpu.readWords(gpu.allocateWords(1), 1);
  EXPECT_EQ(getMachine().counts["cuLaunchHostFunc"], 0);
}

TEST_F(Cuda, RestoresTheCallersContext) {
  int userContext = 0;
  cuCtxSetCurrent(&userContext);
  Session gpu(findNvidiaDevices());
  gpu.readWords(gpu.allocateWords(1), 1);
  void *current = nullptr;
  cuCtxGetCurrent(&current);
  EXPECT_EQ(current, &userContext);
}

} // namespace
