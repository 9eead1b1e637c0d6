// A test double of libcuda.so.1. It uses literal values, to check the back end's constants.
#include "Machine.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <memory>

using namespace doubles;

namespace {

enum Result {
  Success,
  OutOfMemory = 2,
  InvalidPtx = 218,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchFailed = 719,
  Unknown = 999
};

struct Stream {
  /// Each command returns false if it is blocked.
  std::deque<std::function<bool()>> work;
};
struct Event {
  std::shared_ptr<bool> isComplete = std::make_shared<bool>(true);
};
struct Function {
  const Kernel *kernel;
  int maxDynamicBytes;
};
struct Module {
  const Image *image;
  std::deque<Function> functions;
};

constexpr int maxSharedBytes = 227 << 10;

std::vector<Stream *> streams;
Result stickyError = Success;
std::array<int, 8> contexts; ///< each device's reference count
thread_local void *currentContext;

void advanceStream() {
  if (streams.empty() || stickyError || !getMachine().shouldAdvance())
    return;
  auto &work = streams[getMachine().random() % streams.size()]->work;
  if (!work.empty() && work.front()()) {
    work.pop_front();
    getMachine().recordProgress();
  }
}

Result enqueueAction(Stream *stream, const std::function<void()> &action) {
  stream->work.emplace_back([=] { return action(), true; });
  return stickyError;
}

Result enqueueCopy(void *to, bool toHost, const void *from, bool fromHost, size_t bytes,
                   Stream *stream) {
  const Allocation *target = getMachine().findAllocation(to, bytes);
  const Allocation *source = getMachine().findAllocation(from, bytes);
  getMachine().checkRule(target && source && target->onHost == toHost && source->onHost == fromHost,
                         "a copy goes the way that its name says, and its host memory is pinned");
  return enqueueAction(stream, [=] {
    if (getMachine().failCopies)
      stickyError = LaunchFailed;
    else
      getMachine().copyMemory(to, from, bytes);
  });
}

Result pollStatus(const std::function<bool()> &isDone) {
  advanceStream();
  if (stickyError)
    return stickyError;
  return isDone() ? Success : NotReady;
}

template <class Object>
Result createHandle(Object **handle, const Object &object = {}) {
  *handle = new Object(object);
  ++getMachine().liveHandles;
  return Success;
}

template <class Object>
Result destroyHandle(Object *object) {
  delete object;
  --getMachine().liveHandles;
  return Success;
}

bool isPrimaryContextCurrent() {
  return std::ranges::any_of(contexts, [](int &referenceCount) {
    return referenceCount > 0 && &referenceCount == currentContext;
  });
}

} // namespace

void doubles::resetCuda() {
  streams.clear();
  stickyError = Success;
  contexts = {};
  currentContext = nullptr;
}

#define IN_CONTEXT                                                                                 \
  ENTER(Unknown);                                                                                  \
  getMachine().checkRule(isPrimaryContextCurrent(), std::string(__func__) + " has a context")

