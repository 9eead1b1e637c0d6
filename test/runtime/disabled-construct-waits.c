// A construct that `if` or `self` disables still synchronizes with its `wait` and `async` queues.
// RUN: %loopgrid-cc -O1 -fplugin-arg-loopgrid-targets=sim32 %s -o %t
// RUN: LOOPGRID_DEVICE=sim32 %t | FileCheck %s
#include <stdio.h>

static int values[1024];

static void start_download(void) {
  values[0] = 0;
#pragma acc update self(values) async(2)
}

int main(int argc, char **argv) {
  (void)argv;
  const int offload = argc > 1;
  values[0] = 42;
#pragma acc enter data copyin(values)
  start_download();
#pragma acc serial if (offload) wait(2)
  printf("if, wait: %d\n", values[0]); // CHECK: if, wait: 42
  start_download();
#pragma acc serial self(!offload) wait
  printf("self, wait: %d\n", values[0]); // CHECK: self, wait: 42
  start_download();
#pragma acc serial if (offload) async(2)
  printf("if, async: %d\n", values[0]); // CHECK: if, async: 42
  start_download();
#pragma acc update device(values) if (offload) wait(2)
  printf("update: %d\n", values[0]); // CHECK: update: 42
}
