// A GPU or a simulator, with its streams, memory pool and data environment.
#pragma once

#include "host/data/DataEnvironment.h"
#include "host/support/DeviceKind.h"

#include <array>

namespace loopgrid {

/// Thread-safe. The device is initialized by the first stream or allocation.
class Accelerator {
public:
  Accelerator(std::unique_ptr<Device> ownedDevice, DeviceKind type, uint32_t deviceNumber);

  /// Returns a stream for one host thread's exclusive use, for work with no `async` clause.
  Stream &acquireStream();
  void releaseStream(Stream &stream);
  /// Queue numbers that are equal modulo `asyncStreamCount` share a stream.
  Stream &getAsyncStream(uint64_t queueNumber);
  /// Null if that queue has never been used.
  Stream *findAsyncStream(uint64_t queueNumber) {
    return asyncStreams[queueNumber % asyncStreamCount];
  }

  template <class Visitor>
  void forEachAsyncStream(Visitor visitStream) {
    for (Stream *stream : asyncStreams)
      if (stream != nullptr)
        visitStream(*stream);
  }
  void waitForAsyncStreams();
  void waitForAllStreams();

  /// Returns zero if the device is out of memory even after all streams' deferred frees.
  Address tryAllocate(size_t bytes);

  bool hasStarted() const { return started; }
  bool isSimulator() const { return type == DeviceKind::Sim32 || type == DeviceKind::Sim64; }

  const std::unique_ptr<Device> device;
  const DeviceKind type;
  const uint32_t deviceNumber;
  MemoryPool pool;
  const Allocator allocator;
  DataEnvironment data;

private:
  static constexpr size_t asyncStreamCount = 32;

  Stream &createStream(bool isAsync);

  std::atomic<bool> started = false;
  std::mutex mutex;
  std::vector<std::unique_ptr<Stream>> streams;
  std::vector<Stream *> freeStreams;
  std::array<std::atomic<Stream *>, asyncStreamCount> asyncStreams{};
};

} // namespace loopgrid
