// Scatters exact boxes, and compares inexact ones with a snapshot.
#include "host/data/WriteBack.h"

#include <cstring>

namespace loopgrid {
namespace {

/// `sliceBytes[d]` is the distance from the first byte to the end of a slice of `d` dimensions.
void scatterSlice(const WriteBox &box, const std::array<size_t, 3> &sliceBytes, int dimension,
                  Address start, Range window, const char *deviceBytes) {
  if (dimension < 0) {
    const Range part = Range::fromSize(start, box.runBytes) & window;
    if (!part.empty())
      std::memcpy(part.data(), deviceBytes + (part.begin - window.begin), part.size());
    return;
  }
  const int64_t pitch = box.pitch[dimension];
  const Address firstEnd = start + sliceBytes[dimension];
  int64_t index = pitch != 0 && firstEnd < window.begin ? (window.begin - firstEnd) / pitch : 0;
  for (; index < box.count[dimension] && start + index * pitch < window.end; ++index)
    scatterSlice(box, sliceBytes, dimension - 1, start + index * pitch, window, deviceBytes);
}

bool hasZeroByte(uint64_t word) {
  return ((word - 0x0101010101010101) & ~word & 0x8080808080808080) != 0;
}

} // namespace

WriteBox normalizeBox(WriteBox box) {
  if (!box.isExact())
    return {box.hull};
  std::array<std::pair<int64_t, int64_t>, 3> dimensions;
  for (size_t d = 0; d < dimensions.size(); ++d)
    dimensions[d] = {box.pitch[d], box.count[d]};
  std::ranges::sort(dimensions);

  WriteBox result{box.hull, box.runBytes};
  size_t dimensionCount = 0;
  for (const auto &[pitch, count] : dimensions) {
    if (count <= 1 || pitch == 0)
      continue;
    if (pitch < 0)
      return {box.hull};
    if (static_cast<size_t>(pitch) <= result.runBytes) {
      result.runBytes += pitch * (count - 1);
    } else {
      result.pitch[dimensionCount] = pitch;
      result.count[dimensionCount++] = count;
    }
  }
  return result;
}

void scatterBox(const WriteBox &box, Range window, const char *deviceBytes) {
  std::array<size_t, 3> sliceBytes{box.runBytes};
  for (size_t d = 1; d < sliceBytes.size(); ++d)
    sliceBytes[d] = sliceBytes[d - 1] + box.pitch[d - 1] * (box.count[d - 1] - 1);
  scatterSlice(box, sliceBytes, 2, box.hull.begin, window, deviceBytes);
}

void storeChanges(Range window, const char *deviceBytes, const char *snapshot) {
  char *host = window.data();
  const auto storeBytes = [&](size_t first, size_t last) {
    for (size_t offset = first; offset < last; ++offset)
      if (deviceBytes[offset] != snapshot[offset])
        host[offset] = deviceBytes[offset];
  };
  size_t offset = 0;
  for (uint64_t newWord = 0, oldWord = 0; offset + sizeof newWord <= window.size();
       offset += sizeof newWord) {
    std::memcpy(&newWord, deviceBytes + offset, sizeof newWord);
    std::memcpy(&oldWord, snapshot + offset, sizeof oldWord);
    if (!hasZeroByte(newWord ^ oldWord))
      std::memcpy(host + offset, &newWord, sizeof newWord);
    else if (newWord != oldWord)
      storeBytes(offset, offset + sizeof newWord);
  }
  storeBytes(offset, window.size());
}

} // namespace loopgrid
