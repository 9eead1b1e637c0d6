// An array is privatized if each iteration writes every element that it reads.
// RUN: %dump-passes='parallelize-root|mark-parallel' | FileCheck %s

// CHECK:      nest at line [[#@LINE+6]]
// CHECK-NEXT: after parallelize-root: loops
// CHECK:      after mark-parallel:
// CHECK-NEXT: loop i over n parallel
void reverseRows(int n, int a[][64], int *row) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++)
      row[j] = a[i][j];
    for (int j = 0; j < 64; j++)
      a[i][j] = row[63 - j];
  }
}

// `row` is read before it is written, so the loop over `i` stays on the host.
// CHECK:      nest at line [[#@LINE+5]]
// CHECK-NEXT: after parallelize-root: unchanged
void readPreviousRow(int n, int a[][64], int *row) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++)
      a[i][j] += row[63 - j];
    for (int j = 0; j < 64; j++)
      row[j] = a[i][j];
  }
}
