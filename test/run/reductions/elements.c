// Sums into array elements, with the reduction loop innermost, outermost and in the middle.
// RUN: %execute %s -O2
#include "check.h"

void reduceInnerLoop(int n, int m, double *y, const double *a, const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[i] += a[i * m + j] * x[j];
}

void reduceOuterLoop(int n, int m, double *y, const double *a, const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[j] += a[i * m + j] * x[i];
}

void reduceBothLoops(int n, int m, double *rows, double *columns, const double *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    rows[i] = 0;
    for (int j = 0; j < m; j++) {
      rows[i] += a[i * m + j];
      columns[j] += a[i * m + j];
    }
  }
}

void reduceMiddleLoop(int n, double c[n][n], double a[n][n], double b[n][n]) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  enum { n = 70, m = 131, side = 37 };
  DEFINE_ARRAY(double, a, n *m, 1);
  DEFINE_ARRAY(double, b, n *m, 2);
  DEFINE_ARRAY(double, c, side *side, 3);
  DEFINE_ARRAY(double, x, m, 4);
  DEFINE_ARRAY(double, y, m, 5);
  reduceInnerLoop(n, m, y, a, x);
  PRINT_HASH("inside", y, m);
  reduceOuterLoop(n, m, y, a, x);
  PRINT_HASH("outside", y, m);
  reduceBothLoops(n, m, x, y, a);
  PRINT_HASH("rows", x, m);
  PRINT_HASH("columns", y, m);
  reduceMiddleLoop(side, (double (*)[side])c, (double (*)[side])a, (double (*)[side])b);
  PRINT_HASH("middle", c, side * side);
}
