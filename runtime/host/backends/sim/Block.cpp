#include "host/backends/sim/Block.h"

#include <algorithm>
#include <bit>

namespace loopgrid::sim {
namespace {

using State = Lane::State;

template <typename Predicate>
uint64_t computeMask(std::span<Lane> wave, Predicate predicate) {
  uint64_t mask = 0;
  for (size_t index = 0; index < wave.size(); ++index)
    mask |= uint64_t{predicate(wave[index])} << index;
  return mask;
}

template <typename Result>
void releaseLanes(std::span<Lane> wave, uint64_t mask, Result getResult) {
  for (; mask != 0; mask &= mask - 1) {
    Lane &lane = wave[std::countr_zero(mask)];
    lane.result = getResult(lane);
    lane.state = State::Ready;
  }
}

} // namespace

void Block::initializeLanes(const abi::SimThread &common) {
  const auto [width, height, depth] = common.blockSize;
  lanes.assign(size_t{width} * height * depth, {.thread = common});
  for (uint32_t rank = 0; rank < lanes.size(); ++rank) {
    lanes[rank].thread.threadId = {rank % width, rank / width % height, rank / width / height};
    lanes[rank].rank = rank;
  }
  waveSize = common.waveSize;
  waveCount = (lanes.size() + waveSize - 1) / waveSize;
}

void Block::startBlock(Dim3 blockId) {
  for (Lane &lane : lanes) {
    lane.thread.blockId = blockId;
    lane.state = State::NotStarted;
    lane.barrierCount = 0;
    lane.hasWaveSync = false;
  }
  isOddBlock = (blockId[0] + blockId[1] + blockId[2]) % 2 == 1;
  waveIndex = laneIndex = lastSite = 0;
  hasInvalidRead = false;
}

std::span<Lane> Block::getCurrentWave() {
  const size_t first = (isOddBlock ? waveIndex : waveCount - 1 - waveIndex) * waveSize;
  return std::span(lanes).subspan(first, std::min(waveSize, lanes.size() - first));
}

Lane *Block::selectNextLane() {
  while (waveIndex < waveCount) {
    const std::span<Lane> wave = getCurrentWave();
    while (laneIndex < wave.size()) {
      Lane &lane = wave[isOddBlock ? wave.size() - 1 - laneIndex : laneIndex];
      ++laneIndex;
      if (lane.state == State::NotStarted || lane.state == State::Ready)
        return &lane;
    }
    laneIndex = 0;
    if (releaseReads(wave) || releaseActiveMask(wave))
      continue;
    lastSite = 0;
    if (++waveIndex == waveCount && countLanes(State::AtBarrier) == lanes.size()) {
      for (Lane &lane : lanes)
        lane.state = State::Ready;
      waveIndex = 0;
    }
  }
  return nullptr;
}

bool Block::releaseReads(std::span<Lane> wave) {
  bool released = false;
  for (const Lane &first : wave) {
    if (first.state != State::AtRead)
      continue;
    const uint64_t mask = first.mask;
    const auto isWaiting = [&](const Lane &lane) {
      return lane.state == State::AtRead && lane.mask == mask;
    };
    if (computeMask(wave, isWaiting) != mask)
      continue;
    releaseLanes(wave, mask, [&](const Lane &lane) {
      const bool isInMask = lane.source < wave.size() && (mask >> lane.source & 1U) != 0;
      hasInvalidRead |= !isInMask;
      return isInMask ? wave[lane.source].word : 0;
    });
    released = true;
  }
  return released;
}

// Like hardware, a wave reconverges at the next site in program order, and wraps around to an
// earlier site only if no lane waits at a later one.
bool Block::releaseActiveMask(std::span<Lane> wave) {
  const auto getDistance = [&](const Lane &lane) {
    return lane.state == State::AtActiveMask ? uint32_t{lane.source - lastSite - 1} : UINT64_MAX;
  };
  const Lane &nearest = *std::ranges::min_element(wave, {}, getDistance);
  if (nearest.state != State::AtActiveMask)
    return false;
  lastSite = nearest.source;
  const uint64_t mask = computeMask(wave, [&](const Lane &lane) {
    return lane.state == State::AtActiveMask && lane.source == lastSite;
  });
  releaseLanes(wave, mask, [&](const Lane &) { return mask; });
  return true;
}

size_t Block::countLanes(State state) const {
  return std::ranges::count(lanes, state, &Lane::state);
}

std::string Block::describeDeadlock() const {
  if (hasInvalidRead)
    return "a wave operation read a lane that is not in its mask";
  if (countLanes(State::Finished) == lanes.size())
    return "";
  if (countLanes(State::AtRead) != 0)
    return "a wave operation was not reached by all the lanes in its mask";
  return "a barrier was reached by only " + std::to_string(countLanes(State::AtBarrier)) +
         " of the " + std::to_string(lanes.size()) + " threads of a block";
}

} // namespace loopgrid::sim
