// Discovery with the machine's real libraries, on a machine that has no GPU.
#include "host/backends/Device.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace {

/// The build requires ROCr, so this also checks that it exports every function that the back end
/// looks up.
TEST(NoGpuDriver, RocrReportsAnError) {
  if (std::filesystem::exists("/dev/kfd"))
    GTEST_SKIP() << "this machine has AMD's driver";
  const auto devices = loopgrid::findAmdDevices();
  ASSERT_FALSE(devices);
  EXPECT_THAT(devices.error(), testing::HasSubstr("the amdgpu driver is not loaded"));
}

TEST(NoGpuDriver, CudaReportsAnError) {
  if (std::filesystem::exists("/dev/nvidiactl"))
    GTEST_SKIP() << "this machine has NVIDIA's driver";
  const auto devices = loopgrid::findNvidiaDevices();
  ASSERT_FALSE(devices);
  EXPECT_THAT(devices.error(), testing::ContainsRegex("libcuda.so.1|cuInit"));
}

} // namespace
