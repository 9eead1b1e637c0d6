// A program with no image for the requested device fails with an error, and does not use the CPU.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu,sim32 %s -o %t
// RUN: env LOOPGRID_DEVICE=sim64 not %t 2>&1 | FileCheck %s
// CHECK: -fplugin-arg-loopgrid-targets={{.*}}sim64

int a[1000];

int main(void) {
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 1000; i++)
    a[i] = i;
}
