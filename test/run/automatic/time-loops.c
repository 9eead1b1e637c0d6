// Under one pragma, each array is copied once in each direction, however many nests are launched.
// RUN: %execute %s -O0
// RUN: %execute %s -O2 -g
#include "check.h"

enum { n = 1000 };

void testTwoNests(int steps, unsigned *a, unsigned *b) {
#pragma loopgrid // expect: parallel nests=2 launches=10 in<=8000 out<=8000
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = a[i - 1] + a[i + 1] + step;
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i - 1] + b[i + 1];
  }
}

unsigned *testSwappedPointers(int steps, unsigned *current, unsigned *next) {
#pragma loopgrid // expect: parallel launches=7 in<=8000 out<=8000
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = current[i - 1] + 2 * current[i] + current[i + 1];
    unsigned *old = current;
    current = next;
    next = old;
  }
  return current;
}

int iterateUntilConverged(unsigned *a) {
  unsigned largest = ~0U;
  int step = 0;
#pragma loopgrid // expect: parallel in=4000 out=4000
  while (largest > 10) {
    largest = 0;
    for (int i = 0; i < n; i++) {
      a[i] /= 5;
      largest = a[i] > largest ? a[i] : largest;
    }
    if (++step % 3 == 0)
      printf("step %d: %u\n", step, largest);
  }
  return step;
}

void testCompoundStatement(unsigned *a, unsigned *b) {
  unsigned sum = 0;
#pragma loopgrid // expect: parallel nests=3 in=4000 out=8000
  {
    for (int i = 0; i < n; i++)
      b[i] = a[i] * 3;
    for (int i = 0; i < n; i++)
      sum += b[i];
    for (int i = 0; i < n; i++)
      a[i] = b[n - 1 - i] + sum;
  }
}

// Serial code between the nests reads and writes the same arrays, and so does a call.
void testSerialCode(int steps, unsigned *a, unsigned *b) {
#pragma loopgrid
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n; i++)
      b[i] = a[i - 1] + a[i];
    b[0] = b[n - 1] + step;
    for (int i = 0; i < n; i++)
      a[i] = b[i] * 3;
    if (step == 2)
      PRINT_HASH("midway", a, n);
  }
}

int main(void) {
  DEFINE_ARRAY(unsigned, a, n, 1);
  DEFINE_ARRAY(unsigned, b, n, 2);
  testTwoNests(5, a, b);
  PRINT_HASH("two nests", a, n);
  PRINT_HASH("swapped", testSwappedPointers(7, a, b), n);
  PRINT_HASH("the other", a, n);
  printf("converged after %d\n", iterateUntilConverged(a));
  PRINT_HASH("converged", a, n);
  testCompoundStatement(a, b);
  PRINT_HASH("block", a, n);
  testSerialCode(5, a, b);
  PRINT_HASH("serial code", a, n);
  PRINT_HASH("the other", b, n);
}
