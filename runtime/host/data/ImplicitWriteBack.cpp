// The write-back of implicit data, and serial code's loads and stores.
#include "host/data/ImplicitData.h"

#include "host/support/Threads.h"

#include <cstring>
#include <utility>

namespace loopgrid {
namespace {

/// The bytes that the bus transfers during one copy's latency.
constexpr size_t bytesPerCopy = 64 << 10;
constexpr size_t maxWindowBytes = 16 << 20;
constexpr size_t bytesPerThread = 512 << 10;

} // namespace

void ImplicitData::writeBack(Stream &stream, Range range) {
  if (!deviceDirty.overlapsRange(range))
    return;
  for (const auto &[start, buffer] : findOverlapping(buffers, range))
    if (deviceDirty.overlapsRange(buffer.range & range))
      writeBack(stream, buffer);
  stream.waitUntilIdle();
}

void ImplicitData::writeBack(Stream &stream, const Buffer &buffer) {
  const Address deviceOffset = buffer.storage.deviceOffset;
  RangeSet partlyWritten;
  for (const Range member : deviceDirty.getOverlapping(buffer.range))
    contiguousWrites.findGaps(member & buffer.range, partlyWritten);

  Range window;
  for (Range remaining : partlyWritten)
    while (!remaining.empty()) {
      if (!window.empty() && (remaining.begin > window.end + bytesPerCopy ||
                              remaining.begin >= window.begin + maxWindowBytes))
        mergeWindow(stream, std::exchange(window, {}), deviceOffset);
      const Address limit = (window.empty() ? remaining.begin : window.begin) + maxWindowBytes;
      window = window | Range{remaining.begin, std::min(remaining.end, limit)};
      remaining.begin = window.end;
    }
  mergeWindow(stream, window, deviceOffset);
  for (const Range member : contiguousWrites.getOverlapping(buffer.range)) {
    const Range part = member & buffer.range;
    stream.copyToHost(part, part.begin + deviceOffset);
  }

  deviceDirty.removeRange(buffer.range);
  contiguousWrites.removeRange(buffer.range);
  snapshotRanges.removeRange(buffer.range);
  std::erase_if(stridedWrites,
                [&](const WriteBox &box) { return box.hull.overlapsRange(buffer.range); });
  const auto stale = findOverlapping(snapshots, buffer.range);
  snapshots.erase(stale.first, stale.last);
}

void ImplicitData::mergeWindow(Stream &stream, Range window, Address deviceOffset) {
  if (window.empty())
    return;
  bounceBuffer.resize(std::max(bounceBuffer.size(), window.size()));
  stream.copyToHost(bounceBuffer.data(), window.applyOffset(deviceOffset));
  stream.waitUntilIdle();
  const size_t sliceCount = (window.size() + bytesPerThread - 1) / bytesPerThread;
  forEachOnThreads(sliceCount, sliceCount > 2 ? getAvailableThreadCount() : 1, [&](size_t index) {
    const Range slice =
        Range::fromSize(window.begin + index * bytesPerThread, bytesPerThread) & window;
    const auto getDeviceBytes = [&](Range part) {
      return &bounceBuffer[part.begin - window.begin];
    };
    for (const WriteBox &box : stridedWrites)
      if (box.hull.overlapsRange(slice))
        scatterBox(box, slice, getDeviceBytes(slice));
    for (const auto &entry : findOverlapping(snapshots, slice)) {
      const Range part = slice & entry.second.range;
      storeChanges(part, getDeviceBytes(part), entry.second.getPointer(part.begin));
    }
  });
}

void ImplicitData::evictRange(Stream &stream, Range range) {
  writeBack(stream, range);
  deviceValid.removeRange(range);
}

void ImplicitData::releaseBuffers(Stream &stream) {
  for (const auto &[start, buffer] : buffers)
    stream.releaseWhenIdle(buffer.storage.block);
  buffers.clear();
  deviceValid.clear();
  snapshots.clear();
  snapshotRanges.clear();
}

bool ImplicitData::recordHostAccess(Range range) {
  constexpr size_t freeAccessCount = 8;
  const auto found = findOverlapping(buffers, range);
  return ++hostAccessCount > freeAccessCount + found.first->second.range.size() / bytesPerCopy;
}

void ImplicitData::readFromDevice(Stream &stream, char *destination, Range range) {
  if (!deviceDirty.overlapsRange(range))
    return;
  if (recordHostAccess(range)) {
    writeBack(stream, range);
    std::memmove(destination, range.data(), range.size());
    return;
  }
  for (const auto &[start, buffer] : findOverlapping(buffers, range))
    for (const Range member : deviceDirty.getOverlapping(range & buffer.range)) {
      const Range part = member & range & buffer.range;
      stream.copyToHost(destination + (part.begin - range.begin), buffer.storage.toDevice(part));
    }
  stream.waitUntilIdle();
}

void ImplicitData::writeToDevice(Stream &stream, Range range, const char *source) {
  if (!deviceValid.overlapsRange(range))
    return;
  const bool evicts = recordHostAccess(range);
  for (const auto &[start, buffer] : findOverlapping(buffers, range)) {
    const Range part = range & buffer.range;
    if (evicts)
      evictRange(stream, buffer.range);
    else
      stream.copyToDevice(buffer.storage.toDevice(part), source + (part.begin - range.begin));
  }
  for (const auto &[start, snapshot] : findOverlapping(snapshots, range)) {
    const Range part = range & snapshot.range;
    std::memcpy(snapshot.getPointer(part.begin), source + (part.begin - range.begin), part.size());
  }
}

} // namespace loopgrid
