// `1 / sqrtf(x)` has the serial bits for every float, though a target may fuse its two steps.
// RUN: %execute %s -O2 --hardware-only
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/// Prints a checksum over the `count` floats whose bit patterns are `first + i * step`.
static void printChecksum(uint32_t first, uint32_t step, uint32_t count) {
  unsigned long long sum = 0;
#pragma loopgrid
  for (uint32_t i = 0; i < count; i++) {
    uint32_t bits = first + i * step;
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    x = 1 / sqrtf(x);
    memcpy(&bits, &x, sizeof x);
    sum += isnan(x) ? 1 : bits * (2 * (uint64_t)i + 1);
  }
  printf("%llx\n", sum);
}

int main(void) {
  // Significands of roots repeat every two binades. Denormals and the range's ends are special.
  const uint32_t binade = 1U << 23;
  printChecksum(0, 1, 2 * binade);
  printChecksum(127 * binade, 1, 2 * binade);
  printChecksum(253 * binade, 1, 2 * binade + 2);
  printChecksum(0, 509, binade);
  printChecksum(0, binade, 512);
}
