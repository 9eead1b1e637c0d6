// Accesses that have unit stride along different loops.
// RUN: %execute %s -O3 -g
#include "check.h"
#include "shapes.h"

void transposeMatrix(int rows, int columns, float *b, const float *a) {
#pragma loopgrid
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      b[j * rows + i] = a[i * columns + j];
}

void addTransposed(int rows, int columns, double *c, const float *a, const float *b) {
#pragma loopgrid
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      c[i * columns + j] += a[i * columns + j] * b[j * rows + i];
}

void permuteAxes(int n, int m, int p, float *b, const float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        b[(k * m + j) * n + i] = a[(i * m + j) * p + k];
}

void transposeInPlace(int n, float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      const float saved = a[i * n + j];
      a[i * n + j] = a[j * n + i];
      a[j * n + i] = saved;
    }
}

int main(void) {
  DEFINE_ARRAY(float, a, maxElements, 1);
  DEFINE_ARRAY(float, b, maxElements, 2);
  DEFINE_ARRAY(double, c, maxElements, 3);
  for (int s = 0; s < ARRAY_SIZE(shapes); s++) {
    transposeMatrix(shapes[s].rows, shapes[s].columns, b, a);
    PRINT_HASH("transpose", b, maxElements);
    addTransposed(shapes[s].rows, shapes[s].columns, c, b, a);
    PRINT_HASH("add transposed", c, maxElements);
  }
  permuteAxes(67, 3, 70, b, a);
  PRINT_HASH("permute", b, maxElements);
  transposeInPlace(97, a);
  PRINT_HASH("in place", a, maxElements);
}
