// Guards and indices that depend on the last bit of a floating-point result.
// RUN: %execute %s -O2 -lm
// RUN: %execute %s -O2 -ffp-contract=fast -lm
#include "check.h"
#include <math.h>

enum { n = 1024, rowLength = 64 };

/// A fused multiply-add would expose the rounding error of the square.
void guardByFusion(const double *x, const double *square, int *out) {
#pragma loopgrid // expect: parallel out=0
  for (int i = 0; i < n; i++)
    if (x[i] * x[i] - square[i] > 0)
      out[i] = 1;
}

/// In order, each small term is lost and the sum is 0. Any other order keeps some.
void indexBySum(const double *terms, const int *table, int *out) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < rowLength; j++)
      sum += terms[i * rowLength + j];
    out[i] = table[(int)sum * 1000];
  }
}

/// The sum may be reordered, so all of `out` is on the device.
void guardBySum(const double *terms, int *out) {
#pragma loopgrid // expect: parallel variant=row-teams
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < rowLength; j++)
      sum += terms[i * rowLength + j];
    if (sum > 0 || i == 5)
      out[i] += i == 5;
  }
}

void guardByLibrary(const double *x, int *out) {
#pragma loopgrid // expect: parallel out>=4096
  for (int i = 0; i < n; i++)
    if (exp(-x[i]) > 0.5)
      out[i] = 2;
}

void indexByLibrary(const double *x, const int *table, int *out) {
#pragma loopgrid // expect: on-cpu
  for (int i = 0; i < n; i++)
    out[i] = table[(int)log(x[i] + 1)];
#pragma loopgrid copyin(table[0 : n])
  for (int i = 0; i < n; i++)
    out[i] += table[(int)log(x[i] + 1)];
}

int main(void) {
  DEFINE_ARRAY(double, x, n, 1);
  DEFINE_ARRAY(double, square, n, 2);
  DEFINE_ARRAY(double, terms, n *rowLength, 3);
  DEFINE_ARRAY(int, table, n, 4);
  DEFINE_ARRAY(int, out, n, 5);
  for (int i = 0; i < n; i++) {
    x[i] = 0.1 * (i + 1);
    square[i] = x[i] * x[i];
    for (int j = 0; j < rowLength; j++)
      terms[i * rowLength + j] = j == 0 ? 0x1p53 : j == rowLength - 1 ? -0x1p53 : 1;
  }
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, out, n))
  RUN_AND_PRINT(guardByFusion(x, square, out));
  RUN_AND_PRINT(indexBySum(terms, table, out));
  RUN_AND_PRINT(guardBySum(terms, out));
  RUN_AND_PRINT(guardByLibrary(x, out));
  RUN_AND_PRINT(indexByLibrary(x, table, out));
}
