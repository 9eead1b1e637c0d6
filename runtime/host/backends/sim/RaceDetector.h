// Detects data races between the threads of a simulated launch.
#pragma once

#include "host/backends/sim/Block.h"
#include "host/backends/sim/Memory.h"

#include <unordered_map>

namespace loopgrid::sim {

/// A barrier orders the accesses of a block, a wave operation those of a wave, and
/// `acquireEarlierBlocks` those of all earlier blocks.
class RaceDetector {
public:
  /// The earlier access of a race. `location` is null if there is no race.
  struct ConflictingAccess {
    const char *location = nullptr;
    bool isWrite = false;
  };

  void startLaunch(uint32_t laneCount);
  void startBlock();
  /// Orders the accesses of all earlier blocks before the current block's later ones.
  void acquireEarlierBlocks() { hasAcquired = true; }

  ConflictingAccess recordLoad(Range access, const Lane &lane, const char *location);
  ConflictingAccess recordStore(Range access, const Lane &lane, const char *location);

private:
  struct AccessRecord {
    const char *location = nullptr;
    uint32_t phase = 0; ///< incremented at each block and barrier
    uint32_t rank = 0;
  };
  struct ShadowCell {
    AccessRecord lastWrite, lastRead;
  };
  /// Has one cell per `granularity` bytes, the size of the smallest element accessed in the page.
  struct ShadowPage {
    size_t granularity = 0;
    std::vector<ShadowCell> cells;
  };

  template <class Visit>
  void forEachCell(Range access, Visit visit);
  ShadowPage *getPage(uintptr_t pageIndex, size_t granularity);
  AccessRecord makeRecord(const Lane &lane, const char *location);
  [[nodiscard]] bool isUnordered(const AccessRecord &earlier, const Lane &lane) const;

  std::unordered_map<uintptr_t, ShadowPage> pages;
  size_t cellCount = 0;
  uint32_t waveSize = 1, blockPhase = 0, lastPhase = 0;
  bool hasAcquired = false;
};

} // namespace loopgrid::sim
