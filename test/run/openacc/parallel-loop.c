// The forms of `parallel` and `loop`, and the level clauses.
// RUN: %execute %s -O0 -g
// RUN: %execute %s -O2
#include "check.h"

void testCombined(int n, double *y, const double *x, double scale) {
#pragma acc parallel loop copy(y[0 : n]) copyin(x[0 : n]) // expect: parallel launches=1
  for (int i = 0; i < n; i++)
    y[i] += scale * x[i];
}

void testSeparate(int n, double *y) {
#pragma acc parallel copy(y[0 : n])
  {
#pragma acc loop
    for (int i = 0; i < n; i++)
      y[i] = y[i] * 2 + i;
  }
}

void testLevelClauses(int planes, int rows, int columns, double *y) {
#pragma acc parallel loop gang copy(y[0 : planes * rows * columns])
  for (int i = 0; i < planes; i++) {
#pragma acc loop worker
    for (int j = 0; j < rows; j++) {
#pragma acc loop vector
      for (int k = 0; k < columns; k++)
        y[(i * rows + j) * columns + k] += i * 10000 + j * 100 + k;
    }
  }
}

void testLaunchSizes(int n, double *y) {
#pragma acc parallel loop gang vector num_gangs(3) vector_length(64) copy(y[0 : n])
  for (int i = 0; i < n; i++)
    y[i] -= i % 7;
}

int main(void) {
  const int n = 5 * 7 * 37;
  DEFINE_ARRAY(double, x, n, 1);
  DEFINE_ARRAY(double, y, n, 2);
  testCombined(n, y, x, 3);
  PRINT_HASH("combined", y, n);
  testSeparate(n, y);
  PRINT_HASH("separate", y, n);
  testLevelClauses(5, 7, 37, y);
  PRINT_HASH("levels", y, n);
  testLaunchSizes(n, y);
  PRINT_HASH("sized", y, n);
}
