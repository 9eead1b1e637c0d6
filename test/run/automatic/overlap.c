// Pointers that may alias are checked at launch, with the serial loop as the fallback.
// RUN: %execute %s -O2
#include "check.h"

enum { n = 700, size = 3 * n };

void testDisjoint(int *to, const int *from) {
#pragma loopgrid // expect: parallel launches=2
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

void testFlowDependence(int *to, const int *from) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

void testAnyDistance(int *to, const int *from) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    to[i] = (to[i] + 2 * from[i]) % 1000;
}

void testAliasedInputs(int *to, const int *x, const int *y) {
#pragma loopgrid // expect: parallel launches=2
  for (int i = 0; i < n; i++)
    to[i] = x[i] - y[i];
}

void testInPlace(int *to, const int *from) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    to[i] = from[i] * 2;
}

// The scale and the bound may themselves be elements of the array.
void testAliasedScalars(int *a, const int *scale, const int *count) {
#pragma loopgrid
  for (int i = 0; i < *count; i++)
    a[i] = a[i] * *scale % 100;
}

// An iteration of a declared loop may overwrite a scalar that no other iteration reads.
__attribute__((noinline)) void testScalarInOwnIteration(int *to, const int *scale, int rowCount) {
#pragma acc parallel loop // expect: parallel-or-cpu
  for (int row = 0; row < rowCount; row++)
    for (int i = 0; i < 16; i++)
      to[row * 16 + i] = 2 * to[row * 16 + i] + (row == 0 ? *scale : 1);
}

int main(void) {
  DEFINE_ARRAY(int, a, size, 1);
  testDisjoint(a + n, a);
  testDisjoint(a, a + n);
  PRINT_HASH("apart", a, size);
  testFlowDependence(a + 1, a);
  testFlowDependence(a + n - 1, a);
  PRINT_HASH("ahead", a, size);
  const int distances[] = {-n, 1 - n, -64, -1, 0, 1, 4, n - 1, n};
  for (int d = 0; d < ARRAY_SIZE(distances); d++) {
    testAnyDistance(a + n + distances[d], a + n);
    PRINT_HASH("any distance", a, size);
  }
  testAliasedInputs(a, a + n, a + n);
  testAliasedInputs(a, a + n, a + n + 5);
  PRINT_HASH("shared inputs", a, size);
  testInPlace(a, a);
  PRINT_HASH("in place", a, size);
  FILL_ARRAY(a, size, 2);
  int scale = 3, count = n;
  testAliasedScalars(a, &scale, &count);
  testAliasedScalars(a, a + 300, &count);
  a[200] = n;
  testAliasedScalars(a, &scale, a + 200);
  PRINT_HASH("scalars", a, size);
  testScalarInOwnIteration(a, &scale, 20);
  testScalarInOwnIteration(a, a + 3, 20);
  testScalarInOwnIteration(a, a + 3, 1);
  PRINT_HASH("own iteration", a, size);
}
