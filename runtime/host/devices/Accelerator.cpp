// Allocates a device's streams and memory.
#include "host/devices/Accelerator.h"

namespace loopgrid {

Accelerator::Accelerator(std::unique_ptr<Device> ownedDevice, DeviceKind type,
                         uint32_t deviceNumber)
    : device(std::move(ownedDevice)), type(type), deviceNumber(deviceNumber),
      pool(*device, !isSimulator()), allocator([this](size_t bytes) {
        const Address block = tryAllocate(bytes);
        if (block == 0)
          throw OutOfMemory(bytes, pool);
        return block;
      }),
      data(allocator) {}

Stream &Accelerator::createStream(bool isAsync) {
  started = true;
  return *streams.emplace_back(std::make_unique<Stream>(*device, pool, isAsync));
}

Stream &Accelerator::acquireStream() {
  const std::lock_guard lock(mutex);
  if (freeStreams.empty())
    return createStream(false);
  Stream &stream = *freeStreams.back();
  freeStreams.pop_back();
  return stream;
}

void Accelerator::releaseStream(Stream &stream) {
  const std::lock_guard lock(mutex);
  freeStreams.push_back(&stream);
}

Stream &Accelerator::getAsyncStream(uint64_t queueNumber) {
  std::atomic<Stream *> &stream = asyncStreams[queueNumber % asyncStreamCount];
  if (stream == nullptr) {
    const std::lock_guard lock(mutex);
    if (stream == nullptr)
      stream = &createStream(true);
  }
  return *stream;
}

void Accelerator::waitForAsyncStreams() {
  forEachAsyncStream([](Stream &stream) { stream.waitUntilIdle(); });
}

void Accelerator::waitForAllStreams() {
  const std::lock_guard lock(mutex);
  for (const std::unique_ptr<Stream> &stream : streams)
    stream->waitUntilIdle();
}

Address Accelerator::tryAllocate(size_t bytes) {
  if (const Address block = pool.allocateBlock(bytes))
    return block;
  waitForAllStreams();
  return pool.allocateBlock(bytes);
}

} // namespace loopgrid