extern "C" {

Result cuGetErrorName(int result, const char **name) {
  *name = result == IllegalAddress ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_UNKNOWN";
  return Success;
}
Result cuGetErrorString(int /*result*/, const char **text) {
  *text = "the double's error";
  return Success;
}
Result cuInit(unsigned /*flags*/) {
  ENTER(Unknown);
  return Success;
}
Result cuDeviceGetCount(int *count) {
  ENTER(Unknown);
  *count = static_cast<int>(getMachine().hardware.gpuCount);
  return Success;
}
Result cuDeviceGet(int *device, int ordinal) {
  ENTER(Unknown);
  *device = ordinal;
  return Success;
}
Result cuDeviceGetName(char *name, int length, int /*device*/) {
  ENTER(Unknown);
  std::strncpy(name, "Double", length);
  return Success;
}
Result cuDeviceTotalMem_v2(size_t *bytes, int /*device*/) {
  ENTER(Unknown);
  *bytes = getMachine().hardware.memoryBytes;
  return Success;
}
Result cuDeviceGetAttribute(int *value, int attribute, int /*device*/) {
  ENTER(Unknown);
  const int capability = getMachine().hardware.capability;
  const std::map<int, int> values{{1, 1024},
                                  {2, 1024},
                                  {3, 1024},
                                  {4, 64},
                                  {5, INT32_MAX},
                                  {6, 65535},
                                  {7, 65535},
                                  {10, 32},
                                  {16, 132},
                                  {39, 2048},
                                  {75, capability / 10},
                                  {76, capability % 10},
                                  {81, 228 << 10},
                                  {82, 65536},
                                  {97, maxSharedBytes},
                                  {106, 32}};
  *value = values.at(attribute);
  return Success;
}

Result cuDevicePrimaryCtxRetain(void **context, int device) {
  ENTER(Unknown);
  *context = &++contexts.at(device);
  ++getMachine().liveHandles;
  return Success;
}
Result cuDevicePrimaryCtxRelease_v2(int device) {
  ENTER(Unknown);
  getMachine().checkRule(--contexts.at(device) >= 0, "a released context was retained");
  --getMachine().liveHandles;
  return Success;
}
Result cuCtxGetCurrent(void **context) {
  ENTER(Unknown);
  *context = currentContext;
  return Success;
}
Result cuCtxSetCurrent(void *context) {
  ENTER(Unknown);
  currentContext = context;
  return Success;
}

Result cuMemGetInfo_v2(size_t *freeBytes, size_t *totalBytes) {
  IN_CONTEXT;
  *freeBytes = getMachine().countFreeDeviceBytes();
  *totalBytes = getMachine().hardware.memoryBytes;
  return Success;
}
Result cuMemAlloc_v2(void **memory, size_t bytes) {
  IN_CONTEXT;
  if (bytes > getMachine().hardware.memoryBytes)
    return OutOfMemory;
  *memory = getMachine().allocateMemory(
      {.bytes = bytes, .pool = 0, .onHost = false, .gpuMayAccess = true});
  return Success;
}
Result cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
  IN_CONTEXT;
  const bool mapped = (flags & 2) != 0;
  *memory = getMachine().allocateMemory(
      {.bytes = bytes, .pool = 0, .onHost = true, .gpuMayAccess = mapped});
  return Success;
}
Result cuMemFree_v2(void *memory) {
  IN_CONTEXT;
  getMachine().checkRule(!getMachine().findAllocation(memory, 1)->onHost,
                         "cuMemFree is for device memory");
  getMachine().freeMemory(memory);
  return Success;
}
Result cuMemFreeHost(void *memory) {
  IN_CONTEXT;
  getMachine().checkRule(getMachine().findAllocation(memory, 1)->onHost,
                         "cuMemFreeHost is for host memory");
  getMachine().freeMemory(memory);
  return Success;
}
Result cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, Stream *stream) {
  IN_CONTEXT;
  return enqueueCopy(to, false, from, true, bytes, stream);
}
Result cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, Stream *stream) {
  IN_CONTEXT;
  return enqueueCopy(to, true, from, false, bytes, stream);
}
Result cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes, Stream *stream) {
  IN_CONTEXT;
  return enqueueCopy(to, false, from, false, bytes, stream);
}
Result cuMemsetD8Async(void *memory, unsigned char value, size_t bytes, Stream *stream) {
  IN_CONTEXT;
  return enqueueAction(stream, [=] {
    if (getMachine().checkRule(getMachine().isGpuAccessible(memory, bytes),
                               "the GPU reaches what it fills"))
      std::memset(memory, value, bytes);
  });
}

