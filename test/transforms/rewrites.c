// The nests after each transform, and the remarks that report the transforms.
// RUN: rm -rf %t && mkdir %t
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu -fplugin-arg-loopgrid-save-temps=%t \
// RUN:   -Rpass=loopgrid -fno-caret-diagnostics -S -emit-llvm %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=rewritten
// RUN: FileCheck %s < %t/rewrites.nests

// REMARK: rewritten: the loop over 'j' is moved outside the loop over 'k'; {{.*}} is fused
// REMARK-SAME: an element of 'c' stays in a register during the loop over 'k'
// CHECK:      loop i over n parallel
// CHECK-NEXT:   loop j over n parallel
// CHECK-NEXT:     write c
// CHECK-NEXT:     loop k over n parallel reduce(+: c)
// CHECK-NEXT:       read a
// CHECK-NEXT:       read b
// CHECK-NEXT: nest at
void multiplyMatrices(int n, float *c, const float *a, const float *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

// REMARK: rewritten: an element of 'y' stays in a register during the loop over 'k'
// CHECK: loop i over n parallel
// CHECK:   loop k over {{.*}} parallel reduce(+: y)
void sumSparseRows(int n, double *y, const int *row, const double *value) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = row[i]; k < row[i + 1]; k++)
      y[i] += value[k];
}

// REMARK: rewritten: 'sum' is updated atomically
// CHECK: loop i over n parallel
// CHECK:   loop d over m parallel
// CHECK:     update sum
void sumClusters(int n, int m, double *sum, const int *label, const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int d = 0; d < m; d++)
      sum[label[i] * m + d] += x[i * m + d];
}

// REMARK: rewritten: each iteration of the loop over 'i' has its own 'row'
// CHECK: loop i over n parallel
void reverseRows(int n, int m, int *a, int *row) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      row[j] = a[i * m + j];
    for (int j = 0; j < m; j++)
      a[i * m + j] = row[m - 1 - j];
  }
}

// Atomics would make this sum nondeterministic, so the outer loop stays on the host.
// CHECK:      nest at
// CHECK-NEXT: loop j over m parallel
// CHECK-NOT:  update
void convolveSignals(int n, int m, double *out, const double *a, const double *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[i + j] += a[i] * b[j];
}
