// The serial fallback of a nest reads and writes single elements of data that is on the device.
// RUN: %execute %s -O0
// RUN: %execute %s -O2
#include "check.h"

enum { n = 1000, stepCount = 100000 };

unsigned table[n], history[stepCount];

unsigned testReadWithoutStores(unsigned *a) {
  unsigned state = 0;
#pragma loopgrid // expect: parallel launches=1
  {
    for (int i = 0; i < n; i++)
      a[i] += 5;
    for (int step = 0; step < stepCount; step++)
      state = state * state + a[1];
  }
  return state;
}

void testReadOfOtherGlobal(void) {
#pragma loopgrid // expect: parallel launches=1
  {
    for (int i = 0; i < n; i++)
      table[i] += i;
    for (int step = 1; step < stepCount; step++)
      history[step] = history[step - 1] * 3 + table[7];
  }
}

void testWrite(unsigned *a) {
#pragma loopgrid // expect: parallel launches=2
  {
    for (int i = 0; i < n; i++)
      a[i] += 5;
    for (int step = 0; step < stepCount; step++)
      a[1] = a[1] * a[1] + step;
    for (int i = 0; i < n; i++)
      a[i] *= 3;
  }
}

int main(void) {
  DEFINE_ARRAY(unsigned, a, n, 1);
  printf("read without stores: %u\n", testReadWithoutStores(a));
  testReadOfOtherGlobal();
  PRINT_HASH("read of another global", history, stepCount);
  testWrite(a);
  PRINT_HASH("write", a, n);
}
