// Nests inside the program's own OpenMP regions and tasks.
// RUN: %execute %s -O2 -fopenmp
#include "check.h"

enum { rows = 12, n = 900 };

static long doubleAndSum(int *row) {
  long sum = 0;
#pragma acc parallel loop reduction(+ : sum) // expect: launched launches=24
  for (int i = 0; i < n; i++)
    sum += row[i] *= 2;
  return sum;
}

int main(void) {
  DEFINE_ARRAY(int, a, (size_t)rows *n, 1);
  long sums[rows];
#pragma omp parallel for num_threads(4)
  for (long row = 0; row < rows; row++) {
#pragma loopgrid // expect: launched launches=12
    for (int i = 0; i < n; i++)
      a[row * n + i] += (int)row;
    sums[row] = doubleAndSum(a + row * n);
  }
#pragma omp parallel num_threads(4)
#pragma omp single
  for (long row = 0; row < rows; row++)
#pragma omp task
    sums[row] += doubleAndSum(a + row * n);
  PRINT_HASH("sums", sums, rows);
  PRINT_HASH("a", a, rows * n);
}
