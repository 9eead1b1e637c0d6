// A fake device for tests of the runtime's policy. Its queues defer all commands until a wait,
// which exposes a missing wait, and new allocations are filled with a poison pattern.
#pragma once

#include "host/devices/Accelerator.h"

#include <cstdlib>
#include <cstring>

namespace loopgrid {

class FakeDevice : public Device {
public:
  /// The function that the next launch calls with its arguments.
  static inline thread_local std::function<void(const uint64_t *)> body;

  size_t capacity = 64 << 20;
  bool hasCode = true;
  std::atomic<size_t> bytesIn = 0, bytesOut = 0, copyCount = 0, launchCount = 0, waitCount = 0;
  std::atomic<size_t> allocationCount = 0, allocatedBytes = 0;
  std::atomic<abi::ScheduleKind> lastScheduleKind = abi::ScheduleKind::Cpu;
  std::atomic<bool> lastMayWriteExternalMemory = false;

  std::string getDescription() override { return "Fake GPU"; }
  std::string getTarget() override { return "gfx000"; }
  size_t getMemoryBytes() override { return capacity; }
  const DeviceLimits &getLimits() override {
    static constexpr DeviceLimits gpu{.computeUnits = 4,
                                      .waveSize = 32,
                                      .maxBlockSize = 1024,
                                      .maxBlock = {1024, 1024, 64},
                                      .maxGrid = {65535, 65535, 65535},
                                      .maxSharedBytes = 48 << 10,
                                      .threadsPerUnit = 2048,
                                      .blocksPerUnit = 32,
                                      .registersPerUnit = 65536,
                                      .sharedBytesPerUnit = 64 << 10};
    return gpu;
  }

  void *allocateMemory(size_t bytes) override {
    if (allocatedBytes + bytes > capacity)
      return nullptr;
    ++allocationCount;
    allocatedBytes += bytes;
    auto *header = static_cast<size_t *>(std::aligned_alloc(256, (bytes / 256 + 2) * 256));
    *header = bytes;
    return std::memset(header + headerWords, 0xCD, bytes);
  }
  void freeMemory(void *device) override {
    size_t *header = static_cast<size_t *>(device) - headerWords;
    allocatedBytes -= *header;
    std::memset(device, 0xDD, *header);
    std::free(header);
  }
  void *allocateHostMemory(size_t bytes) override { return std::calloc(bytes, 1); }
  void freeHostMemory(void *host) override { std::free(host); }

  std::unique_ptr<Program> loadModule(const abi::Module &) override {
    return hasCode ? std::make_unique<FakeProgram>() : nullptr;
  }
  std::unique_ptr<Queue> createQueue() override { return std::make_unique<FakeQueue>(*this); }

private:
  static constexpr size_t headerWords = 256 / sizeof(size_t);

  struct FakeProgram : Program {
    std::unique_ptr<Kernel> loadKernel(const abi::Variant &) override {
      return std::make_unique<Kernel>();
    }
  };

  struct FakeQueue : Queue {
    explicit FakeQueue(FakeDevice &device) : device(device) {}

    void launchKernel(const Kernel &, const Geometry &geometry, std::span<const uint64_t> arguments,
                      Site) override {
      ++device.launchCount;
      device.lastScheduleKind = geometry.variant->info.kind;
      device.lastMayWriteExternalMemory = geometry.mayWriteExternalMemory;
      commands.emplace_back([run = body, copy = std::vector(arguments.begin(), arguments.end())] {
        run(copy.data());
      });
    }
    void copyToDevice(void *to, const void *host, size_t bytes) override {
      ++device.copyCount;
      device.bytesIn += bytes;
      commands.emplace_back([to, copy = std::string(static_cast<const char *>(host), bytes)] {
        std::memcpy(to, copy.data(), copy.size());
      });
    }
    void copyToHost(void *host, const void *from, size_t bytes) override {
      ++device.copyCount;
      device.bytesOut += bytes;
      copyOnDevice(host, from, bytes);
    }
    void copyOnDevice(void *to, const void *from, size_t bytes) override {
      commands.emplace_back([=] { std::memcpy(to, from, bytes); });
    }
    void zeroMemory(void *to, size_t bytes) override {
      commands.emplace_back([=] { std::memset(to, 0, bytes); });
    }
    void waitForQueue(Queue &other) override { other.waitUntilIdle(); }
    void waitUntilIdle() override {
      ++device.waitCount;
      for (const auto &command : commands)
        command();
      commands.clear();
    }
    bool isIdle() override { return commands.empty(); }
    void *getNativeHandle() override { return this; }

    FakeDevice &device;
    std::vector<std::function<void()>> commands;
  };
};

/// An `Accelerator` on a `FakeDevice`, with memory pooling enabled as for a GPU.
struct FakeGpu : Accelerator {
  explicit FakeGpu(DeviceKind type = DeviceKind::Nvidia)
      : Accelerator(std::make_unique<FakeDevice>(), type, 0) {}
  FakeDevice &fake = static_cast<FakeDevice &>(*device);
};

} // namespace loopgrid
