// `acc kernels` and `loop auto` parallelize only on proof; `independent` needs none.
// RUN: %execute %s -O1 -g
#include "check.h"

void testKernelsRegion(int n, int *a, int *b) {
#pragma acc kernels // expect: parallel nests=2
  {
    for (int i = 0; i < n; i++)
      b[i] = a[i] * 2;
    for (int i = 1; i < n; i++)
      b[i] += b[i - 1];
    for (int i = 0; i < n; i++)
      a[i] = b[n - 1 - i] % 100;
  }
}

void testLoopAuto(int n, int *a) {
#pragma acc parallel loop auto copy(a[0 : n])
  for (int i = 0; i < n; i++)
    a[i] += i;
#pragma acc parallel loop auto copy(a[0 : n]) // expect: serial
  for (int i = 1; i < n; i++)
    a[i] ^= a[i - 1];
}

void testLoopIndependent(int n, int *to, const int *from, const int *index) {
#pragma acc kernels loop independent copy(to[0 : n]) copyin(from[0 : n], index[0 : n])
  for (int i = 0; i < n; i++)
    to[index[i]] = from[i];
}

int main(void) {
  const int n = 1009;
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, b, n, 2);
  DEFINE_ARRAY(int, index, n, 3);
  testKernelsRegion(n, a, b);
  PRINT_HASH("region", a, n);
  testLoopAuto(n, a);
  PRINT_HASH("automatic", a, n);
  for (int i = 0; i < n; i++)
    index[i] = i * 17 % n;
  testLoopIndependent(n, b, a, index);
  PRINT_HASH("trusted", b, n);
}
