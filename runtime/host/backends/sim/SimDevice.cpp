// `sim32` and `sim64`: a small simulated GPU that executes every command synchronously.
#include "host/backends/Device.h"
#include "host/backends/sim/Executor.h"

#include <cstring>

namespace loopgrid {
namespace sim {
namespace {

struct SimKernel : Kernel {
  abi::SimKernel code = nullptr;
};

class SimProgram : public Program {
public:
  explicit SimProgram(const abi::Image &image)
      : kernels(static_cast<const abi::SimKernel *>(image.data)) {}

  std::unique_ptr<Kernel> loadKernel(const abi::Variant &variant) override {
    auto kernel = std::make_unique<SimKernel>();
    kernel->code = kernels[variant.index];
    kernel->resources = {.maxBlockSize = variant.info.maxBlockSize,
                         .registers = 32,
                         .sharedBytes = abi::reductionBytes};
    return kernel;
  }

private:
  const abi::SimKernel *kernels;
};

class SimDevice : public Device {
public:
  explicit SimDevice(uint32_t waveSize)
      : deviceLimits{.computeUnits = 4,
                     .waveSize = waveSize,
                     .maxBlockSize = 1024,
                     .maxBlock = {1024, 1024, 64},
                     .maxGrid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
                     .maxSharedBytes = Executor::maxSharedBytes,
                     .threadsPerUnit = 1024,
                     .blocksPerUnit = 8,
                     .registersPerUnit = 1U << 16U,
                     .sharedBytesPerUnit = 1U << 16U},
        executor(memory, waveSize) {}

  std::string getDescription() override {
    return "simulated GPU with waves of " + std::to_string(deviceLimits.waveSize);
  }
  const DeviceLimits &getLimits() override { return deviceLimits; }
  size_t getMemoryBytes() override { return Memory::capacity; }
  std::string getTarget() override { return "sim" + std::to_string(deviceLimits.waveSize); }
  bool runsKernelsOnCallingThread() const override { return true; }

  void *allocateMemory(size_t bytes) override { return memory.allocateBlock(bytes); }
  void freeMemory(void *device) override { memory.freeBlock(device); }
  void freeHostMemory(void *host) override { memory.freeBlock(host); }

  void *allocateHostMemory(size_t bytes) override {
    void *host = memory.allocateBlock(bytes);
    if (host == nullptr)
      throw Error("the simulator is out of memory");
    return host;
  }

  std::unique_ptr<Program> loadModule(const abi::Module &module) override {
    for (const abi::Image &image : std::span(module.images, module.imageCount))
      if (image.target == getTarget())
        return std::make_unique<SimProgram>(image);
    return nullptr;
  }

  std::unique_ptr<Queue> createQueue() override;

  void runKernel(const SimKernel &kernel, const Geometry &geometry, const uint64_t *arguments) {
    if (!isWithinLimits(kernel, geometry))
      throw Error("a launch is beyond the limits of the simulator or of its kernel");
    const std::scoped_lock lock(executorMutex);
    executor.runKernel(kernel.code, geometry, arguments);
  }

  template <typename Pointer>
  Pointer checkPointer(Pointer device, size_t bytes) {
    if (const Range range(device, bytes); bytes != 0 && memory.findAllocation(range).begin == 0)
      throw Error("in a copy, " + memory.describeInvalidAccess(range));
    return device;
  }

private:
  [[nodiscard]] bool isWithinLimits(const Kernel &kernel, const Geometry &geometry) const {
    uint64_t threads = 1;
    for (size_t dim = 0; dim < 3; ++dim) {
      if (geometry.block[dim] - 1 >= deviceLimits.maxBlock[dim] ||
          geometry.grid[dim] - 1 >= deviceLimits.maxGrid[dim])
        return false;
      threads *= geometry.block[dim];
    }
    return threads <= std::min(deviceLimits.maxBlockSize, kernel.resources.maxBlockSize) &&
           geometry.sharedBytes <= deviceLimits.maxSharedBytes;
  }

  DeviceLimits deviceLimits;
  Memory memory;
  std::mutex executorMutex;
  Executor executor;
};

class SimQueue : public Queue {
public:
  explicit SimQueue(SimDevice &owner) : owner(owner) {}

  void launchKernel(const Kernel &kernel, const Geometry &geometry,
                    std::span<const uint64_t> arguments, Site /*site*/) override {
    owner.runKernel(static_cast<const SimKernel &>(kernel), geometry, arguments.data());
  }
  bool supportsCompletionFlag() const override { return true; }
  void waitForCompletionFlag(const std::atomic<uint32_t> &done) override {
    if (done == 0)
      throw Error("internal error: a kernel did not set its completion flag");
  }
  void copyToDevice(void *device, const void *host, size_t bytes) override {
    std::memcpy(owner.checkPointer(device, bytes), host, bytes);
  }
  void copyToHost(void *host, const void *device, size_t bytes) override {
    std::memcpy(host, owner.checkPointer(device, bytes), bytes);
  }
  void copyOnDevice(void *to, const void *from, size_t bytes) override {
    std::memmove(owner.checkPointer(to, bytes), owner.checkPointer(from, bytes), bytes);
  }
  void zeroMemory(void *device, size_t bytes) override {
    std::memset(owner.checkPointer(device, bytes), 0, bytes);
  }
  void waitForQueue(Queue & /*other*/) override {}
  void waitUntilIdle() override {}
  bool isIdle() override { return true; }
  void *getNativeHandle() override { return nullptr; }

private:
  SimDevice &owner;
};

std::unique_ptr<Queue> SimDevice::createQueue() { return std::make_unique<SimQueue>(*this); }

} // namespace
} // namespace sim

DiscoveryResult findSimulators(uint32_t waveSize) {
  DeviceList devices;
  constexpr int count = 2; // so that multi-GPU programs can be tested
  for (int index = 0; index < count; ++index)
    devices.push_back(std::make_unique<sim::SimDevice>(waveSize));
  return devices;
}

} // namespace loopgrid
