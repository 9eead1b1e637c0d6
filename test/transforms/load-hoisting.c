// Invariant loads of bounds and pointers leave inner loops, unless the loop may overwrite them.
// RUN: %dump-passes='outline|hoist-loads' | FileCheck %s

// CHECK-LABEL: after outline:
// CHECK:         loop k serial
// CHECK:       after hoist-loads:
// CHECK:         loop k over
void hoistBound(int n, double *y, const int *start) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = 0; k < start[i]; k++)
      y[i] += k;
}

// CHECK-LABEL: after outline:
// CHECK:         loop j over m
// CHECK-NEXT:      read rows at 8*i
// CHECK:       after hoist-loads: {{.*}} run-time-checks=yes
// CHECK-NEXT:  loop i over n
// CHECK-NEXT:    read rows at 8*i
// CHECK-NEXT:    loop j over m
void hoistPointer(int n, int m, double **rows) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      rows[i][j] = j;
}

// CHECK-LABEL: after outline:
// CHECK:       after hoist-loads: unchanged
void keepModifiedBound(int n, int m, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = 0; k < a[i * 64]; k++)
      a[i * 64 + k % 64] = m;
}
