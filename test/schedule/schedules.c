// One nest for each schedule: the dumps of the stages, and the generated AMD instructions.
// RUN: rm -rf %t
// RUN: %loopgrid-cc -O2 -c %s -o %t.o -fplugin-arg-loopgrid-save-temps=%t \
// RUN:   -fplugin-arg-loopgrid-targets=gfx942,gfx1100,cpu
// RUN: FileCheck %s --check-prefix=NEST < %t/schedules.nests
// RUN: FileCheck %s < %t/schedules.schedules
// RUN: FileCheck %s --check-prefix=HOST < %t/schedules.host.ll
// RUN: for stage in %t/*.ll; do opt -disable-output "$stage" || exit; done
// RUN: for object in %t/*.hsaco; do \
// RUN:   llvm-objdump -d "$object" > %t/text; \
// RUN:   not grep -E 'flat_|scratch_|s_swappc' %t/text || exit; \
// RUN:   FileCheck %s --check-prefix=AMD < %t/text || exit; \
// RUN: done
#include <math.h>

// HOST: call {{.*}}i1 @loopgrid_launch(

// NEST:      loop i over {{.*}} parallel
// NEST-NEXT:   loop j over {{.*}} parallel
// NEST-NEXT:     read a at 4*i + 4*j*n
// NEST-NEXT:     write b at 4*i + 4*j*n
// CHECK: gpu: j -> blocks.y and threads.y; i -> blocks.x and threads.x (4 at a time); 16-byte
// CHECK: gpu: j -> blocks.y and threads.y (4 at a time); i -> blocks.x and threads.x [if proven]
// CHECK: gpu: one thread
// CHECK: cpu: j -> threads; i -> threads and SIMD
// AMD: global_load_{{dwordx4|b128}}
// AMD: global_store_{{dwordx4|b128}}
void scaleColumnMajor(int n, float *b, const float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = 2 * a[j * n + i];
}

// NEST:  loop x over {{.*}} parallel reduce(max: change)
// CHECK: gpu: y -> {{.*}} (4 at a time); x -> blocks.x and threads.x [if proven]
// AMD: v_max_f64
double applyStencil(int n, double *b, const double *a) {
  double change = 0;
#pragma loopgrid
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      b[y * n + x] = a[y * n + x - n] + a[y * n + x + n] + a[y * n + x - 1] + a[y * n + x + 1];
      change = fmax(change, b[y * n + x] - a[y * n + x]);
    }
  return change;
}

// CHECK: gpu: {{.*}}; a staged in shared memory
// CHECK: cpu: {{.*}}; cache tiles
// AMD: ds_{{write|store}}
// AMD: s_barrier
// AMD: ds_{{read|load}}
void transposeMatrix(int n, float *b, const float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[j * n + i];
}

// NEST:  loop k over n parallel reduce(+: sum)
// CHECK: gpu: i -> {{.*}} (8 at a time); j -> {{.*}} (8 at a time); k in tiles of 8; a staged
// CHECK: gpu: i -> {{.*}} (4 at a time); j -> {{.*}}; k in tiles of 16 and over blocks.z; a staged
// CHECK: cpu: i -> threads (4 at a time); j -> threads and SIMD (16 at a time); cache tiles
// AMD: ds_{{read|load}}_b128
// AMD: v_{{(pk_fma|dual_fmac|fmac)}}_f32
void multiplyMatrices(int n, float *c, const float *a, const float *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

// CHECK: gpu: j -> blocks.x and threads.x; i -> threads.y and blocks.z
// CHECK: cpu: j -> threads and SIMD (8 at a time); i -> threads
// AMD: global_atomic_add
void sumColumns(int n, int m, double *y, const double *a) {
#pragma loopgrid
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * m + j];
    y[j] = sum;
  }
}

// CHECK: gpu: i -> blocks.x and threads.y; j, j -> threads.x; rows kept in registers; 16-byte
// AMD: row_mirror
void normalizeRows(int n, int m, float *b, const float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += a[i * m + j];
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[i * m + j] / sum;
  }
}

// CHECK: gpu: i -> blocks.x and threads.y; k -> threads.x; long rows get a block
// CHECK: cpu: i -> threads and SIMD; cyclic distribution
// AMD: ds_or_b32
void multiplySparse(int n, double *y, const int *row, const int *column, const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = row[i]; k < row[i + 1]; k++)
      sum += x[column[k]];
    y[i] = sum;
  }
}

// NEST:  update counts
// CHECK: gpu: {{.*}}; private copies of counts
// CHECK: cpu: {{.*}}; private copies of counts
// AMD: ds_add_u32
void buildHistogram(int n, int *counts, const int *key) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    counts[key[i]]++;
}
