// A loop that carries a dependence stays serial while the others are mapped.
// RUN: %execute %s -O2
#include "check.h"

void testOuterCarried(int n, int m, unsigned *a) {
#pragma loopgrid
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * m + j] += a[(i - 1) * m + j - 1] + a[(i - 1) * m + j + 1];
}

void testInnerCarried(int n, int m, unsigned *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++)
      a[i * m + j] += 3 * a[i * m + j - 1];
}

void testBothCarried(int n, int m, unsigned *a) {
#pragma loopgrid // expect: any
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      a[i * m + j] += a[(i - 1) * m + j] + a[i * m + j - 1];
}

void testTrueDependences(int n, unsigned *a) {
#pragma loopgrid // expect: serial
  for (int i = 1; i < n; i++)
    a[i] += 3 * a[i - 1];
#pragma loopgrid // expect: serial
  for (int i = 0; i < n - 1; i++)
    a[i] = a[i + 1] + 1;
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    a[i / 2] = i;
}

void testDisprovedDependences(int n, unsigned *a) {
#pragma loopgrid
  for (int i = 0; i < n / 2; i++)
    a[2 * i] += a[2 * i + 1];
#pragma loopgrid
  for (int i = 0; i < n / 2; i++) {
    unsigned saved = a[i];
    a[i] = a[n - 1 - i];
    a[n - 1 - i] = saved;
  }
}

void testRuntimeDistance(int n, int distance, unsigned *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i + distance] = a[i] * 5;
}

void eliminateRows(int n, unsigned a[n][n]) {
#pragma loopgrid
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
}

int testEarlyExit(int n, unsigned *a) {
  int i;
#pragma loopgrid // expect: serial
  for (i = 0; i < n; i++) {
    if (i > 100 && a[i] % 7 == 0)
      break;
    a[i]++;
  }
  return i;
}

int main(void) {
  enum { n = 24, m = 300, size = n * m };
  DEFINE_ARRAY(unsigned, a, size, 1);
  testOuterCarried(n, m, a);
  PRINT_HASH("carried outside", a, size);
  testInnerCarried(m, n, a);
  PRINT_HASH("carried inside", a, size);
  testBothCarried(n, 40, a);
  PRINT_HASH("carried by both", a, size);
  testTrueDependences(500, a);
  PRINT_HASH("real", a, size);
  testDisprovedDependences(size - 1, a);
  PRINT_HASH("only apparent", a, size);
  testRuntimeDistance(500, 500, a);
  testRuntimeDistance(500, 499, a);
  PRINT_HASH("distance at launch", a, size);
  eliminateRows(n, (unsigned (*)[n])a);
  PRINT_HASH("elimination", a, size);
  printf("left at %d\n", testEarlyExit(size, a));
  PRINT_HASH("early exit", a, size);
}
