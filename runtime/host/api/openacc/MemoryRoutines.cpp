// The routines of `openacc.h` that work on device addresses. On the CPU those are host addresses.
#include "host/api/openacc/Routine.h"
#include "host/devices/HostBlocks.h"

#include <cstring>
#include <format>

using namespace loopgrid;

namespace {

/// Runs `enqueue(stream)`, or copies on the host if that is the device.
template <class Enqueue>
void copyMemory(Routine routine, void *destination, const void *source, size_t bytes, int async,
                Enqueue enqueue) {
  routine.runBody([&](DeviceSelection &selection) {
    if (bytes == 0)
      return;
    if (destination == nullptr || source == nullptr)
      throw Error("cannot copy " + std::to_string(bytes) + " bytes through a null pointer");
    Accelerator *accelerator = selection.getAccelerator();
    if (accelerator == nullptr) {
      std::memmove(destination, source, bytes);
      return;
    }
    for (const Range range : {Range::fromSize(destination, bytes), Range::fromSize(source, bytes)})
      if (const Range block = accelerator->pool.findBlock(range.begin);
          !block.empty() && !block.contains(range))
        throw Error(formatRange(range) + " exceeds the bounds of the allocation " +
                    formatRange(block));
    Stream &stream = selection.getStream(*accelerator, async);
    enqueue(stream);
    if (!stream.isAsync)
      stream.waitUntilIdle();
  });
}

void copyToDevice(Routine routine, void *device, const void *host, size_t bytes, int async) {
  copyMemory(routine, device, host, bytes, async, [&](Stream &stream) {
    stream.copyToDevice(toAddress(device), Range::fromSize(host, bytes));
  });
}

void copyToHost(Routine routine, void *host, const void *device, size_t bytes, int async) {
  copyMemory(routine, host, device, bytes, async, [&](Stream &stream) {
    stream.copyToHost(Range::fromSize(host, bytes), toAddress(device));
  });
}

void copyOnDevice(Routine routine, void *destination, const void *source, size_t bytes, int async) {
  copyMemory(routine, destination, source, bytes, async, [&](Stream &stream) {
    if (destination != source)
      stream.copyOnDevice(toAddress(destination), toAddress(source), bytes);
  });
}

Address getDeviceAddress(const Accelerator &accelerator, const char *spelling, Range host) {
  const std::optional<MappingInfo> mapping = accelerator.data.findMapping(host);
  if (!mapping || !mapping->range.contains(host))
    throw Error(accelerator.data.formatNotPresentError(spelling, host));
  return host.begin + mapping->deviceOffset;
}

/// The pointers are host addresses of present data. The copy is staged in host memory.
void copyBetweenDevices(Routine routine, void *destination, const void *source, size_t bytes,
                        int destinationNumber, int sourceNumber, int async) {
  routine.runBody([&](DeviceSelection &selection) {
    if (bytes == 0)
      return;
    Accelerator *sourceDevice = selection.getAcceleratorByNumber(sourceNumber);
    Accelerator *destinationDevice = selection.getAcceleratorByNumber(destinationNumber);
    if (sourceDevice == nullptr) {
      std::memmove(destination, source, bytes);
      return;
    }
    const Address sourceAddress =
        getDeviceAddress(*sourceDevice, "the source", Range::fromSize(source, bytes));
    const Address destinationAddress = getDeviceAddress(*destinationDevice, "the destination",
                                                        Range::fromSize(destination, bytes));
    std::vector<char> staged(bytes);
    Stream &reader = selection.getStream(*sourceDevice, async);
    reader.copyToHost(Range::fromSize(staged.data(), bytes), sourceAddress);
    reader.waitUntilIdle();
    Stream &writer = selection.getStream(*destinationDevice, asyncSync);
    writer.copyToDevice(destinationAddress, Range::fromSize(staged.data(), bytes));
    writer.waitUntilIdle();
    destinationDevice->data.recordDeviceWrite(Range::fromSize(destination, bytes));
  });
}

} // namespace

void *acc_malloc(size_t bytes) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) -> void * {
    if (bytes == 0)
      return nullptr;
    Accelerator *accelerator = selection.getAccelerator();
    return accelerator != nullptr ? toPointer(accelerator->tryAllocate(bytes))
                                  : allocateHostBlock(bytes);
  });
}

void acc_free(void *pointer) {
  Routine{__func__}.runBody([&](DeviceSelection &selection) {
    Accelerator *accelerator = pointer != nullptr ? selection.getAccelerator() : nullptr;
    if (accelerator == nullptr) {
      releaseHostBlock(pointer);
      return;
    }
    const Address block = toAddress(pointer);
    if (accelerator->pool.findBlock(block).begin != block)
      throw Error(
          std::format("pointer {:#x} was not allocated by acc_malloc on the current device, "
                      "or has already been freed",
                      block));
    accelerator->waitForAsyncStreams();
    accelerator->pool.releaseBlock(block);
  });
}

void acc_memcpy_to_device(void *device, const void *host, size_t bytes) {
  copyToDevice({__func__}, device, host, bytes, asyncSync);
}
void acc_memcpy_to_device_async(void *device, const void *host, size_t bytes, int async) {
  copyToDevice({__func__}, device, host, bytes, async);
}
void acc_memcpy_from_device(void *host, const void *device, size_t bytes) {
  copyToHost({__func__}, host, device, bytes, asyncSync);
}
void acc_memcpy_from_device_async(void *host, const void *device, size_t bytes, int async) {
  copyToHost({__func__}, host, device, bytes, async);
}
void acc_memcpy_device(void *destination, const void *source, size_t bytes) {
  copyOnDevice({__func__}, destination, source, bytes, asyncSync);
}
void acc_memcpy_device_async(void *destination, const void *source, size_t bytes, int async) {
  copyOnDevice({__func__}, destination, source, bytes, async);
}
void acc_memcpy_d2d(void *destination, const void *source, size_t bytes, int destinationNumber,
                    int sourceNumber) {
  copyBetweenDevices({__func__}, destination, source, bytes, destinationNumber, sourceNumber,
                     asyncSync);
}
void acc_memcpy_d2d_async(void *destination, const void *source, size_t bytes,
                          int destinationNumber, int sourceNumber, int async) {
  copyBetweenDevices({__func__}, destination, source, bytes, destinationNumber, sourceNumber,
                     async);
}
