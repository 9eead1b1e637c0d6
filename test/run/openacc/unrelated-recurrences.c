// A `reduction` clause does not apply to other recurrences of the same type.
// RUN: %execute %s -O2
#include "check.h"

static unsigned advanceSeed(unsigned seed) { return seed * 1664525 + 1013904223; }

int main(void) {
  const int streams = 8, n = 700;
  DEFINE_ARRAY(unsigned, a, streams *n, 1);
  unsigned sum = 0;
#pragma acc parallel loop reduction(+ : sum) copyout(a[0 : streams * n])
  for (int stream = 0; stream < streams; stream++) {
    unsigned seed = stream, skipped = stream;
    for (int i = 0; i < n; i++)
      a[i * streams + stream] = seed = advanceSeed(seed);
    for (int i = 0; i < n; i++)
      skipped = advanceSeed(skipped);
    sum += seed ^ (skipped >> 3);
  }
  printf("inner %u\n", sum);
  PRINT_HASH("streams", a, streams * n);

  unsigned seed = 1;
#pragma acc kernels reduction(+ : sum)
  {
    for (int i = 0; i < n; i++)
      seed = advanceSeed(seed);
    for (int i = 0; i < n; i++)
      sum += a[i];
  }
  printf("beside %u %u\n", sum, seed);
}
