// The upload of implicit data: buffers, snapshots and copies to the device.
#include "host/data/ImplicitData.h"

#include <cstring>

namespace loopgrid {
namespace {

/// With more boxes or shorter runs than these, comparing with a snapshot is faster than scattering.
constexpr size_t maxBoxCount = 16;
constexpr size_t minRunBytes = 32;

// A transfer's latency equals that of 64 KiB of data, so nearby small ranges are batched.
constexpr size_t maxGapBytes = 16 << 10;
constexpr size_t maxGatherBytes = 4 << 20;

/// Adds a margin on each side where `range` exceeds `old`. This geometric growth keeps copying
/// linear when a time loop's footprint grows at each step.
Range addGrowthMargin(Range range, Range old) {
  const size_t margin = old.size() / 2;
  return {range.begin < old.begin ? range.begin - std::min(margin, range.begin) : range.begin,
          range.end > old.end ? range.end + margin : range.end};
}

} // namespace

void ImplicitData::reserveBuffer(Stream &stream, const Allocator &allocator, Range extent) {
  const auto old = findOverlapping(buffers, extent);
  if (extent.empty() || (!old.empty() && old.first->second.range.contains(extent)))
    return;
  Buffer merged{extent, {}, {}, !old.empty()};
  const Buffer *largest = nullptr;
  for (const auto &[start, buffer] : old) {
    merged.range = merged.range | buffer.range;
    if (largest == nullptr || buffer.range.size() > largest->range.size())
      largest = &buffer;
  }
  if (largest != nullptr && largest->capacity.contains(merged.range)) {
    merged.capacity = largest->capacity;
    merged.storage = largest->storage;
  } else {
    const bool keepsGrowing = largest != nullptr && largest->hasGrown;
    merged.capacity = keepsGrowing ? addGrowthMargin(merged.range, largest->range) : merged.range;
    merged.storage = allocateDeviceBuffer(allocator, merged.capacity);
  }

  for (const auto &[start, buffer] : old) {
    if (buffer.storage.block == merged.storage.block)
      continue;
    if (deviceValid.overlapsRange(buffer.range))
      stream.copyOnDevice(start + merged.storage.deviceOffset, start + buffer.storage.deviceOffset,
                          buffer.range.size());
    stream.releaseWhenIdle(buffer.storage.block);
  }
  buffers.erase(old.first, old.last);
  buffers[merged.range.begin] = merged;
}

Address ImplicitData::getDeviceOffset(Range extent) const {
  const auto found = findOverlapping(buffers, extent);
  return found.empty() ? 0 : found.first->second.storage.deviceOffset;
}

bool ImplicitData::canTrackExactly(const WriteBox &box, bool staysResident) const {
  if (!box.isExact() || box.isContiguous())
    return box.isExact();
  if (std::ranges::find(stridedWrites, box) != stridedWrites.end())
    return true;
  // A short run is cheaper to compare, unless that would require uploading a write-only array.
  return stridedWrites.size() < maxBoxCount && (box.runBytes >= minRunBytes || !staysResident) &&
         !snapshotRanges.contains(box.hull);
}

void ImplicitData::uploadInputs(Stream &stream, std::span<ImplicitAccess> accesses,
                                bool staysResident) {
  missing.clear();
  needsSnapshot.clear();
  for (ImplicitAccess &access : accesses) {
    WriteBox &written = access.written;
    deviceValid.findGaps(access.read, missing);
    if (!canTrackExactly(written, staysResident)) {
      written.runBytes = 0;
      snapshotRanges.findGaps(written.hull, needsSnapshot);
    }
    // Later launches may read between the runs.
    if (!written.isExact() || (staysResident && !written.isContiguous()))
      deviceValid.findGaps(written.hull, missing);
  }
  if (missing.empty() && needsSnapshot.empty())
    return;
  stream.waitForHostRange(allMemory);
  takeSnapshots(stream, needsSnapshot);

  // Upload from the snapshot where there is one, since another thread may be writing the host copy.
  std::vector<UploadSegment> segments;
  std::vector<std::reference_wrapper<const Buffer>> incompleteBuffers;
  for (const Range member : missing)
    for (const auto &[start, buffer] : findOverlapping(buffers, member))
      if (incompleteBuffers.empty() || &incompleteBuffers.back().get() != &buffer)
        incompleteBuffers.emplace_back(buffer);
  for (const Buffer &buffer : incompleteBuffers) {
    segments.clear();
    for (const Range member : missing.getOverlapping(buffer.range)) {
      Range remaining = member & buffer.range;
      for (const auto &[first, snapshot] : findOverlapping(snapshots, remaining)) {
        const Range part = remaining & snapshot.range;
        if (remaining.begin < part.begin)
          segments.push_back({{remaining.begin, part.begin}, remaining.data()});
        segments.push_back({part, snapshot.getPointer(part.begin)});
        remaining.begin = part.end;
      }
      if (!remaining.empty())
        segments.push_back({remaining, remaining.data()});
    }
    uploadSegments(stream, buffer, segments);
  }
  for (const Range member : missing)
    deviceValid.addRange(member);
}

void ImplicitData::takeSnapshots(Stream &stream, const RangeSet &ranges) {
  bool fromDevice = false;
  for (const Range member : ranges) {
    for (const auto &[start, buffer] : findOverlapping(buffers, member)) {
      const Range range = member & buffer.range;
      Snapshot &snapshot = snapshots[range.begin];
      snapshot = {range, std::make_unique_for_overwrite<char[]>(range.size())};
      if (!deviceValid.contains(range))
        std::memcpy(snapshot.bytes.get(), range.data(), range.size());
      for (const Range resident : deviceValid.getOverlapping(range)) {
        const Range part = resident & range;
        stream.copyToHost(snapshot.getPointer(part.begin), buffer.storage.toDevice(part));
        fromDevice = true;
      }
    }
    snapshotRanges.addRange(member);
  }
  if (fromDevice)
    stream.waitUntilIdle();
}

void ImplicitData::uploadSegments(Stream &stream, const Buffer &buffer,
                                  std::span<const UploadSegment> segments) {
  while (!segments.empty()) {
    Range window = segments.front().range;
    size_t count = 1;
    for (; count < segments.size(); ++count) {
      const Range gap{window.end, segments[count].range.begin};
      const Range wider = window | segments[count].range;
      if (gap.size() > maxGapBytes || wider.size() > maxGatherBytes ||
          deviceValid.overlapsRange(gap))
        break;
      window = wider;
    }
    const char *source = segments.front().source;
    if (count > 1) {
      bounceBuffer.resize(std::max(bounceBuffer.size(), window.size()));
      for (const UploadSegment &segment : segments.first(count))
        std::memcpy(&bounceBuffer[segment.range.begin - window.begin], segment.source,
                    segment.range.size());
      source = bounceBuffer.data();
    }
    stream.copyToDevice(buffer.storage.toDevice(window), source);
    segments = segments.subspan(count);
  }
}

void ImplicitData::recordWrites(std::span<const ImplicitAccess> accesses) {
  hostAccessCount = 0;
  for (const ImplicitAccess &access : accesses) {
    const WriteBox &written = access.written;
    if (written.hull.empty())
      continue;
    deviceValid.addRange(written.hull);
    deviceDirty.addRange(written.hull);
    if (written.isContiguous())
      contiguousWrites.addRange(written.hull);
    else if (written.isExact() && std::ranges::find(stridedWrites, written) == stridedWrites.end())
      stridedWrites.push_back(written);
  }
}

} // namespace loopgrid
