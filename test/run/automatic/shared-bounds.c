// One launch computes a value from which a later launch's bound is derived.
// RUN: %execute %s -O2
#include "check.h"

enum { n = 200 };

static void sweepTwice(float *a, float *b, const int *lengths, unsigned steps) {
#pragma loopgrid // expect: parallel-or-cpu
  for (unsigned step = 0; step < steps; step++) {
    for (long i = 0; i < lengths[step]; i++)
      a[i] += b[n - 1 - i];
    for (long i = 0; i < lengths[step]; i++)
      b[i] += a[n - 1 - i];
  }
}

int main(void) {
  DEFINE_ARRAY(float, a, n, 1);
  DEFINE_ARRAY(float, b, n, 2);
  const int lengths[] = {n, 0, 77};
  sweepTwice(a, b, lengths, ARRAY_SIZE(lengths));
  PRINT_HASH("a", a, n);
  PRINT_HASH("b", b, n);
}
