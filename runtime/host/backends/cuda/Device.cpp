// Discovers NVIDIA GPUs, and implements `Device` for them.
#include "host/backends/cuda/Program.h"
#include "host/backends/cuda/Queue.h"

namespace loopgrid {
namespace cuda {
namespace {

class Gpu final : public Device {
public:
  Gpu(std::shared_ptr<const Driver> library, int device)
      : driver(std::move(library)), device(device), context(*driver, device) {
    using enum DeviceAttribute;
    capability = 10 * getAttribute(ComputeCapabilityMajor) + getAttribute(ComputeCapabilityMinor);
    deviceLimits = {.computeUnits = getAttribute(MultiprocessorCount),
                    .waveSize = getAttribute(WarpSize),
                    .maxBlockSize = getAttribute(MaxThreadsPerBlock),
                    .maxBlock = {getAttribute(MaxBlockDimX), getAttribute(MaxBlockDimY),
                                 getAttribute(MaxBlockDimZ)},
                    .maxGrid = {getAttribute(MaxGridDimX), getAttribute(MaxGridDimY),
                                getAttribute(MaxGridDimZ)},
                    .maxSharedBytes = getAttribute(MaxSharedMemoryPerBlockOptin),
                    .threadsPerUnit = getAttribute(MaxThreadsPerMultiprocessor),
                    .blocksPerUnit = getAttribute(MaxBlocksPerMultiprocessor),
                    .registersPerUnit = getAttribute(MaxRegistersPerMultiprocessor),
                    .sharedBytesPerUnit = getAttribute(MaxSharedMemoryPerMultiprocessor)};
  }

  std::string getDescription() override {
    std::array<char, 256> name{};
    driver->deviceGetName(name.data(), name.size() - 1, device);
    return name.data();
  }

  const DeviceLimits &getLimits() override { return deviceLimits; }

  size_t getMemoryBytes() override {
    size_t bytes = 0;
    driver->deviceTotalMem(&bytes, device);
    return bytes;
  }

  std::string getTarget() override { return "sm_" + std::to_string(capability); }

  bool supportsTarget(std::string_view imageTarget) override {
    return rankTarget(imageTarget, capability) != 0;
  }

  std::optional<size_t> queryFreeBytes() override {
    size_t freeBytes = 0, totalBytes = 0;
    context.makeCurrent()->memGetInfo(&freeBytes, &totalBytes);
    return freeBytes;
  }

  void bindToThread(bool replacesCurrent) override { context.bindToThread(replacesCurrent); }

  void *allocateMemory(size_t bytes) override {
    void *memory = nullptr;
    const Result result = context.makeCurrent()->memAlloc.callUnchecked(&memory, bytes ? bytes : 1);
    if (result == Result::OutOfMemory)
      return nullptr;
    driver->memAlloc.checkStatus(result);
    return memory;
  }

  void freeMemory(void *memory) override { freeUnlessDeinitialized(driver->memFree, memory); }

  void *allocateHostMemory(size_t bytes) override {
    void *memory = nullptr;
    context.makeCurrent()->memHostAlloc(&memory, bytes ? bytes : 1,
                                        hostAllocPortable | hostAllocDeviceMap);
    return memory;
  }

  void freeHostMemory(void *host) override { freeUnlessDeinitialized(driver->memFreeHost, host); }

  std::unique_ptr<Program> loadModule(const abi::Module &module) override {
    return loadProgram(context, module, capability, deviceLimits.maxSharedBytes);
  }

  std::unique_ptr<Queue> createQueue() override { return createStreamQueue(*this, context, pool); }

private:
  uint32_t getAttribute(DeviceAttribute attribute) const {
    int value = 0;
    driver->deviceGetAttribute(&value, attribute, device);
    return static_cast<uint32_t>(value);
  }

  /// At exit the driver may be deinitialized first, in which case it has already freed `memory`.
  void freeUnlessDeinitialized(const Driver::Call<void *> &call, void *memory) {
    ContextHandle current = nullptr;
    if (driver->ctxGetCurrent.callUnchecked(&current) == Result::Deinitialized)
      return;
    const auto scope = context.makeCurrent();
    call(memory);
  }

  std::shared_ptr<const Driver> driver;
  int device;
  uint32_t capability;
  DeviceLimits deviceLimits;
  Context context;
  PinnedPool pool{*this}; ///< last, since it frees its memory through the members above
};

} // namespace
} // namespace cuda

DiscoveryResult findNvidiaDevices() try {
  const auto driver = std::make_shared<const cuda::Driver>();
  driver->init(0);
  int count = 0;
  driver->deviceGetCount(&count);
  if (count == 0)
    throw Error("the CUDA driver lists no GPU");
  DeviceList devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    driver->deviceGet(&device, ordinal);
    devices.push_back(std::make_unique<cuda::Gpu>(driver, device));
  }
  return devices;
} catch (const Error &error) {
  return std::unexpected(error.what());
}

} // namespace loopgrid
