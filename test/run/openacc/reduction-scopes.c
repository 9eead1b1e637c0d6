// A reduction on the region, on an outer loop, on an inner loop, and on all of them.
// RUN: %execute %s -O0
// RUN: %execute %s -O3 -g
#include "check.h"

double reduceOnRegion(int n, const double *a) {
  double sum = 100;
#pragma acc parallel reduction(+ : sum) copyin(a[0 : n])
  {
#pragma acc loop reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += a[i];
  }
  return sum;
}

double reduceThroughLevels(int rows, int columns, const double *a) {
  double sum = 7;
#pragma acc parallel loop gang reduction(+ : sum) copyin(a[0 : rows * columns])
  for (int i = 0; i < rows; i++) {
    sum += i;
#pragma acc loop vector reduction(+ : sum)
    for (int j = 0; j < columns; j++)
      sum += a[i * columns + j];
  }
  return sum;
}

double findLargestRowSum(int rows, int columns, const double *a) {
  double largest = -1;
#pragma acc parallel loop reduction(max : largest) copyin(a[0 : rows * columns])
  for (int i = 0; i < rows; i++) {
    double row = i;
#pragma acc loop reduction(+ : row)
    for (int j = 0; j < columns; j++)
      row += a[i * columns + j];
    largest = row > largest ? row : largest;
  }
  return largest;
}

// Inside a data region, the result stays on the device until the region ends.
double reducePresentScalar(int n, const double *a) {
  double sum = 1;
#pragma acc data copy(sum) copyin(a[0 : n])
  for (int round = 0; round < 3; round++) {
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += a[i];
  }
  return sum;
}

int main(void) {
  const int rows = 45, columns = 133;
  DEFINE_ARRAY(double, a, rows *columns, 1);
  for (int e = 0; e < ARRAY_SIZE(boundarySizes); e++)
    printf("on region %d: %.0f\n", boundarySizes[e], reduceOnRegion(boundarySizes[e], a));
  printf("through levels %.0f\n", reduceThroughLevels(rows, columns, a));
  printf("empty rows %.0f\n", reduceThroughLevels(rows, 0, a));
  printf("largest row %.0f\n", findLargestRowSum(rows, columns, a));
  printf("present %.0f\n", reducePresentScalar(rows * columns, a));
}
