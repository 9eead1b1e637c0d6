// Routines of every level in a static library, with its `declare`d globals.
// RUN: %execute %s -O2 --archive=%S/Inputs/amplifier.c
// RUN: %execute %s -O0 -g --archive=%S/Inputs/amplifier.c
#include "Inputs/amplifier.h"
#include "check.h"

// These have the same names as the library's internal symbols.
static int offsets[4];
static int getOffset(int x) { return offsets[x & 3]; }

static int amplifyTwice(int x) { return amplifyValue(amplifyValue(x)); }

static void amplifyArray(int *a, int n) {
  static int callCount;
  callCount++;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i] = amplifyTwice(a[i]) + getOffset(i) + callCount;
}

int main(void) {
  const int rows = 40, n = 100;
  DEFINE_ARRAY(int, a, rows *n, 1);
  DEFINE_ARRAY(int, sums, rows, 2);
  offsets[2] = 1000;
  gain = 3;
#pragma acc update device(gain)
  setOffset(70);
#pragma acc parallel loop gang copyin(a[0 : rows * n]) copyout(sums[0 : rows])
  for (int row = 0; row < rows; row++)
    sums[row] = sumRow(a + row * n, n);
  PRINT_HASH("vector", sums, rows);
  amplifyArray(a, n);
  amplifyArray(a, n);
  PRINT_HASH("seq", a, n);
#pragma acc parallel copyout(a[0 : n]) // expect: any
  fillArray(a, n);
  PRINT_HASH("gang", a, n);
}
