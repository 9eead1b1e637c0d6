// Sets of address ranges.
#include "host/support/Range.h"

#include <format>

namespace loopgrid {

std::string formatRange(Range range) {
  return std::format("[{:#x}, {:#x}) ({} bytes)", range.begin, range.end, range.size());
}

std::span<const Range> RangeSet::getOverlapping(Range range) const {
  if (range.empty())
    return {};
  const auto first =
      std::ranges::partition_point(ranges, [&](Range member) { return member.end <= range.begin; });
  const auto last = std::partition_point(first, ranges.end(),
                                         [&](Range member) { return member.begin < range.end; });
  return {first, last};
}

bool RangeSet::contains(Range range) const {
  const std::span<const Range> found = getOverlapping(range);
  return range.empty() || (!found.empty() && found.front().contains(range));
}

void RangeSet::addRange(Range range) {
  if (range.empty())
    return;
  const auto first =
      std::ranges::partition_point(ranges, [&](Range member) { return member.end < range.begin; });
  const auto last = std::partition_point(first, ranges.end(),
                                         [&](Range member) { return member.begin <= range.end; });
  if (first == last) {
    ranges.insert(first, range);
    return;
  }
  *first = *first | range | *std::prev(last);
  ranges.erase(std::next(first), last);
}

void RangeSet::removeRange(Range range) {
  const std::span<const Range> found = getOverlapping(range);
  if (found.empty())
    return;
  const Range below{found.front().begin, range.begin};
  const Range above{range.end, found.back().end};
  const auto first = ranges.begin() + (found.data() - ranges.data());
  ranges.erase(first, first + std::ssize(found));
  addRange(below);
  addRange(above);
}

void RangeSet::findGaps(Range range, RangeSet &gaps) const {
  Address next = range.begin;
  for (const Range member : getOverlapping(range)) {
    gaps.addRange({next, member.begin});
    next = member.end;
  }
  gaps.addRange({next, range.end});
}

} // namespace loopgrid
