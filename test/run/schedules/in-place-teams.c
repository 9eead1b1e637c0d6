// A store ahead of a team's loop goes to the element that the whole team has to read first.
// RUN: %execute %s -O2
#include "check.h"

enum { columnCount = 8, rowCount = 600 };

__attribute__((noinline)) static void scaleAndSum(int *out, const int *in, const int *matrix,
                                                  int *sums) {
#pragma loopgrid
  for (int column = 0; column < columnCount; column++) {
    const int weight = in[column];
    out[column] = weight + 1;
    int sum = 0;
    for (int row = 0; row < rowCount; row++)
      sum += weight * matrix[row * columnCount + column];
    sums[column] = sum;
  }
}

int main(void) {
  DEFINE_ARRAY(int, weights, columnCount, 1);
  DEFINE_ARRAY(int, matrix, rowCount *columnCount, 2);
  DEFINE_ARRAY(int, sums, columnCount, 3);
  scaleAndSum(weights, weights, matrix, sums);
  PRINT_HASH("sums", sums, columnCount);
}
