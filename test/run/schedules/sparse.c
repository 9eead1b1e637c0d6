// Compressed sparse rows of very uneven length, some of them empty.
// RUN: %execute %s -O2
#include "check.h"

void multiplySparse(int n, double *y, const int *row, const int *column, const double *value,
                    const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = row[i]; k < row[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

void multiplyTransposed(int n, double *y, const int *row, const int *column, const double *value,
                        const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = row[i]; k < row[i + 1]; k++)
      y[column[k]] += value[k] * x[i];
}

void scaleRows(int n, const int *row, double *value) {

#pragma acc parallel loop copyin(row[0 : n + 1]) copy(value[0 : row[n]])
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int k = row[i]; k < row[i + 1]; k++)
      sum += value[k];
#pragma acc loop
    for (int k = row[i]; k < row[i + 1]; k++)
      value[k] *= sum;
  }
}

int main(void) {
  enum { n = 701 };
  int row[n + 1] = {0};
  for (int i = 0; i < n; i++)
    row[i + 1] = row[i] + (i % 233 < 2 ? 1500 + i : i % 50 == 7 ? 130 : pseudoRandomValue(i, 1, 9));
  const int entries = row[n];
  DEFINE_ARRAY(int, column, entries, 2);
  for (int k = 0; k < entries; k++)
    column[k] = pseudoRandomValue(k, 3, n);
  DEFINE_ARRAY(double, value, entries, 4);
  DEFINE_ARRAY(double, x, n, 5);
  DEFINE_ARRAY(double, y, n, 6);
  multiplySparse(n, y, row, column, value, x);
  PRINT_HASH("multiply", y, n);
  multiplySparse(n - 300, y, row + 300, column, value, x);
  PRINT_HASH("later rows", y, n);
  multiplyTransposed(n, y, row, column, value, x);
  PRINT_HASH("transposed", y, n);
  scaleRows(n, row, value);
  PRINT_HASH("scaled", value, entries);
}
