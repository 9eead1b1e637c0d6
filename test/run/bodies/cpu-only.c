// Under the bare pragma, a nest that a GPU cannot run falls back to parallel CPU execution.
// RUN: %execute %s -O2
#include "check.h"

void testLongDouble(int n, double *a) {
#pragma loopgrid // expect: on-cpu
  for (int i = 0; i < n; i++)
    a[i] = (double)((a[i] + 0x1p60L) - 0x1p60L) * 2;
}

int counter;
int incrementCounter(void) { return counter++; }
int (*volatile callback)(void) = incrementCounter;

void testIndirectCall(int n, double *a) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    a[i] += callback();
}

int main(void) {
  DEFINE_ARRAY(double, a, 2000, 1);
  testLongDouble(2000, a);
  PRINT_HASH("extended", a, 2000);
  testIndirectCall(2000, a);
  PRINT_HASH("indirect", a, 2000);
}
