// A parallel loop moves outside a serial one, unless that would reverse a dependence.
// RUN: %dump-passes='reorder-loops' | FileCheck %s

// CHECK-LABEL: after reorder-loops:
// CHECK-NEXT:  loop j
// CHECK-NEXT:    loop i
void sumColumns(int n, float a[][64]) {
#pragma loopgrid
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 64; j++)
      a[i][j] += a[i - 1][j];
}

// The distance is (1, -1), so `i` stays on the host and the nest is the loop over `j`.
// CHECK: nest at line [[#@LINE+5]]
// CHECK-NEXT: after reorder-loops: unchanged
void sumDiagonals(int n, float a[][64]) {
#pragma loopgrid
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 63; j++)
      a[i][j] += a[i - 1][j + 1];
}
