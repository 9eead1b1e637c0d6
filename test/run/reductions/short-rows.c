// A sum of four terms in each of 65,536 rows.
// RUN: %execute %s -O2
#include "check.h"

void sumRows(int rows, int columns, float *sums, const float *a) {
#pragma acc parallel loop gang copyout(sums[0 : rows]) copyin(a[0 : rows * columns])
  for (int i = 0; i < rows; i++) {
    float sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (int j = 0; j < columns; j++)
      sum += a[i * columns + j];
    sums[i] = sum;
  }
}

int main(void) {
  const int rows = 65536;
  DEFINE_ARRAY(float, a, rows * 4, 1);
  DEFINE_ARRAY(float, sums, rows, 2);
  sumRows(rows, 4, sums, a);
  PRINT_HASH("sums", sums, rows);
}
