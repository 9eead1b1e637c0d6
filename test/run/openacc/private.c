// `private` and `firstprivate` on scalars, arrays, sections and structs.
// RUN: %execute %s -O0
// RUN: %execute %s -O2 -g
#include "check.h"

struct Line {
  int slope;
  double offset;
};

void testScalar(int n, int *a) {
  int twice;
#pragma acc parallel loop private(twice) copy(a[0 : n])
  for (int i = 0; i < n; i++) {
    twice = 2 * a[i];
    a[i] = twice * twice + i;
  }
}

void testArray(int n, int *a) {
  int digits[8];
#pragma acc parallel loop private(digits) copy(a[0 : n])
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 8; k++)
      digits[k] = a[i] >> k;
    a[i] = digits[i % 8] + digits[a[i] % 8];
  }
}

void testSection(int n, int width, int *a, int *scratch) {
#pragma acc parallel loop gang private(scratch[0 : width]) copy(a[0 : n * width])
  for (int i = 0; i < n; i++) {
#pragma acc loop vector
    for (int j = 0; j < width; j++)
      scratch[j] = a[i * width + j] + j;
#pragma acc loop vector
    for (int j = 0; j < width; j++)
      a[i * width + j] = scratch[width - 1 - j];
  }
}

void testFirstprivate(int n, int *a, int bias) {
  int weights[4] = {bias, 3, 5, 7};
  struct Line line = {bias + 1, 4};
#pragma acc parallel loop firstprivate(bias, weights, line) copy(a[0 : n])
  for (int i = 0; i < n; i++)
    a[i] += bias + weights[i % 4] * line.slope + (int)line.offset;
}

int main(void) {
  const int rows = 23, width = 70, n = rows * width;
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, scratch, width, 2);
  testScalar(n, a);
  PRINT_HASH("scalar", a, n);
  testArray(n, a);
  PRINT_HASH("array", a, n);
  testSection(rows, width, a, scratch);
  PRINT_HASH("section", a, n);
  testFirstprivate(n, a, 11);
  testFirstprivate(n, a, 12);
  PRINT_HASH("initialised", a, n);
}
