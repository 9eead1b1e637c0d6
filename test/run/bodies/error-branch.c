// An error branch that prints or asserts, and is never taken, does not prevent offloading.
// RUN: %execute %s -O2 -g
#include "check.h"
#include <assert.h>

void testAssertedParallel(int n, int *a) {
#pragma acc parallel loop copy(a[0 : n])
  for (int i = 0; i < n; i++) {
    if (a[i] < 0)
      printf("element %d is negative: %d\n", i, a[i]);
    assert(a[i] < 100);
    a[i] *= 2;
  }
}

void testBarePragma(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    assert(a[i] % 2 == 0);
    a[i] /= 2;
  }
}

int main(void) {
  DEFINE_ARRAY(int, a, 900, 1);
  testAssertedParallel(900, a);
  PRINT_HASH("declared", a, 900);
  testBarePragma(900, a);
  PRINT_HASH("bare", a, 900);
}
