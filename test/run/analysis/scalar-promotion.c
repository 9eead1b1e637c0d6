// An element that an inner loop updates is promoted to a register, and no other byte is accessed.
// RUN: %execute %s -O2
// RUN: %execute %s -O0
#include "check.h"

static void multiplyMatrices(int n, int m, int l, double *c, const double *a, const double *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i * m + j] *= 3;
      for (int k = 0; k < l; k++)
        c[i * m + j] += a[i * l + k] * b[k * m + j];
      c[i * m + j] -= 1;
    }
}

static void multiplySparse(int n, double *y, const int *row, const int *column, const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = row[i]; k < row[i + 1]; k++)
      y[i] += x[column[k]];
}

static void findRowMaxima(int n, int m, double *y, const double *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (a[i * m + j] > y[i])
        y[i] = a[i * m + j];
}

// Only the first `known` rows have a match, and only they have an element of y.
static void subtractMatches(int n, int m, int known, double *y, const double *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (i < known && a[i * m + j] > 7)
        y[i] -= j;
}

// The accumulator is also one of the terms.
static void sumIntoOwnRow(int n, int m, double *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + 2] += a[i * m + j];
}

// In the second call `x[i]` is among the terms, so that call is serial.
static void sumIntoOneElement(int n, int i, double *x) {
#pragma loopgrid
  for (int j = 0; j < n; j++)
    x[i] -= x[j];
}

int main(void) {
  enum { n = 150, m = 23, size = n * m };
  DEFINE_ARRAY(double, a, size, 1);
  DEFINE_ARRAY(double, b, size, 2);
  DEFINE_ARRAY(double, c, size, 3);
  multiplyMatrices(n, m, 17, c, a, b);
  multiplyMatrices(n, m, 0, c, a, b);
  PRINT_HASH("product", c, size);

  // The last rows are empty, and y has no elements for them.
  DEFINE_ARRAY(double, y, n, 4);
  DEFINE_ARRAY(int, column, size, 5);
  int row[n + 11] = {0};
  for (int i = 0; i < n + 10; i++)
    row[i + 1] = row[i] + (i < n ? pseudoRandomValue(i, 6, m) : 0);
  multiplySparse(n + 10, y, row, column, a);
  PRINT_HASH("sparse", y, n);

  FILL_ARRAY(y, n, 7);
  findRowMaxima(n, 3, y, a);
  PRINT_HASH("maxima", y, n);
  subtractMatches(size / 4, 4, n, y, a);
  PRINT_HASH("matches", y, n);
  sumIntoOwnRow(n, m, a);
  PRINT_HASH("own row", a, size);
  sumIntoOneElement(size - 1, size - 1, b);
  sumIntoOneElement(100, 50, b);
  PRINT_HASH("one element", b, size);
}
