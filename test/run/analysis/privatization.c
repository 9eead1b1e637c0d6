// An array that each iteration writes before reading is privatized, with last-value copy-out.
// RUN: %execute %s -O2
#include "check.h"
#include <string.h>

static void transformRows(int n, int m, int l, int *a, const int *c, int *sum) {
#pragma loopgrid // expect: parallel launches=1
  for (int r = 0; r < n; r++)
    for (int q = 0; q < m; q++) {
      for (int p = 0; p < l; p++) {
        sum[p] = 0;
        for (int s = 0; s < l; s++)
          sum[p] += a[(r * m + q) * l + s] * c[s * l + p];
      }
      for (int p = 0; p < l; p++)
        a[(r * m + q) * l + p] = sum[p];
    }
}

static void sweepRows(int n, int m, int *a, int *forward) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < n; i++) {
    forward[0] = a[i * m];
    for (int j = 1; j < m; j++)
      forward[j] = forward[j - 1] / 2 + a[i * m + j];
    for (int j = m - 2; j >= 0; j--)
      a[i * m + j] = forward[j] - a[i * m + j + 1];
  }
}

static int countInWindow(int n, int *out, const int *a) {
  int counts[8];
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < n; i++) {
    memset(counts, 0, sizeof counts);
    for (int j = 0; j < 5; j++)
      counts[a[i + j] & 7] += j;
    out[i] = counts[i & 7];
  }
  return counts[1] + 10 * counts[2];
}

// The last element of `row` carries a dependence from the previous iteration.
static void testUpwardExposedRead(int n, int m, int *a, int *row) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m - 1; j++)
      row[j] = a[i * m + j];
    for (int j = 0; j < m - 1; j++)
      a[i * m + j] = row[j + 1];
    row[m - 1] = i;
  }
}

// The last iteration writes the fewest elements.
static void testShrinkingWrites(int n, int *out, int *row) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n - i; j++)
      row[j] = i + j;
    out[i] = row[n - i - 1] * row[0];
  }
}

int main(void) {
  enum { n = 20, m = 15, l = 7, size = n * m * l };
  DEFINE_ARRAY(int, a, size, 1);
  DEFINE_ARRAY(int, b, size, 2);
  DEFINE_ARRAY(int, row, n, 3);
  transformRows(n, m, l, a, b, row);
  PRINT_HASH("transform", a, size);
  PRINT_HASH("its scratch", row, n);
  sweepRows(n * l, m, a, row);
  PRINT_HASH("sweeps", a, size);
  PRINT_HASH("their scratch", row, n);
  printf("%d\n", countInWindow(size - 4, b, a));
  PRINT_HASH("window", b, size);
  testUpwardExposedRead(n, m, a, row);
  PRINT_HASH("left over", a, size);
  testShrinkingWrites(n, a, row);
  PRINT_HASH("shrinking", a, size);
  PRINT_HASH("its scratch", row, n);
}
