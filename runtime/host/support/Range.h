// Ranges of addresses, and sets of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace loopgrid {

using Address = uintptr_t;

inline Address toAddress(const void *pointer) noexcept {
  return reinterpret_cast<Address>(pointer);
}
inline char *toPointer(Address address) { return reinterpret_cast<char *>(address); }

struct Range {
  Address begin = 0, end = 0;

  static Range fromSize(Address start, size_t bytes) { return {start, start + bytes}; }
  static Range fromSize(const void *start, size_t bytes) {
    return fromSize(toAddress(start), bytes);
  }

  bool empty() const { return begin >= end; }
  size_t size() const { return empty() ? 0 : end - begin; }
  char *data() const { return toPointer(begin); }
  bool contains(Range other) const {
    return other.empty() || (begin <= other.begin && other.end <= end);
  }
  bool overlapsRange(Range other) const { return !(*this & other).empty(); }
  /// The addition wraps, so `offset` may be negative.
  Range applyOffset(Address offset) const { return {begin + offset, end + offset}; }

  Range operator&(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  /// The smallest range that contains both.
  Range operator|(Range other) const {
    if (empty() || other.empty())
      return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Range &) const = default;
};

inline constexpr Range allMemory{0, UINTPTR_MAX};

/// For messages: `[0x10, 0x18) (8 bytes)`.
std::string formatRange(Range range);

/// Keeps its capacity when cleared. Insertion in ascending order takes logarithmic time.
class RangeSet {
public:
  void addRange(Range range);
  void removeRange(Range range);
  void clear() { ranges.clear(); }

  bool empty() const { return ranges.empty(); }
  bool contains(Range range) const;
  bool overlapsRange(Range range) const { return !getOverlapping(range).empty(); }
  /// The members that overlap `range`, sorted and not clipped to it.
  std::span<const Range> getOverlapping(Range range) const;
  /// Adds the parts of `range` that are not in this set to `gaps`.
  void findGaps(Range range, RangeSet &gaps) const;

  auto begin() const { return ranges.begin(); }
  auto end() const { return ranges.end(); }

private:
  std::vector<Range> ranges; ///< sorted, disjoint and not adjacent
};

/// The entries of `map` that overlap `range`. Each entry's `range` starts at its key, and no two
/// of them overlap. Returns a pair of iterators that a `for` loop accepts.
template <class Map>
auto findOverlapping(Map &map, Range range) {
  struct Entries {
    decltype(map.begin()) first, last;
    auto begin() const { return first; }
    auto end() const { return last; }
    bool empty() const { return first == last; }
  };
  if (range.empty())
    return Entries{map.end(), map.end()};
  const auto last = map.lower_bound(range.end);
  auto first = last;
  while (first != map.begin() && std::prev(first)->second.range.end > range.begin)
    --first;
  return Entries{first, last};
}

} // namespace loopgrid
