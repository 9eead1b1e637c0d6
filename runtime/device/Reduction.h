// The wave and block reductions, for a value of any size. Each folds in a fixed order.
#pragma once

#include "device/Primitives.h"

#include <loopgrid/mapping.h>

namespace loopgrid::device {

inline uint32_t getMin(uint32_t a, uint32_t b) { return a < b ? a : b; }

/// The mask of the first `lanes` lanes, from 1 to 64.
inline uint64_t getLaneMask(uint32_t lanes) { return ~0ULL >> (64 - lanes); }

/// Returns the number of threads in the caller's wave, which may be partial.
inline uint32_t getWaveThreadCount() {
  const uint32_t waveStart = loopgrid_thread_rank() - loopgrid_lane_id();
  return getMin(loopgrid_wave_size(), loopgrid_block_threads() - waveStart);
}

/// Returns the first lane of the caller's row. `lanes` is a power of two.
inline uint32_t getRowStart(uint32_t lanes) { return loopgrid_lane_id() & ~(lanes - 1); }
inline uint64_t getRowMask(uint32_t lanes) { return getLaneMask(lanes) << getRowStart(lanes); }

/// One thread's value, in registers once everything has been inlined.
struct Value {
  void *data;
  uint32_t words;

  [[nodiscard]] uint32_t &getWord(uint32_t index) const {
    return static_cast<uint32_t *>(data)[index];
  }

  void loadElement(const void *array, uint64_t index) const {
    __builtin_memcpy(data, static_cast<const uint32_t *>(array) + index * words, words * 4UL);
  }

  void storeElement(void *array, uint64_t index) const {
    __builtin_memcpy(static_cast<uint32_t *>(array) + index * words, data, words * 4UL);
  }

  void readLane(const Value &from, uint32_t lane, uint64_t mask) const {
    for (uint32_t index = 0; index < words; ++index)
      getWord(index) = loopgrid_target_read_lane(from.getWord(index), lane, mask);
  }

  void broadcastLane(uint32_t lane, uint64_t mask) const { readLane(*this, lane, mask); }

  /// Broadcasts the value from the block's first thread.
  void broadcastInBlock(void *shared) const {
    if (loopgrid_thread_rank() == 0)
      storeElement(shared, 0);
    loopgrid_target_block_barrier();
    loadElement(shared, 0);
    loopgrid_target_block_barrier();
  }
};

/// `combine(into, from)` takes two addresses. The total is left in the first participating thread.
/// `combine` need not be bitwise commutative, so the other threads need a broadcast.
template <typename Combine>
class Reduction {
public:
  /// `temporary` has space for one value.
  Reduction(Value value, void *temporary, Combine combine)
      : value(value), other{temporary, value.words}, combine(combine) {}

  void combineElement(const void *array, uint64_t index) const {
    other.loadElement(array, index);
    combine(value.data, other.data);
  }

  /// Reduces each row of `lanes` lanes, a power of two. It is unrolled, because some targets have a
  /// faster instruction for each distance.
  template <uint32_t group = 1>
  void foldRow(uint32_t lanes) const {
    if constexpr (group < 64) {
      if (group >= lanes || group >= loopgrid_wave_size())
        return;
      for (uint32_t index = 0; index < value.words; ++index)
        other.getWord(index) = loopgrid_target_read_neighbour(
            value.getWord(index), group, loopgrid_lane_id(), getRowMask(lanes));
      combine(value.data, other.data);
      foldRow<group * 2>(lanes);
    }
  }

  /// Reduces the first `activeCount` lanes by repeated halving. The lanes in `mask` call it.
  void foldFirstLanes(uint32_t activeCount, uint64_t mask) const {
#pragma nounroll
    while (activeCount > 1) {
      const uint32_t half = (activeCount + 1) / 2;
      const uint32_t partner = loopgrid_lane_id() + half;
      other.readLane(value, getMin(partner, activeCount - 1), mask);
      if (partner < activeCount)
        combine(value.data, other.data);
      activeCount = half;
    }
  }

  /// Reduces the lanes in `mask` by pointer jumping: the distance in rank doubles at each step.
  void foldScatteredLanes(uint64_t mask) const {
    const uint32_t lane = loopgrid_lane_id();
    const uint64_t above = mask & (~1ULL << lane);
    const uint32_t following = __builtin_popcountll(above);
    const uint32_t count = __builtin_popcountll(mask);
    uint32_t partner = above != 0 ? __builtin_ctzll(above) : lane;
#pragma nounroll
    for (uint32_t distance = 1; distance < count; distance *= 2) {
      other.readLane(value, partner, mask);
      if (distance <= following)
        combine(value.data, other.data);
      partner = loopgrid_target_read_lane(partner, partner, mask);
    }
  }

  /// Reduces the first lanes of the block's waves into the first lane of every full wave.
  void foldWaves(void *shared) const {
    const uint32_t waves = loopgrid_wave_count();
    if (loopgrid_lane_id() == 0)
      value.storeElement(shared, loopgrid_wave_id());
    loopgrid_target_block_barrier();
    value.loadElement(shared, getMin(loopgrid_lane_id(), waves - 1));
    loopgrid_target_block_barrier();
    foldFirstLanes(getMin(waves, getWaveThreadCount()), getLaneMask(getWaveThreadCount()));
  }

  /// Reduces the first lanes of the block's waves, in wave order, into the first thread.
  void foldWavesInOrder(void *shared) const {
    if (loopgrid_lane_id() == 0)
      value.storeElement(shared, loopgrid_wave_id());
    loopgrid_target_block_barrier();
    if (loopgrid_thread_rank() == 0)
      for (uint32_t wave = 1; wave < loopgrid_wave_count(); ++wave)
        combineElement(shared, wave);
    loopgrid_target_block_barrier();
  }

  /// Reduces a block of any shape.
  void foldBlock(void *shared) const {
    foldFirstLanes(getWaveThreadCount(), getLaneMask(getWaveThreadCount()));
    if (loopgrid_wave_count() > 1)
      foldWaves(shared);
  }

private:
  Value value, other;
  Combine combine;
};

} // namespace loopgrid::device

// A macro, since the temporary must be in the caller's frame, where its size is a constant.
#define REDUCTION_OF(value, words, combine)                                                        \
  Reduction(Value{value, words}, __builtin_alloca_with_align((words) * 4UL, 128), combine)
