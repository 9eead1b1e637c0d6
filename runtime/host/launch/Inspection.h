// Runs a nest's inspector, and caches its results while they are valid.
#pragma once

#include "host/launch/Operand.h"

namespace loopgrid {

struct Inspection {
  const abi::Nest *nest = nullptr;
  std::vector<uint64_t> arguments;
  std::vector<abi::Footprint> footprints;
  std::vector<Operand> indirectArrays; ///< sorted by `pointerAddress`; residency not yet resolved
  RangeSet inputs;                     ///< the memory that the result depends on
  bool exitsNormally = false;          ///< see `loopgrid_inspect_end`
};

/// One construct's inspector results. Any call but `findResult` invalidates pointers to them.
class InspectionCache {
public:
  const Inspection *findResult(const abi::Launch &launch) const;
  /// `slots` are the launch's, but point to up-to-date host copies of the `Inspected` arrays.
  const Inspection &runInspector(const abi::Launch &launch, const uint64_t *slots);
  void invalidateRange(Range written);
  void discardNewest() { results.pop_back(); }
  void clear() { results.clear(); }
  bool empty() const { return results.empty(); }

private:
  std::vector<Inspection> results; ///< oldest first
};

/// These implement `loopgrid_inspect_row` and `loopgrid_inspect_end` for the inspector that this
/// thread is running.
void recordIndirectArray(uint32_t array, Address pointerAddress, abi::Span span, bool written);
void recordNormalExit();

/// The host addresses of `span`, whose offsets are relative to `pointer`.
inline Range getSpanRange(Address pointer, abi::Span span) {
  return span.begin < span.end ? Range{pointer + span.begin, pointer + span.end} : Range{};
}

} // namespace loopgrid
