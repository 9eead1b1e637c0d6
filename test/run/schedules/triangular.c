// Inner bounds that depend on an outer induction variable.
// RUN: %execute %s -O2 -g
#include "check.h"

void updateLower(int n, int *c, const int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      c[i * n + j] += a[i * n + j];
}

void updateUpper(int n, int *c) {
#pragma acc parallel loop gang copy(c[0 : n * n])
  for (int i = 0; i < n; i++) {
#pragma acc loop vector
    for (int j = i + 1; j < n; j++)
      c[i * n + j] -= i * j;
  }
}

void updateCollapsed(int n, int *c) {
#pragma acc parallel loop collapse(2) copy(c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j += 2)
      c[i * n + j] += i + 3 * j;
}

void sumBand(int n, int *y, const int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int j = i < 5 ? 0 : i - 5; j < (i + 6 < n ? i + 6 : n); j++)
      sum += a[i * n + j];
    y[i] = sum;
  }
}

long sumTetrahedron(int n, const int *a) {
  long sum = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      for (int k = j; k < i; k++)
        sum += a[i] * a[j] + k;
  return sum;
}

int main(void) {
  const int sides[] = {0, 1, 2, 33, 64, 131}, size = 131 * 131;
  DEFINE_ARRAY(int, a, size, 1);
  DEFINE_ARRAY(int, c, size, 2);
  for (int s = 0; s < ARRAY_SIZE(sides); s++) {
    updateLower(sides[s], c, a);
    PRINT_HASH("lower", c, size);
    updateUpper(sides[s], c);
    PRINT_HASH("upper", c, size);
    updateCollapsed(sides[s], c);
    PRINT_HASH("collapsed", c, size);
    sumBand(sides[s], c, a);
    PRINT_HASH("band", c, size);
    printf("tetrahedron %ld\n", sumTetrahedron(sides[s] / 2, a));
  }
}
