// The trace distinguishes a construct that has no loop from a loop that has a dependence.
// RUN: %loopgrid-cc -w -fplugin-arg-loopgrid-targets=cpu,sim32 %s -o %t
// RUN: LOOPGRID_TRACE=1 LOOPGRID_DEVICE=cpu %t 2>&1 | FileCheck %s

int a[100];

int main(void) {
  // CHECK: serial no-loop.c:[[#@LINE+1]] reason=no-loop
#pragma acc kernels
  a[0] = 1;
  // CHECK: serial no-loop.c:[[#@LINE+2]] reason=dependence
#pragma acc kernels
  for (int i = 1; i < 100; i++)
    a[i] = a[i - 1] + 1;
  return a[99] != 100;
}
