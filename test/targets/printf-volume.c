// One kernel prints more than the runtime buffers, and none of it is lost or reordered.
// RUN: %loopgrid-cc -O2 %s -o %t -fplugin-arg-loopgrid-targets=sim64
// RUN: %clang -O2 %s -o %t.serial
// RUN: LOOPGRID_DEVICE=sim64 LOOPGRID_TRACE=1 %t 2> %t.trace | cmp - <(%t.serial)
// RUN: FileCheck %s < %t.trace
#include <stdio.h>

int main(void) {
  // CHECK: launch printf-volume.c:{{[0-9]+}} device=sim64
#pragma acc serial
  for (int i = 0; i < 40000; i++)
    printf("%d %500d\n", i, i);
}
