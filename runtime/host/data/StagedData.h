// Present data that a nest on the CPU may access through pointers unknown to the runtime.
#pragma once

#include "host/data/DataEnvironment.h"

namespace loopgrid {

/// Temporarily stages the device's values in host memory. `commitChanges` stores the bytes that the
/// host modified in both copies, and restores the host's earlier value of all others.
class StagedData {
public:
  bool empty() const { return entries.empty(); }
  /// `range` is present, and readable on the host.
  void stageRange(DataEnvironment &data, Stream &stream, Range range);
  void commitChanges(DataEnvironment &data, Stream &stream);

private:
  struct Entry {
    Range range;
    std::vector<char> hostBytes, stagedBytes;
  };

  std::vector<Entry> entries;
};

} // namespace loopgrid
