// Nests before and after main and in a child process, and `declare` data after a device change.
// RUN: %loopgrid-c++ -O1 -fplugin-arg-loopgrid-targets=cpu,sim32,sim64 %s -o %t
// RUN: LOOPGRID_DEVICE=sim32 LOOPGRID_TRACE=1 %t 2>&1 | grep -v ' copy ' | FileCheck %s
#include <cstdio>
#include <openacc.h>
#include <sys/wait.h>
#include <unistd.h>

int table[100];
#pragma acc declare create(table)

static void printSum(const char *label) {
  int total = 0;
#pragma acc update device(table)
#pragma acc parallel loop reduction(+ : total) present(table)
  for (int i = 0; i < 100; i++)
    total += table[i] + 1;
  std::fprintf(stderr, "%s %d\n", label, total);
}

static struct StaticObject {
  StaticObject() { printSum("before"); }
  ~StaticObject() { printSum("after"); }
} staticObject;

int main() {
  table[3] = 5;
  if (fork() == 0) {
    printSum("child");
    _exit(0);
  }
  wait(nullptr);
  acc_set_device_type(acc_device_sim64);
}

// CHECK: launch lifetime.cpp:{{[0-9]+}} device=sim32
// CHECK-NEXT: before 100
// CHECK-NEXT: device=sim32
// CHECK-NEXT: child 105
// CHECK-NEXT: device=sim64
// CHECK-NEXT: after 105
