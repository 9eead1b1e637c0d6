// Two reduction loops in one region, and a reduced value that the next loop uses.
// RUN: %execute %s -O0
// RUN: %execute %s -O2
#include "check.h"

void testSeparateSums(int n, const int *a) {
  int first = 1, second = 2;
#pragma acc parallel copyin(a[0 : n]) reduction(+ : first, second)
  {
#pragma acc loop reduction(+ : first)
    for (int i = 0; i < n; i++)
      first += a[i];
#pragma acc loop reduction(+ : second)
    for (int i = 0; i < n / 2; i++)
      second += a[i] * a[i];
  }
  printf("separate %d %d\n", first, second);
}

void testDependentSums(int n, const int *a) {
  long sum = 0, spread = 0;
#pragma acc kernels // expect: parallel nests=2
  {
    for (int i = 0; i < n; i++)
      sum += a[i];
    for (int i = 0; i < n; i++)
      spread += (a[i] - sum / n) * (a[i] - sum / n);
  }
  printf("dependent %ld %ld\n", sum, spread);
}

int main(void) {
  DEFINE_ARRAY(int, a, 3001, 1);
  testSeparateSums(3001, a);
  testDependentSums(3001, a);
}
