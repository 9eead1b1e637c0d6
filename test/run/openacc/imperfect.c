// Serial code around inner parallel loops runs once for each outer iteration, in order.
// RUN: %execute %s -O0 -g
// RUN: %execute %s -O2
#include "check.h"

void testSurroundingCode(int rows, int columns, int *a, int *visits) {
#pragma acc parallel loop gang copy(a[0 : rows * columns], visits[0 : rows])
  for (int i = 0; i < rows; i++) {
    int before = visits[i]++;
#pragma acc loop vector
    for (int j = 0; j < columns; j++)
      a[i * columns + j] += before + j;
    visits[i] += a[i * columns + columns - 1];
  }
}

// The second loop reads what other threads wrote in the first.
void testTwoInnerLoops(int rows, int columns, int *a, int *b) {
#pragma acc parallel loop gang copy(a[0 : rows * columns], b[0 : rows * columns])
  for (int i = 0; i < rows; i++) {
#pragma acc loop vector
    for (int j = 0; j < columns; j++)
      b[i * columns + j] = a[i * columns + j] * 2;
#pragma acc loop vector
    for (int j = 0; j < columns; j++)
      a[i * columns + j] = b[i * columns + columns - 1 - j];
  }
}

void testBranches(int rows, int columns, int *a, int *sums) {
#pragma acc parallel loop copyin(a[0 : rows * columns]) copy(sums[0 : rows])
  for (int i = 0; i < rows; i++) {
    if (i % 3 == 0)
      continue;
    int sum = sums[i];
    for (int round = 0; round < i % 4; round++) {
#pragma acc loop reduction(+ : sum)
      for (int j = round; j < columns; j++)
        sum += a[i * columns + j];
      sum %= 1000;
    }
    sums[i] = sum;
  }
}

void testThreeLevels(int n, int *a, int *sums) {
#pragma acc parallel loop gang copyin(a[0 : n * n * n]) copy(sums[0 : n])
  for (int i = 0; i < n; i++) {
    int plane = 0;
#pragma acc loop worker reduction(+ : plane)
    for (int j = 0; j < n; j++) {
      int largest = 0;
#pragma acc loop vector reduction(max : largest)
      for (int k = 0; k < n; k++)
        largest = a[(i * n + j) * n + k] > largest ? a[(i * n + j) * n + k] : largest;
      plane += largest;
    }
    sums[i] += plane;
  }
}

int main(void) {
  const int rows = 37, columns = 150, n = rows * columns;
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, b, n, 2);
  DEFINE_ARRAY(int, sums, rows, 3);
  testSurroundingCode(rows, columns, a, sums);
  PRINT_HASH("around", a, n);
  PRINT_HASH("visits", sums, rows);
  testTwoInnerLoops(rows, columns, a, b);
  PRINT_HASH("two loops", a, n);
  testBranches(rows, columns, a, sums);
  PRINT_HASH("branches", sums, rows);
  testThreeLevels(17, a, sums);
  PRINT_HASH("three levels", sums, rows);
}
