/* Reductions over a wave or a block, for use in a loop body. For C and C++, with Clang.
 *
 * `value` is an integer of up to 64 bits, a `float` or a `double`, and is evaluated once. Every
 * thread that takes part gets the same result, of that type, and gets it again on each run. On the
 * CPU, and in serial code between parallel loops, the caller alone takes part. */
#pragma once

#include <loopgrid/mapping.h>

enum loopgrid_op {
  LOOPGRID_ADD,
  LOOPGRID_MUL,
  LOOPGRID_MIN, /* as `fmin`, it ignores a NaN */
  LOOPGRID_MAX,
  LOOPGRID_BIT_AND,
  LOOPGRID_BIT_OR,
  LOOPGRID_BIT_XOR,
  LOOPGRID_AND, /* gives 0 or 1 */
  LOOPGRID_OR
};

/* Every thread of the wave must make the call. */
#define loopgrid_wave_reduce(op, value) loopgrid_first_lanes_reduce(op, value, UINT32_MAX)

/* The wave's first `lanes` threads must make the call, and no others. */
#define loopgrid_first_lanes_reduce(op, value, lanes)                                              \
  ((__typeof__(value))LOOPGRID_TYPED(wave, value)(LOOPGRID_OPERAND(op, value), op, lanes))

/* Over the lanes of `loopgrid_active_mask()`. */
#define loopgrid_active_lanes_reduce(op, value)                                                    \
  ((__typeof__(value))LOOPGRID_TYPED(active, value)(LOOPGRID_OPERAND(op, value), op))

/* Every thread of the block must make the call. It is also a barrier. */
#define loopgrid_block_reduce(op, value)                                                           \
  ((__typeof__(value))LOOPGRID_TYPED(block, value)(LOOPGRID_OPERAND(op, value), op))

/* The rest is how those work. For one thread, each function below returns its first argument. */

#define LOOPGRID_OPERAND(op, value) ((op) >= LOOPGRID_AND ? !!(value) : (value))

#define LOOPGRID_TYPED(level, value)                                                               \
  (__extension__ _Generic(+(value),                                                                \
       int: loopgrid_reduce_##level##_i32,                                                         \
       unsigned: loopgrid_reduce_##level##_u32,                                                    \
       long: loopgrid_reduce_##level##_i64,                                                        \
       unsigned long: loopgrid_reduce_##level##_u64,                                               \
       long long: loopgrid_reduce_##level##_i64,                                                   \
       unsigned long long: loopgrid_reduce_##level##_u64,                                          \
       float: loopgrid_reduce_##level##_f32,                                                       \
       double: loopgrid_reduce_##level##_f64))

#define LOOPGRID_FOR_EACH_TYPE(X)                                                                  \
  X(int32_t, i32) X(uint32_t, u32) X(int64_t, i64) X(uint64_t, u64) X(float, f32) X(double, f64)

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
#define LOOPGRID_CHECK_OP(T)                                                                       \
  __attribute__((__diagnose_if__((T)1 / 2 > 0 && op >= LOOPGRID_BIT_AND && op <= LOOPGRID_BIT_XOR, \
                                 "a bitwise reduction needs an integer", "error")))
#else
#define LOOPGRID_CHECK_OP(T)
#endif

#define LOOPGRID_DECLARE(T, suffix)                                                                \
  LOOPGRID_DEVICE_CALL T loopgrid_reduce_wave_##suffix(T value, enum loopgrid_op op,               \
                                                       uint32_t lanes) LOOPGRID_CHECK_OP(T);       \
  LOOPGRID_DEVICE_CALL T loopgrid_reduce_active_##suffix(T value, enum loopgrid_op op)             \
      LOOPGRID_CHECK_OP(T);                                                                        \
  LOOPGRID_DEVICE_CALL T loopgrid_reduce_block_##suffix(T value, enum loopgrid_op op)              \
      LOOPGRID_CHECK_OP(T);

#ifdef __cplusplus
extern "C" {
#endif
LOOPGRID_FOR_EACH_TYPE(LOOPGRID_DECLARE)
#ifdef __clang__
#pragma clang diagnostic pop
#endif
#ifdef __cplusplus
}
#endif
