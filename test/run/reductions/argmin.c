// Argmin and argmax break ties as the serial loop does.
// RUN: %execute %s -O1
#include "check.h"

void findFirstMin(int n, const float *a) {
  float smallest = 100;
  int bestIndex = -1;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (a[i] < smallest) {
      smallest = a[i];
      bestIndex = i;
    }
  printf("first %g at %d\n", smallest, bestIndex);
}

void findLastMax(int n, const float *a) {
  float largest = 9;
  long bestIndex = -1;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (a[i] >= largest) {
      largest = a[i];
      bestIndex = i;
    }
  printf("last %g at %ld\n", largest, bestIndex);
}

void findMaxDescending(int n, const float *a) {
  float largest = 0;
  int bestIndex = -1;
#pragma loopgrid
  for (int i = n - 1; i >= 0; i--)
    if (a[i] > largest) {
      largest = a[i];
      bestIndex = i;
    }
  printf("downward %g at %d\n", largest, bestIndex);
}

// The nest iterates in column-major order, which is not the memory order.
void findMaxInPlane(int rows, int columns, const float *a) {
  float largest = 0;
  int row = -1, column = -1;
#pragma loopgrid
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      if (a[i * columns + j] > largest) {
        largest = a[i * columns + j];
        row = i;
        column = j;
      }
  printf("plane %g at %d %d\n", largest, row, column);
}

void findRowMinima(int rows, int columns, int *best, const float *a) {
#pragma loopgrid
  for (int i = 0; i < rows; i++) {
    float smallest = a[i * columns];
    int bestIndex = 0;
    for (int j = 1; j < columns; j++)
      if (a[i * columns + j] < smallest) {
        smallest = a[i * columns + j];
        bestIndex = j;
      }
    best[i] = bestIndex;
  }
}

int main(void) {
  const int rows = 40, columns = 130, n = rows * columns;
  DEFINE_ARRAY(float, a, n, 1);
  DEFINE_ARRAY(int, best, rows, 2);
  for (int e = 0; e < ARRAY_SIZE(boundarySizes); e += 3) {
    findFirstMin(boundarySizes[e], a);
    findLastMax(boundarySizes[e], a);
    findMaxDescending(boundarySizes[e], a);
  }
  findMaxInPlane(rows, columns, a);
  findRowMinima(rows, columns, best, a);
  PRINT_HASH("each row", best, rows);
}
