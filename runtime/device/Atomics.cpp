// An atomic `float` addition that uses the hardware instruction but preserves denormals.
#include <bit>
#include <cstdint>

extern "C" float loopgrid_atomic_add_float(float *address, float addend) {
  // The instruction flushes denormal inputs and results on NVIDIA GPUs and some AMD GPUs. With an
  // `addend` this large, a denormal input is lost to rounding anyway, and no result is denormal.
  if (__builtin_expect(__builtin_fabsf(addend) >= 0x1p-100F, 1))
    return __atomic_fetch_add(address, addend, __ATOMIC_RELAXED);

  float old = 0;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  for (;;) {
    float sum = old + addend;
    if (std::bit_cast<uint32_t>(sum) == std::bit_cast<uint32_t>(old) ||
        __atomic_compare_exchange(address, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return old;
  }
}
