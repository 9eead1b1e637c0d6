// The part of the CUDA driver API that Loopgrid uses. It is declared here so that building needs no
// CUDA toolkit; the values and signatures are those of CUDA 11.0 and later.
#pragma once

#include "host/backends/common/Library.h"

#include <cstddef>
#include <cstdint>

namespace loopgrid::cuda {

enum class Result : int {
  Success = 0,
  OutOfMemory = 2,
  Deinitialized = 4,
  NotFound = 500,
  NotReady = 600,
};

enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxBlockDimX = 2,
  MaxBlockDimY = 3,
  MaxBlockDimZ = 4,
  MaxGridDimX = 5,
  MaxGridDimY = 6,
  MaxGridDimZ = 7,
  WarpSize = 10,
  MultiprocessorCount = 16,
  MaxThreadsPerMultiprocessor = 39,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  MaxSharedMemoryPerMultiprocessor = 81,
  MaxRegistersPerMultiprocessor = 82,
  MaxSharedMemoryPerBlockOptin = 97,
  MaxBlocksPerMultiprocessor = 106,
};

enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  SharedSizeBytes = 1,
  NumRegs = 4,
  MaxDynamicSharedSizeBytes = 8,
};

enum class JitOption : int { ErrorLogBuffer = 5, ErrorLogBufferSizeBytes = 6 };

inline constexpr unsigned streamDefault = 0;
inline constexpr unsigned eventDisableTiming = 2;
inline constexpr unsigned hostAllocPortable = 1, hostAllocDeviceMap = 2;
inline constexpr uintptr_t launchParamEnd = 0, launchParamBuffer = 1, launchParamBufferSize = 2;

using ContextHandle = struct OpaqueContext *;
using ModuleHandle = struct OpaqueModule *;
using FunctionHandle = struct OpaqueFunction *;
using StreamHandle = struct OpaqueStream *;
using EventHandle = struct OpaqueEvent *;

/// Device addresses are declared as pointers, and option values as integers: on 64-bit hosts the
/// calling convention is the same.
struct Driver final : DriverLibrary {
  Driver() : DriverLibrary(nvidiaDriver) {}
  std::string describeStatus(int status) const override;

  template <class... Args>
  using Call = DriverCall<Result(Args...)>;

  Call<unsigned> init{*this, "cuInit"};
  Call<Result, const char **> getErrorName{*this, "cuGetErrorName"};
  Call<Result, const char **> getErrorString{*this, "cuGetErrorString"};

  Call<int *> deviceGetCount{*this, "cuDeviceGetCount"};
  Call<int *, int> deviceGet{*this, "cuDeviceGet"};
  Call<char *, int, int> deviceGetName{*this, "cuDeviceGetName"};
  Call<size_t *, int> deviceTotalMem{*this, "cuDeviceTotalMem_v2"};
  Call<int *, DeviceAttribute, int> deviceGetAttribute{*this, "cuDeviceGetAttribute"};

  Call<ContextHandle *, int> primaryCtxRetain{*this, "cuDevicePrimaryCtxRetain"};
  Call<int> primaryCtxRelease{*this, "cuDevicePrimaryCtxRelease_v2"};
  Call<ContextHandle *> ctxGetCurrent{*this, "cuCtxGetCurrent"};
  Call<ContextHandle> ctxSetCurrent{*this, "cuCtxSetCurrent"};

  Call<void **, size_t> memAlloc{*this, "cuMemAlloc_v2"};
  Call<size_t *, size_t *> memGetInfo{*this, "cuMemGetInfo_v2"};
  Call<void *> memFree{*this, "cuMemFree_v2"};
  Call<void **, size_t, unsigned> memHostAlloc{*this, "cuMemHostAlloc"};
  Call<void *> memFreeHost{*this, "cuMemFreeHost"};
  Call<void *, const void *, size_t, StreamHandle> memcpyHtoD{*this, "cuMemcpyHtoDAsync_v2"};
  Call<void *, const void *, size_t, StreamHandle> memcpyDtoH{*this, "cuMemcpyDtoHAsync_v2"};
  Call<void *, const void *, size_t, StreamHandle> memcpyDtoD{*this, "cuMemcpyDtoDAsync_v2"};
  Call<void *, unsigned char, size_t, StreamHandle> memsetD8{*this, "cuMemsetD8Async"};

  Call<ModuleHandle *, const void *, unsigned, JitOption *, uintptr_t *> moduleLoadData{
      *this, "cuModuleLoadDataEx"};
  Call<ModuleHandle> moduleUnload{*this, "cuModuleUnload"};
  Call<FunctionHandle *, ModuleHandle, const char *> moduleGetFunction{*this,
                                                                       "cuModuleGetFunction"};
  Call<int *, FunctionAttribute, FunctionHandle> funcGetAttribute{*this, "cuFuncGetAttribute"};
  Call<FunctionHandle, FunctionAttribute, int> funcSetAttribute{*this, "cuFuncSetAttribute"};
  /// The grid, the block and the dynamic shared bytes come between the function and the stream.
  Call<FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
       StreamHandle, void **, uintptr_t *>
      launchKernel{*this, "cuLaunchKernel"};
  Call<StreamHandle, void (*)(void *), void *> launchHostFunc{*this, "cuLaunchHostFunc"};

  Call<StreamHandle *, unsigned> streamCreate{*this, "cuStreamCreate"};
  Call<StreamHandle> streamDestroy{*this, "cuStreamDestroy_v2"};
  Call<StreamHandle> streamQuery{*this, "cuStreamQuery"};
  Call<StreamHandle, EventHandle, unsigned> streamWaitEvent{*this, "cuStreamWaitEvent"};
  Call<EventHandle *, unsigned> eventCreate{*this, "cuEventCreate"};
  Call<EventHandle> eventDestroy{*this, "cuEventDestroy_v2"};
  Call<EventHandle, StreamHandle> eventRecord{*this, "cuEventRecord"};
  Call<EventHandle> eventQuery{*this, "cuEventQuery"};
};

} // namespace loopgrid::cuda
