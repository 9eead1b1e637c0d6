// Tests GPU selection through `openacc.h`, on the test doubles of both drivers.
#include "abi/Targets.h"
#include "doubles/Machine.h"

#include <gtest/gtest.h>
#include <openacc.h>

#include <cstdlib>
#include <thread>

using doubles::getMachine;

extern "C" int cuCtxGetCurrent(void **context);
extern "C" int cuCtxSetCurrent(void *context);
extern "C" int cuDevicePrimaryCtxRetain(void **context, int device);

namespace {

void *retainContext(int device) {
  void *context = nullptr;
  cuDevicePrimaryCtxRetain(&context, device);
  return context;
}

void *getCurrentContext() {
  void *context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

/// The runtime discovers devices once, so each `test` gets a process with two GPUs of each vendor.
void runInChildProcess(void (*test)()) {
  const auto runAndExit = [test] {
    for (const char *variable : {"LOOPGRID_DEVICE", "ACC_DEVICE_TYPE", "ACC_DEVICE_NUM",
                                 "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"})
      unsetenv(variable);
    getMachine().hardware.gpuCount = 2;
    test();
    std::_Exit(testing::Test::HasFailure() || !getMachine().violations.empty() ? 1 : 0);
  };
  EXPECT_EXIT(runAndExit(), testing::ExitedWithCode(0), "");
}

TEST(GpuSelection, PrefersAVendorWithARegisteredTarget) {
  runInChildProcess([] {
    getMachine().hardware.processor = "gfx1036";
    loopgrid_register_target("gfx942");
    loopgrid_register_target("sm_80");
    EXPECT_EQ(acc_get_device_type(), acc_device_nvidia);
  });
}

TEST(GpuSelection, PrefersAGpuWithARegisteredTarget) {
  runInChildProcess([] {
    getMachine().hardware.processorOverrides = {{0, "gfx1036"}};
    loopgrid_register_target("gfx942");
    loopgrid_register_target("sm_80");
    EXPECT_EQ(acc_get_device_type(), acc_device_radeon);
    EXPECT_EQ(acc_get_device_num(acc_device_radeon), 1);
  });
}

TEST(GpuSelection, KeepsTheSelectionWhenALibraryRegistersATarget) {
  runInChildProcess([] {
    EXPECT_EQ(acc_get_device_type(), acc_device_radeon);
    loopgrid_register_target("sm_80");
    std::jthread([] { EXPECT_EQ(acc_get_device_type(), acc_device_radeon); }).join();
  });
}

TEST(GpuSelection, SetDeviceNumMakesTheCudaContextCurrent) {
  runInChildProcess([] {
    for (const int number : {0, 1, 0, 1}) {
      acc_set_device_num(number, acc_device_nvidia);
      EXPECT_EQ(getCurrentContext(), retainContext(number));
    }
    std::jthread([] {
      EXPECT_EQ(acc_get_device_type(), acc_device_nvidia);
      EXPECT_EQ(getCurrentContext(), retainContext(1));
    }).join();
  });
}

TEST(GpuSelection, BindsDeviceZeroAtItsFirstUse) {
  runInChildProcess([] {
    acc_set_device_type(acc_device_nvidia);
    EXPECT_EQ(getMachine().counts["cuDevicePrimaryCtxRetain"], 0);
    acc_get_property(1, acc_device_nvidia, acc_property_free_memory);
    EXPECT_EQ(getCurrentContext(), nullptr);
    int value = 0;
    acc_copyin(&value, sizeof value);
    EXPECT_EQ(getCurrentContext(), retainContext(0));
    const int switchCount = getMachine().counts["cuCtxSetCurrent"];
    acc_copyout(&value, sizeof value);
    EXPECT_EQ(getMachine().counts["cuCtxSetCurrent"], switchCount);
  });
}

TEST(GpuSelection, KeepsTheProgramsContextUnlessItSelectsADevice) {
  runInChildProcess([] {
    loopgrid_register_target("sm_80");
    cuCtxSetCurrent(retainContext(1));
    int value = 0;
    acc_copyin(&value, sizeof value);
    EXPECT_EQ(getCurrentContext(), retainContext(1));
  });
}

TEST(GpuSelection, TypeZeroSetsTheNumberOfEveryType) {
  runInChildProcess([] {
    static const auto expectNumber = [](int expected) {
      for (const acc_device_t type : {acc_device_nvidia, acc_device_radeon, acc_device_sim32})
        EXPECT_EQ(acc_get_device_num(type), expected);
    };
    acc_set_device_num(0, acc_device_nvidia);
    acc_set_device_num(1, acc_device_none);
    EXPECT_EQ(acc_get_device_type(), acc_device_nvidia);
    expectNumber(1);
    std::jthread(expectNumber, 1).join();
    acc_set_device_num(-1, acc_device_none);
    expectNumber(0);
  });
}

} // namespace
