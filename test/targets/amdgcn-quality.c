// Code quality on each AMD GPU: no generic or scratch accesses, no spills, and vector loads.
// RUN: rm -rf %t
// RUN: %loopgrid-cc -O2 -c %s -o %t.o -fplugin-arg-loopgrid-save-temps=%t \
// RUN:   -fplugin-arg-loopgrid-targets=gfx906,gfx908,gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1101,gfx1102,gfx1200,gfx1201
// RUN: ls %t/*.hsaco | count 11
// RUN: for object in %t/*.hsaco; do \
// RUN:   llvm-objdump -d "$object" | FileCheck %s --implicit-check-not={flat_,scratch_,s_swappc} \
// RUN:     --implicit-check-not='buffer_{{load|store}}' || exit; \
// RUN:   llvm-readelf -h --notes "$object" | FileCheck %s --check-prefix=NOTES \
// RUN:     --implicit-check-not='{{spill_count|private_segment_fixed_size}}: {{[1-9]}}' || exit; \
// RUN: done
// RUN: llvm-readelf --notes %t/*.gfx942.hsaco | grep 'wavefront_size: 64'
// RUN: llvm-readelf --notes %t/*.gfx1030.hsaco | grep 'wavefront_size: 32'

// ABI version 3 is code object v5.
// NOTES: ABI Version: 3
// NOTES: Type: DYN

// CHECK: global_load_{{dwordx4|b128}}
// CHECK: global_store_{{dwordx4|b128}}
void computeTriad(long n, float *restrict a, const float *restrict b, const float *restrict c) {
#pragma acc parallel loop deviceptr(a, b, c)
  for (long i = 0; i < n; i++)
    a[i] = b[i] + 3 * c[i];
}

// A row is summed with DPP moves and, between waves, through LDS.
// CHECK-DAG: quad_perm:[1,0,3,2]
// CHECK-DAG: row_mirror
// CHECK-DAG: ds_{{write|store}}_b32
void sumRows(int rows, int columns, float *restrict sums, const float *restrict a) {
#pragma acc parallel loop deviceptr(sums, a)
  for (int i = 0; i < rows; i++) {
    float sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int j = 0; j < columns; j++)
      sum += a[(long)i * columns + j];
    sums[i] = sum;
  }
}

// Neither a pointer that comes from memory nor a constant table needs a generic access.
void scaleRows(int n, double **a) {
  static const double weights[] = {1, 4, 6, 4, 1};
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < n; i++)
    a[i][0] = a[i][1] * weights[i % 5];
}