Result cuModuleLoadDataEx(Module **module, const Image *image, unsigned count, const int *options,
                          void **values) {
  IN_CONTEXT;
  if (image->compileError.empty()) {
    getMachine().loadedTarget = image->target;
    return createHandle(module, {image, {}});
  }
  const auto getOptionValue = [&](int option) {
    return values[std::find(options, options + count, option) - options];
  };
  std::strncpy(static_cast<char *>(getOptionValue(5)), image->compileError.c_str(),
               reinterpret_cast<uintptr_t>(getOptionValue(6)));
  return InvalidPtx;
}
Result cuModuleUnload(Module *module) {
  IN_CONTEXT;
  return destroyHandle(module);
}
Result cuModuleGetFunction(Function **function, Module *module, const char *name) {
  IN_CONTEXT;
  const auto kernel = std::ranges::find(module->image->kernels, name, &Kernel::name);
  if (kernel == module->image->kernels.end())
    return NotFound;
  *function = &module->functions.emplace_back(&*kernel, (48 << 10) - kernel->sharedBytes);
  return Success;
}
Result cuFuncGetAttribute(int *value, int attribute, Function *function) {
  IN_CONTEXT;
  const Kernel &kernel = *function->kernel;
  *value =
      std::map<int, int>{{0, 1024}, {1, kernel.sharedBytes}, {4, kernel.registers}}.at(attribute);
  return Success;
}
Result cuFuncSetAttribute(Function *function, int attribute, int value) {
  IN_CONTEXT;
  getMachine().checkRule(attribute == 8 && value + function->kernel->sharedBytes <= maxSharedBytes,
                         "a kernel asks for no more shared memory than there is");
  function->maxDynamicBytes = value;
  return Success;
}
Result cuLaunchKernel(Function *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                      unsigned blockX, unsigned blockY, unsigned blockZ, int sharedBytes,
                      Stream *stream, void **parameters, const uintptr_t *extra) {
  IN_CONTEXT;
  const Kernel &kernel = *function->kernel;
  getMachine().checkRule(sharedBytes <= function->maxDynamicBytes,
                         "shared memory is within the limit");
  getMachine().checkRule(!parameters && extra[0] == 1 && extra[2] == 2 && extra[4] == 0 &&
                             *reinterpret_cast<size_t *>(extra[3]) ==
                                 kernel.argumentCount * sizeof(uint64_t),
                         "the parameters are one buffer of the kernel's size");
  const auto *arguments = reinterpret_cast<const uint64_t *>(extra[1]);
  const Dispatch dispatch{.grid = {gridX, gridY, gridZ},
                          .block = {blockX, blockY, blockZ},
                          .sharedBytes = kernel.sharedBytes + sharedBytes,
                          .arguments = {arguments, arguments + kernel.argumentCount}};
  return enqueueAction(stream, [&kernel, dispatch] {
    if (const Outcome outcome = getMachine().runKernel(kernel, dispatch);
        outcome != Outcome::Finished)
      stickyError = outcome == Outcome::BadAddress ? IllegalAddress : LaunchFailed;
  });
}
Result cuLaunchHostFunc(Stream *stream, void (*function)(void *), void *argument) {
  IN_CONTEXT;
  return enqueueAction(stream, [=] {
    const uint64_t callCount = getMachine().callCount;
    function(argument);
    getMachine().checkRule(getMachine().callCount == callCount,
                           "a host function does not call the driver");
  });
}

Result cuStreamCreate(Stream **stream, unsigned /*flags*/) {
  IN_CONTEXT;
  createHandle(stream);
  streams.push_back(*stream);
  return Success;
}
Result cuStreamDestroy_v2(Stream *stream) {
  IN_CONTEXT;
  std::erase(streams, stream);
  return destroyHandle(stream);
}
Result cuStreamQuery(Stream *stream) {
  IN_CONTEXT;
  return pollStatus([&] { return stream->work.empty(); });
}
Result cuStreamWaitEvent(Stream *stream, Event *event, unsigned /*flags*/) {
  IN_CONTEXT;
  stream->work.emplace_back([isComplete = event->isComplete] { return *isComplete; });
  return stickyError;
}
Result cuEventCreate(Event **event, unsigned /*flags*/) {
  IN_CONTEXT;
  return createHandle(event);
}
Result cuEventDestroy_v2(Event *event) {
  IN_CONTEXT;
  return destroyHandle(event);
}
Result cuEventRecord(Event *event, Stream *stream) {
  IN_CONTEXT;
  event->isComplete = std::make_shared<bool>(false);
  return enqueueAction(stream, [isComplete = event->isComplete] { *isComplete = true; });
}
Result cuEventQuery(Event *event) {
  IN_CONTEXT;
  return pollStatus([&] { return *event->isComplete; });
}
}
