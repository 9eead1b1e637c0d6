// The data that one compute construct has copied to the device without a data clause.
#pragma once

#include "host/data/DeviceBuffer.h"
#include "host/data/WriteBack.h"
#include "host/resources/Stream.h"

#include <map>

namespace loopgrid {

/// The bytes of one operand that one launch reads and writes.
struct ImplicitAccess {
  Range read;
  WriteBox written;
};

/// A launch calls `reserveBuffer` for each array, then `uploadInputs`, and `recordWrites` once the
/// kernel is queued. Only `reserveBuffer` throws `OutOfMemory`, and then leaves the data unchanged.
class ImplicitData {
public:
  bool empty() const { return buffers.empty(); }
  bool isResident(Range range) const { return deviceValid.contains(range); }
  bool isPartlyResident(Range range) const { return deviceValid.overlapsRange(range); }

  /// Makes one buffer cover `extent`. That may move the data of the buffers that it overlaps.
  void reserveBuffer(Stream &stream, const Allocator &allocator, Range extent);
  /// The device address minus the host address, for a reserved `extent`.
  Address getDeviceOffset(Range extent) const;
  /// Uploads the bytes that are not valid on the device, and may mark writes as inexact. Without
  /// `staysResident`, the data must be written back and released after this launch.
  void uploadInputs(Stream &stream, std::span<ImplicitAccess> accesses, bool staysResident);
  void recordWrites(std::span<const ImplicitAccess> accesses);

  /// Updates the host copy of `range`.
  void writeBack(Stream &stream, Range range);
  /// The same, and invalidates the device copy, so that the host may write `range`.
  void evictRange(Stream &stream, Range range);
  /// Frees the buffers. The data must have been written back.
  void releaseBuffers(Stream &stream);

  /// Replaces the bytes of `destination`, a copy of `range`, that are dirty on the device.
  void readFromDevice(Stream &stream, char *destination, Range range);
  /// Stores `source` in the device copy of `range`. Call it before storing to the host copy.
  void writeToDevice(Stream &stream, Range range, const char *source);

private:
  struct Buffer {
    Range range;
    Range capacity; ///< the host range that the allocation can cover
    DeviceBuffer storage;
    bool hasGrown = false;
  };
  /// The bytes that the device held before an inexact write.
  struct Snapshot {
    Range range;
    std::unique_ptr<char[]> bytes;
    char *getPointer(Address address) const { return &bytes[address - range.begin]; }
  };
  /// A range to upload, and the host address of its contents.
  struct UploadSegment {
    Range range;
    const char *source;
  };

  bool canTrackExactly(const WriteBox &box, bool staysResident) const;
  void takeSnapshots(Stream &stream, const RangeSet &ranges);
  void uploadSegments(Stream &stream, const Buffer &buffer,
                      std::span<const UploadSegment> segments);
  void writeBack(Stream &stream, const Buffer &buffer);
  void mergeWindow(Stream &stream, Range window, Address deviceOffset);
  /// Counts a small host access. Returns true once transferring the whole buffer is cheaper.
  bool recordHostAccess(Range range);

  std::map<Address, Buffer> buffers;
  RangeSet deviceValid; ///< the device copy is up to date
  RangeSet deviceDirty; ///< the host copy may be stale
  // Each byte that a kernel wrote is in one of these three.
  RangeSet contiguousWrites;
  std::vector<WriteBox> stridedWrites;
  std::map<Address, Snapshot> snapshots;

  RangeSet snapshotRanges;    ///< the snapshots' ranges
  size_t hostAccessCount = 0; ///< since the last launch
  RangeSet missing, needsSnapshot;
  std::vector<char> bounceBuffer;
};

} // namespace loopgrid
