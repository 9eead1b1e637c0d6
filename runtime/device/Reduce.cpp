// <loopgrid/reduce.h> in a kernel.
#include "device/Reduction.h"

#include <loopgrid/reduce.h>

#include <type_traits>

using namespace loopgrid::device;

namespace {

template <typename T>
T applyArithmetic(loopgrid_op op, T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return op == LOOPGRID_ADD ? a + b : a * b;
  } else {
    // Unsigned, since reassociation may overflow where the source order does not.
    const std::make_unsigned_t<T> x = a;
    const std::make_unsigned_t<T> y = b;
    switch (op) {
    case LOOPGRID_BIT_AND:
      return x & y;
    case LOOPGRID_BIT_OR:
      return x | y;
    case LOOPGRID_BIT_XOR:
      return x ^ y;
    default:
      return op == LOOPGRID_ADD ? x + y : x * y;
    }
  }
}

/// The operands of the logical operators are already 0 or 1.
template <typename T>
T applyOperator(loopgrid_op op, T a, T b) {
  const bool selectsMin = op == LOOPGRID_MIN || op == LOOPGRID_AND;
  if (!selectsMin && op != LOOPGRID_MAX && op != LOOPGRID_OR)
    return applyArithmetic(op, a, b);
  if constexpr (std::is_floating_point_v<T>)
    return selectsMin ? __builtin_elementwise_minnum(a, b) : __builtin_elementwise_maxnum(a, b);
  else
    return (a < b) == selectsMin ? a : b;
}

/// Runs `steps` on a thread's `Value` and its `Reduction`.
template <typename T, typename Steps>
T runReduction(T value, loopgrid_op op, Steps steps) {
  const auto combineValues = [op](void *into, const void *from) {
    *static_cast<T *>(into) =
        applyOperator(op, *static_cast<T *>(into), *static_cast<const T *>(from));
  };
  T temporary;
  const Value threadValue{&value, sizeof(T) / 4};
  steps(threadValue, Reduction(threadValue, &temporary, combineValues));
  return value;
}

template <typename T>
T reduceWave(T value, loopgrid_op op, uint32_t requestedLanes) {
  return runReduction(value, op, [requestedLanes](const Value &threadValue, const auto &reduction) {
    const uint32_t lanes = getMin(requestedLanes, getWaveThreadCount());
    if (lanes == loopgrid_wave_size())
      reduction.foldRow(loopgrid_wave_size());
    else
      reduction.foldFirstLanes(lanes, getLaneMask(lanes));
    threadValue.broadcastLane(0, getLaneMask(lanes));
  });
}

template <typename T>
T reduceActive(T value, loopgrid_op op) {
  return runReduction(value, op, [](const Value &threadValue, const auto &reduction) {
    const uint64_t mask = loopgrid_active_mask();
    reduction.foldScatteredLanes(mask);
    threadValue.broadcastLane(__builtin_ctzll(mask), mask);
  });
}

template <typename T>
T reduceBlock(T value, loopgrid_op op) {
  return runReduction(value, op, [](const Value &threadValue, const auto &reduction) {
    reduction.foldBlock(loopgrid_target_reduction_memory());
    threadValue.broadcastInBlock(loopgrid_target_reduction_memory());
  });
}

} // namespace

#define DEFINE_REDUCTIONS(T, suffix)                                                               \
  T loopgrid_reduce_wave_##suffix(T value, loopgrid_op op, uint32_t lanes) noexcept {              \
    return reduceWave(value, op, lanes);                                                           \
  }                                                                                                \
  T loopgrid_reduce_active_##suffix(T value, loopgrid_op op) noexcept {                            \
    return reduceActive(value, op);                                                                \
  }                                                                                                \
  T loopgrid_reduce_block_##suffix(T value, loopgrid_op op) noexcept {                             \
    return reduceBlock(value, op);                                                                 \
  }
LOOPGRID_FOR_EACH_TYPE(DEFINE_REDUCTIONS)
