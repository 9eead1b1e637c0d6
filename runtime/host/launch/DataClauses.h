// One directive's data clauses, translated to operations on the data environment.
#pragma once

#include "host/devices/Accelerator.h"

namespace loopgrid {

/// Keeps its capacity when cleared.
class DataClauses {
public:
  /// These two take the arguments of `loopgrid_data` and `loopgrid_rows`.
  void addClause(abi::DataAction action, const char *spelling, const void *base,
                 const void *pointerAddress, int64_t offset, int64_t bytes);
  void addLevel(int64_t offset, int64_t bytes);
  void clear();

  bool empty() const { return clauses.empty(); }
  bool isDevicePointer(Address pointer) const;
  /// The lowest pointer in a `deviceptr` clause, or the highest address if there is none.
  Address getLowestDevicePointer() const;
  bool hasDevicePointers() const { return getLowestDevicePointer() != UINTPTR_MAX; }
  /// The range that the clauses would allocate for `pointer`; empty if none names it.
  Range getBounds(Address pointer) const;
  /// The sections that `mapSections` created or found present.
  std::span<const Section> getSections() const { return sections; }

  /// With `copyAll`, even `create` and `copyout` data starts with the host's values.
  void mapSections(Accelerator &accelerator, Stream &stream, Lifetime lifetime, bool copyAll);
  /// Undoes a structured `mapSections`. `waitsForQueues` drains async queues before any free.
  void unmapSections(Accelerator &accelerator, Stream &stream, bool waitsForQueues);
  void exitData(Accelerator &accelerator, Stream &stream, bool finalize);
  void updateSections(Accelerator &accelerator, Stream &stream, bool ifPresent);

private:
  struct Level {
    int64_t offset, bytes;
    Range getRange(Address pointer) const { return Range::fromSize(pointer + offset, bytes); }
  };
  struct Clause {
    abi::DataAction action;
    const char *spelling;
    Address base, pointerAddress;
    size_t firstLevel, levelCount;
  };
  /// An array of pointers to attach, each to the mapping that contains its value plus `offset`.
  struct AttachRequest {
    Range pointerArray;
    int64_t offset;
  };

  void expandSections(const DataEnvironment &data);
  void expandSections(Section section, std::span<const Level> remaining);
  void removeUnused(Accelerator &accelerator, Stream &stream, bool waitsForQueues);

  std::vector<Clause> clauses;
  std::vector<Level> levels;
  std::vector<Section> sections;
  std::vector<AttachRequest> attachRequests;
};

} // namespace loopgrid
