// Division, square roots and atomic sums are correctly rounded, also for denormals.
// RUN: %execute %s -O2
#include "check.h"

#include <math.h>

enum { N = 500 };

int main(void) {
  static float x[N], quotients[N], roots[N], sums[2];
  for (int i = 0; i < N; i++)
    x[i] = ldexpf(1 + pseudoRandomValue(i, 1, 1 << 20), pseudoRandomValue(i, 2, 60) - 149);

#pragma acc parallel loop copyin(x) copyout(quotients, roots) copy(sums)
  for (int i = 0; i < N; i++) {
    quotients[i] = x[i] / (i + 3);
    roots[i] = sqrtf(x[i]);
#pragma acc atomic update
    sums[i % 2] += i % 2 == 0 ? i % 4 * 0x1p-149F : 1;
  }
  PRINT_HASH("quotients", quotients, N);
  PRINT_HASH("roots", roots, N);
  printf("%a %a\n", sums[0], sums[1]);
}
