// Several inner loops over one row, each using the previous one's reduction result.
// RUN: %execute %s -O3 --tolerance=1e-4
#include "check.h"
#include "shapes.h"
#include <math.h>

void computeSoftmax(int rows, int columns, float *b, const float *a) {
#pragma loopgrid
  for (int i = 0; i < rows; i++) {
    float largest = -INFINITY, sum = 0;
    for (int j = 0; j < columns; j++)
      largest = fmaxf(largest, a[i * columns + j]);
    for (int j = 0; j < columns; j++)
      sum += expf(a[i * columns + j] - largest);
    for (int j = 0; j < columns; j++)
      b[i * columns + j] = expf(a[i * columns + j] - largest) / sum;
  }
}

// The row is written between the loops that read it, so a copy in registers would be stale.
void centerRows(int rows, int columns, int *a) {
#pragma loopgrid
  for (int i = 0; i < rows; i++) {
    int sum = 0, spread = 0;
    for (int j = 0; j < columns; j++)
      sum += a[i * columns + j];
    for (int j = 0; j < columns; j++)
      a[i * columns + j] -= sum / columns;
    for (int j = 0; j < columns; j++)
      spread += abs(a[i * columns + j]);
    for (int j = 0; j < columns; j++)
      a[i * columns + j] += spread % 5;
  }
}

int main(void) {
  DEFINE_ARRAY(float, a, maxElements, 1);
  DEFINE_ARRAY(float, b, maxElements, 2);
  DEFINE_ARRAY(int, c, maxElements, 3);
  for (int s = 0; s < ARRAY_SIZE(shapes); s++) {
    const int rows = shapes[s].rows, columns = shapes[s].columns;
    computeSoftmax(rows, columns, b, a);
    double weighted = 0;
    for (int p = 0; p < rows * columns; p++)
      weighted += b[p] * pseudoRandomValue(p, 4, 100);
    printf("softmax %.9g\n", weighted);
    centerRows(rows, columns, c);
    PRINT_HASH("center", c, maxElements);
  }
}
