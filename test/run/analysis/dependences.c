// True dependences serialize a loop even if it is asserted parallel. Disproved ones do not.
// RUN: %execute %s -O2
#include "check.h"

static void computePrefixSums(int n, int *a) {
#pragma loopgrid // expect: serial
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

static void testFalseAssertion(int n, int *a) {
#pragma acc parallel loop copy(a[0 : n]) // expect: serial
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] + 1;
}

static void shiftDisjoint(int n, int k, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i + k] = a[i] + 1;
}

static void shiftOverlapping(int n, int k, int *a) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    a[i + k] = a[i] + 1;
}

static void writeEvenFromOdd(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[2 * i] = a[2 * i + 1] + a[2 * i + 3];
}

static void reverseArray(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n / 2; i++) {
    int saved = a[i];
    a[i] = a[n - 1 - i];
    a[n - 1 - i] = saved;
  }
}

static void eliminateRows(int n, int pivot, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (i != pivot)
      for (int j = 0; j < n; j++)
        a[i * n + j] -= a[pivot * n + j];
}

static void scatterIndices(int n, int *a, const int *to) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    a[to[i]] = i;
}

static void scatterConstant(int n, int *a, const int *to) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[to[i]] = -1;
}

static void addInPlace(int n, int *c, const int *a, const int *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}

static void addShifted(int n, int *c, const int *a) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    c[i] = a[i] + 1;
}

static void fillWrappingIndex(int n, int *a) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    a[(unsigned char)i] = i;
}

int main(void) {
  enum { size = 3000 };
  DEFINE_ARRAY(int, a, size, 1);
  DEFINE_ARRAY(int, b, size, 2);
  computePrefixSums(size, a);
  PRINT_HASH("prefix", a, size);
  testFalseAssertion(1000, a);
  PRINT_HASH("false assertion", a, size);
  shiftDisjoint(1000, 1000, a);
  PRINT_HASH("far", a, size);
  shiftOverlapping(1000, 999, a);
  PRINT_HASH("near", a, size);
  writeEvenFromOdd(1400, a);
  PRINT_HASH("even", a, size);
  reverseArray(size - 1, a);
  PRINT_HASH("reverse", a, size);
  eliminateRows(50, 7, a);
  PRINT_HASH("eliminate", a, size);
  scatterIndices(size, a, b);
  PRINT_HASH("scatter", a, size);
  scatterConstant(500, a, b);
  PRINT_HASH("mark", a, size);
  addInPlace(size, a, a, b);
  PRINT_HASH("in place", a, size);
  addShifted(size - 1, a + 1, a);
  PRINT_HASH("shifted", a, size);
  fillWrappingIndex(size, a);
  PRINT_HASH("wrap", a, size);
}
