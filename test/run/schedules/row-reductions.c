// Row and column sums, in tall, wide and narrow shapes.
// RUN: %execute %s -O0
// RUN: %execute %s -O3
#include "check.h"
#include "shapes.h"

void sumRows(int rows, int columns, double *y, const double *a) {
#pragma loopgrid
  for (int i = 0; i < rows; i++) {
    double sum = i;
    for (int j = 0; j < columns; j++)
      sum += a[i * columns + j];
    y[i] += sum;
  }
}

void sumColumns(int rows, int columns, double *y, const double *a) {
#pragma loopgrid
  for (int j = 0; j < columns; j++) {
    double sum = j;
    for (int i = 0; i < rows; i++)
      sum += a[i * columns + j];
    y[j] += sum;
  }
}

void computeColumnRanges(int rows, int columns, double *y, const double *a) {
#pragma loopgrid
  for (int j = 0; j < columns; j++) {
    double low = 1e6;
    int high = -1;
    for (int i = 0; i < rows; i++) {
      const double value = a[i * columns + j] + i % 100;
      low = value < low ? value : low;
      high = (int)value > high ? (int)value : high;
    }
    y[j] = high - low;
  }
}

void testShape(int rows, int columns, double *y, const double *a) {
  const int longest = rows > columns ? rows : columns;
  sumRows(rows, columns, y, a);
  PRINT_HASH("row sums", y, longest);
  sumColumns(rows, columns, y, a);
  PRINT_HASH("column sums", y, longest);
  computeColumnRanges(rows, columns, y, a);
  PRINT_HASH("column ranges", y, longest);
}

int main(void) {
  // Long enough for several blocks to share one sum.
  const int longSide = 20001;
  DEFINE_ARRAY(double, a, 3 * longSide, 1);
  DEFINE_ARRAY(double, y, longSide, 2);
  for (int s = 0; s < ARRAY_SIZE(shapes); s++)
    testShape(shapes[s].rows, shapes[s].columns, y, a);
  testShape(3, longSide, y, a);
  testShape(longSide, 3, y, a);
}
