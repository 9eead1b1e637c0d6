// The kinds, distances and run-time checks of the edges of the dependence graph.
// RUN: rm -rf %t && mkdir %t
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu -fplugin-arg-loopgrid-save-temps=%t -w \
// RUN:   -S -emit-llvm %s -o %t/with.ll
// RUN: FileCheck %s --implicit-check-not='->' < %t/dependence-graph.dependences

// Printing the graph does not change the generated code.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu -w -S -emit-llvm %s -o %t/without.ll
// RUN: diff %t/with.ll %t/without.ll

// A must-dependence exists with 2 iterations, but this one needs 4.
// CHECK: S0: read a at 4*i
// CHECK: S1: write a at 4*i + 12
// CHECK: S1 -> S0: flow (3) may
void testFlow(int n, int *a) {
#pragma loopgrid
  for (int i = 3; i < n; i++)
    a[i] = a[i - 3] + 1;
}

// CHECK: S0 -> S1: anti (2) may
// CHECK: S0 -> S2: anti (1) must
// CHECK: S2 -> S1: output (1) must
void testAntiAndOutput(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    a[i] = a[i + 2];
    a[i + 1] = i;
  }
}

// CHECK: S0 -> S1: anti (0) must
void testLoopIndependent(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

// CHECK: S2 -> S0: flow (1, -1) must
// CHECK: S2 -> S1: flow (0, 1) must
void testSkewedDistance(int n, int m, int *a) {
#pragma loopgrid
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * m + j] = a[(i - 1) * m + j + 1] + a[i * m + j - 1];
}

// CHECK: S0 -> S0: output (<, 0) must
void testDirection(int n, int *a) {
#pragma acc parallel loop
  for (int t = 0; t < n; t++)
    for (int i = 0; i < 100; i++)
      a[i] = t;
}

// CHECK: S0 -> S1: anti (<) may, removed if 0 <= k or n + k <= 0
// CHECK: S1 -> S0: flow (<) may, removed if k <= 0 or n <= k
// CHECK: S0 -> S1: anti (0) may, removed if k + 1 <= 0 or 1 <= k
void testSymbolicDistance(int n, int k, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i + k] = a[i];
}

// CHECK: S1 -> S1: output (<, *) may
// CHECK: S1 -> S1: output (0, <) may
void testIndirectSubscript(int n, int *a, const int *to) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[to[i * n + j]] = j;
}

// CHECK: level: flow, carried by i
// CHECK: sum: flow, carried by i, reduction
float testScalars(int n, const float *a) {
  float sum = 0, level = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    level = (level + a[i]) / 2;
    sum += a[i];
  }
  return sum + level;
}
