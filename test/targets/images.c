// An object lists its targets, is reproducible, and embeds the images that `save-temps` writes.
// DEFINE: %{build} = %loopgrid-cc -O2 -g -c %s -fplugin-arg-loopgrid-targets=gfx942,sm_80,sim32,sim64
// RUN: rm -rf %t
// RUN: %{build} -o %t.1.o -fplugin-arg-loopgrid-save-temps=%t
// RUN: %{build} -o %t.2.o
// RUN: cmp %t.1.o %t.2.o
// RUN: llvm-readelf -p loopgrid_targets %t.1.o | FileCheck %s
// RUN: llvm-objcopy --dump-section loopgrid_images=%t.images %t.1.o %t.3.o
// RUN: cmp -n "$(wc -c < %t/images.gfx942.hsaco)" %t/images.gfx942.hsaco %t.images
// RUN: llvm-objdump -dl %t/images.gfx942.hsaco | FileCheck %s --check-prefix=LINES
// RUN: ls %t/images.{kernels,portable,gfx942,sm_80,sim}.ll
// RUN: not %{build} -o %t.4.o -fplugin-arg-loopgrid-save-temps=%t.1.o/directory 2>&1 | \
// RUN:   FileCheck %s --check-prefix=UNWRITABLE

// CHECK-DAG: gfx942
// CHECK-DAG: sm_80
// CHECK-DAG: sim32
// CHECK-DAG: sim64
// UNWRITABLE: error: {{.*}}cannot create
double sumArray(int n, const double *a) {
  double total = 0;
#pragma acc parallel loop deviceptr(a) reduction(+ : total)
  for (int i = 0; i < n; i++)
    total += a[i]; // LINES: images.c:[[@LINE]]
  return total;
}
