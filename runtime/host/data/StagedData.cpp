#include "host/data/StagedData.h"

#include "host/data/WriteBack.h"

#include <cstring>
#include <ranges>
#include <utility>

namespace loopgrid {

void StagedData::stageRange(DataEnvironment &data, Stream &stream, Range range) {
  stream.waitForHostRange(range);
  const std::span<const char> host(range.data(), range.size());
  Entry &entry = entries.emplace_back(range, std::vector(std::from_range, host));
  entry.stagedBytes = entry.hostBytes;
  data.readFromDevice(stream, entry.stagedBytes.data(), range, true);
  storeChanges(range, entry.stagedBytes.data(), entry.hostBytes.data());
}

void StagedData::commitChanges(DataEnvironment &data, Stream &stream) {
  // Comparing whole words keeps a modified value from being mixed with the host's earlier bytes.
  constexpr size_t wordBytes = 8;
  for (Entry &entry : std::exchange(entries, {})) {
    RangeSet modified;
    for (Address word = entry.range.begin / wordBytes * wordBytes; word < entry.range.end;
         word += wordBytes) {
      const Range part = Range::fromSize(word, wordBytes) & entry.range;
      const size_t offset = part.begin - entry.range.begin;
      if (std::memcmp(part.data(), &entry.stagedBytes[offset], part.size()) != 0)
        modified.addRange(part);
      else if (std::memcmp(part.data(), &entry.hostBytes[offset], part.size()) != 0)
        std::memcpy(part.data(), &entry.hostBytes[offset], part.size());
    }
    for (const Range range : modified)
      data.syncToDevice(stream, range);
  }
}

} // namespace loopgrid
