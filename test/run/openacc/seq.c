// `seq` preserves a loop's iteration order at any depth of the nest.
// RUN: %execute %s -O1
#include "check.h"

void testInnerSeq(int rows, int columns, int *a) {
#pragma acc parallel loop copy(a[0 : rows * columns])
  for (int i = 0; i < rows; i++) {
#pragma acc loop seq
    for (int j = 1; j < columns; j++)
      a[i * columns + j] += a[i * columns + j - 1];
  }
}

void testOuterSeq(int rows, int columns, int *a) {
#pragma acc parallel copy(a[0 : rows * columns])
#pragma acc loop seq
  for (int i = 1; i < rows; i++) {
#pragma acc loop vector
    for (int j = 0; j < columns; j++)
      a[i * columns + j] += a[(i - 1) * columns + j];
  }
}

// The terms are not integers, so any other order would round differently.
void sumInOrder(int rows, int columns, float *sums, const float *terms) {
#pragma acc parallel loop copyout(sums[0 : rows]) copyin(terms[0 : rows * columns])
  for (int i = 0; i < rows; i++) {
    float sum = 0;
#pragma acc loop seq
    for (int j = 0; j < columns; j++)
      sum += terms[i * columns + j];
    sums[i] = sum;
  }
}

void testOnlySeq(int n, int *a) {
#pragma acc parallel loop seq copy(a[0 : n]) // expect: serial
  for (int i = 1; i < n; i++)
    a[i] = (a[i] + a[i - 1] * 3) % 1000;
}

int main(void) {
  const int rows = 70, columns = 301, n = rows * columns;
  DEFINE_ARRAY(int, a, n, 1);
  testInnerSeq(rows, columns, a);
  PRINT_HASH("inner", a, n);
  testOuterSeq(rows, columns, a);
  PRINT_HASH("outer", a, n);
  testOnlySeq(500, a);
  PRINT_HASH("whole", a, n);
  DEFINE_ARRAY(float, terms, n, 2);
  DEFINE_ARRAY(float, sums, rows, 3);
  for (int i = 0; i < n; i++)
    terms[i] /= 1 + i % 97;
  sumInOrder(rows, columns, sums, terms);
  PRINT_HASH("ordered sums", sums, rows);
}
