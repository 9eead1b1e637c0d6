// OpenACC's device data environment: which host memory has a copy on one device, and for how long.
#pragma once

#include "host/data/Attachments.h"
#include "host/data/DeviceBuffer.h"

#include <optional>
#include <set>
#include <shared_mutex>

namespace loopgrid {

/// One contiguous range of a data clause.
struct Section {
  enum class IfAbsent : uint8_t { Create, Skip, Fail };

  const char *spelling = nullptr; ///< the source text
  Range range;
  Address base = 0; ///< the pointer that the program indexes, which may lie outside `range`
  IfAbsent ifAbsent = IfAbsent::Create;
  bool copiesIn = false, copiesOut = false, zeroes = false;
  bool isIndirect = false; ///< adjacent indirect arrays share one allocation, as on the host
  bool isRetained = false; ///< `mapSections` incremented a reference count for it
};

/// A snapshot of a mapping, returned by lookups.
struct MappingInfo {
  Range range;              ///< the whole mapping
  Address deviceOffset = 0; ///< device address minus host address
  /// Covers every byte that the device may have written since the copies were last synchronized.
  Range deviceWritten;
};

/// Host memory that has a copy on the device.
struct Allocation {
  Range range;
  Address base;         ///< the pointer that the program indexes, which may lie outside `range`
  Address deviceOffset; ///< device address minus host address
};

enum class Lifetime : uint8_t { Structured, Dynamic };

/// Thread-safe. Lookups, and structured references to data that stays present, take a shared lock.
/// Every operation takes logarithmic time in the number of mappings.
class DataEnvironment {
public:
  explicit DataEnvironment(Allocator allocator) : allocator(std::move(allocator)) {}

  /// Maps one directive's `sections` together, so they may overlap and be in any order.
  /// If it throws, nothing has changed.
  void mapSections(Stream &stream, std::span<Section> sections, Lifetime lifetime);
  /// Releases the structured references of `mapSections`. Returns true if a mapping is now
  /// unreferenced; then `removeUnused` must follow.
  bool releaseStructured(std::span<const Section> sections);
  bool releaseDynamic(std::span<const Section> sections, bool finalize);
  void removeUnused(Stream &stream, std::span<const Section> sections);
  /// Copies each section that `copiesIn` or `copiesOut` now.
  void updateSections(Stream &stream, std::span<const Section> sections);

  /// Attaches each pointer in `pointerArray` to the mapping that contains its value plus `offset`.
  /// A pointer is skipped unless both it and its target are present.
  void attachPointers(Stream &stream, Range pointerArray, int64_t offset);
  void detachPointers(Stream &stream, Range pointerArray, bool finalize);

  /// Maps `host` to user-owned memory at `device`, until `unmapUserMemory`.
  void mapUserMemory(Range host, Address device);
  void unmapUserMemory(Address host);
  void clear(Stream &stream);

  bool empty() const { return mappingCount == 0; }
  /// The first mapping that overlaps `range`.
  std::optional<MappingInfo> findMapping(Range range) const;
  /// The mapping whose base is `pointer`, or else the one that contains it.
  std::optional<MappingInfo> findByPointer(Address pointer) const;
  /// The device address for a pointer, through which the user may then write at any time.
  std::optional<Address> exposeDeviceAddress(Address pointer);
  /// Zero if no mapping has that device address.
  Address getHostAddress(Address device) const;
  /// Adds the mappings that overlap `range`, and those reachable through their attached pointers.
  void findReachable(Range range, RangeSet &found) const;
  std::vector<Allocation> listAllocations() const;
  /// The `abi::AddressTable` from each attached pointer's device address to its host address.
  std::vector<abi::AddressRange> listAttachedAddresses() const;
  /// Whether a kernel has stored a host address, which a later one may load, in device memory.
  bool mayHoldHostPointers() const { return hasPointerStores; }
  void recordPointerStores() { hasPointerStores = true; }
  /// The message for a section that is absent or only partly present.
  std::string formatNotPresentError(const char *spelling, Range range) const;

  // These keep both copies coherent while host code runs inside a compute construct.
  void recordDeviceWrite(Range range);
  void recordIndirectAccess() { hasIndirectAccess.store(true, std::memory_order_relaxed); }
  /// Enqueues a download of the bytes of `range` that the device may have written.
  void syncToHost(Stream &stream, Range range);
  /// Uploads the present parts of `range`.
  void syncToDevice(Stream &stream, Range range);
  /// Replaces the bytes of `destination`, a copy of `range`, that the device may have written, or
  /// with `includeUnwritten` all that are present.
  void readFromDevice(Stream &stream, char *destination, Range range,
                      bool includeUnwritten = false);
  /// Stores `source` in the device copy of `range`, unless that is absent or has an attachment.
  bool writeOnDevice(Stream &stream, Range range, const char *source);

private:
  struct Mapping {
    Range range;
    DeviceBuffer buffer; ///< it has no block if the user owns the memory
    Address base = 0;
    std::atomic<uint64_t> structuredCount = 0;
    uint64_t dynamicCount = 0;
    Range written;
    bool isExposed = false;
    bool isAttachTarget = false;

    bool isUnused() const { return structuredCount == 0 && dynamicCount == 0 && buffer.block != 0; }
    /// Records that the host and device copies of `part` are equal.
    void markClean(Range part);
  };

  Mapping *findContaining(Range range);
  const Mapping *findByPointerLocked(Address pointer) const;
  MappingInfo getMappingInfo(const Mapping &mapping) const;
  std::string formatNotPresentLocked(const char *spelling, Range range) const;
  bool retainIfPresent(std::span<Section> sections);
  void createMappings(Stream &stream, std::vector<const Section *> &absent);
  /// Calls `callback(mapping, part)` for each intersection of a mapping with `ranges`.
  template <class Callback>
  void forEachPart(const RangeSet &ranges, Callback callback) {
    for (const Range range : ranges)
      for (auto &[start, mapping] : findOverlapping(mappings, range))
        callback(mapping, range & mapping.range);
  }
  void initializeSections(Stream &stream, std::span<const Section *const> sections);
  void insertMapping(Range range, DeviceBuffer buffer, Address base);
  void eraseMapping(Stream *stream, Mapping &mapping);

  const Allocator allocator;
  mutable std::shared_mutex mutex;
  std::map<Address, Mapping> mappings;
  std::map<Address, Address> hostByDevice; ///< by each mapping's start address
  /// The base and the start of each mapping whose base lies outside it.
  std::set<std::pair<Address, Address>> outerBases;
  Attachments attachments;
  std::atomic<size_t> mappingCount = 0;
  std::atomic<bool> hasIndirectAccess = false, hasPointerStores = false;
};

} // namespace loopgrid
