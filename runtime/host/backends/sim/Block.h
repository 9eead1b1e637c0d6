// Schedules the threads of a simulated block, and computes the results of wave operations.
#pragma once

#include "abi/Simulator.h"
#include "host/support/GeometryTypes.h"

#include <span>
#include <string>
#include <vector>

namespace loopgrid::sim {

struct Lane {
  enum class State : uint8_t { NotStarted, Ready, AtBarrier, AtRead, AtActiveMask, Finished };

  abi::SimThread thread{};
  State state = State::NotStarted;
  uint32_t rank = 0;
  uint32_t barrierCount = 0; ///< block barriers passed
  bool hasWaveSync = false;  ///< a wave operation followed the last barrier
  uint32_t word = 0;         ///< its operand of a cross-lane read
  uint32_t source = 0;       ///< the lane that it reads, or the site of its `AtActiveMask`
  uint64_t mask = 0;         ///< the lanes that it waits for
  uint64_t result = 0;
  void *context = nullptr; ///< its suspended fiber
};

/// Each lane runs until it blocks, and each wave until it reaches a barrier, so that a missing
/// barrier gives a wrong result. Even blocks reverse the wave order, and odd blocks the lane order.
class Block {
public:
  /// Initializes each lane from `common`, with its own thread ID.
  void initializeLanes(const abi::SimThread &common);
  void startBlock(Dim3 blockId);

  /// Returns the next runnable lane, or null if all have finished or are blocked.
  Lane *selectNextLane();
  /// After `selectNextLane` has returned null: an error message, or empty if the block finished.
  [[nodiscard]] std::string describeDeadlock() const;

private:
  std::span<Lane> getCurrentWave();
  bool releaseReads(std::span<Lane> wave);
  bool releaseActiveMask(std::span<Lane> wave);
  [[nodiscard]] size_t countLanes(Lane::State state) const;

  std::vector<Lane> lanes;
  size_t waveSize = 1, waveCount = 0;
  bool isOddBlock = false;
  size_t waveIndex = 0, laneIndex = 0;
  uint32_t lastSite = 0;
  bool hasInvalidRead = false;
};

} // namespace loopgrid::sim
