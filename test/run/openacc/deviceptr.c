// Memory from `acc_malloc`, with and without a `deviceptr` clause.
// RUN: %execute %s -O1 -g
#include "check.h"
#include <openacc.h>

void testWithClause(int n, float *to, const float *from) {
#pragma acc parallel loop deviceptr(to, from) // expect: parallel in=0 out=0
  for (int i = 0; i < n; i++)
    to[i] = from[i] * 2 + 1;
}

void testWithoutClause(int n, float *to, const float *from) {
#pragma loopgrid // expect: parallel in=0 out=0
  for (int i = 0; i < n; i++)
    to[i] += from[i];
}

int main(void) {
  const int n = 3001;
  const size_t bytes = n * sizeof(float);
  DEFINE_ARRAY(float, host, n, 1);
  // The second round reuses the pool's memory.
  for (int round = 0; round < 2; round++) {
    float *a = acc_malloc(bytes), *b = acc_malloc(bytes);
    acc_memcpy_to_device(a, host, bytes);
    testWithClause(n, b, a);
    testWithoutClause(n - 7, b + 7, a + 2);
    acc_memcpy_device(a, b, bytes);
    acc_memcpy_from_device(host, a, bytes);
    acc_free(a);
    acc_free(b);
    PRINT_HASH("round", host, n);
  }
}
