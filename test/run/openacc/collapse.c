// `collapse`, and nested `loop` directives, which map to grid dimensions without it.
// RUN: %execute %s -O3
#include "check.h"

void collapseTwo(int rows, int columns, int *a) {
#pragma acc parallel loop collapse(2) copy(a[0 : rows * columns])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      a[i * columns + j] += i * 1000 + j;
}

void collapseMixedHeaders(int n, int a[n][n][n]) {
#pragma acc parallel loop collapse(3) copy(a[0 : n])
  for (int i = n - 1; i >= 0; i -= 2)
    for (int j = 1; j <= n - 2; j += 3)
      for (int k = n; k > 2; k--)
        a[i][j][k - 1] += i * 10000 + j * 100 + k;
}

void collapseFive(int n, int *a) {
#pragma acc parallel loop collapse(5) copy(a[0 : 2 * 3 * 5 * n * n])
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 3; k++)
        for (int l = 0; l < 5; l++)
          for (int m = 0; m < n; m++)
            a[(((i * n + j) * 3 + k) * 5 + l) * n + m] += i + 2 * j + 40 * k + 200 * l + 1000 * m;
}

void testNestedDirectives(int rows, int columns, int *a) {
#pragma acc parallel loop copy(a[0 : rows * columns]) // expect: parallel dimensions>=2
  for (int i = 0; i < rows; i++) {
#pragma acc loop
    for (int j = 0; j < columns; j++)
      a[i * columns + j] -= i * 7 + j;
  }
}

int main(void) {
  enum { n = 31 };
  const int size = n * n * n;
  DEFINE_ARRAY(int, a, size, 1);
  collapseTwo(67, 131, a);
  collapseTwo(1, 300, a);
  collapseTwo(300, 1, a);
  collapseTwo(0, 9, a);
  collapseTwo(9, 0, a);
  PRINT_HASH("two", a, size);
  collapseMixedHeaders(n, (int (*)[n][n])a);
  PRINT_HASH("mixed headers", a, size);
  collapseFive(13, a);
  PRINT_HASH("five", a, size);
  testNestedDirectives(67, 131, a);
  PRINT_HASH("nested", a, size);
}
