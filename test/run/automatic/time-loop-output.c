// In a time loop, host and kernel printf output stays in order, and kernels see a host `%n` store.
// RUN: %execute %s -O2
#include <stdio.h>

enum { elementCount = 1000 };
static int values[elementCount];

static void updateWithFormat(const char *format) {
#pragma loopgrid // expect: parallel launches=2
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < elementCount; i++)
      values[i] += 10;
    printf(format, &values[7]);
  }
}

int main(void) {
#pragma acc kernels // expect: parallel in=0 out=0
  for (int step = 0; step < 2; step++) {
    printf("step%d ", step);
#pragma acc loop independent
    for (int i = 0; i < elementCount; i++)
      if (i == 5)
        printf("kernel%d ", step);
    for (int count = 0; count < 2; count++)
      printf("serial%d ", count);
    putchar('\n');
  }

#pragma loopgrid // expect: parallel launches=4
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < elementCount; i++)
      values[i] += 10;
    printf("ab%n ", &values[6]);
    for (int i = 0; i < elementCount; i++)
      values[i] *= 2;
  }
  updateWithFormat("abc%n ");
  printf("%d %d\n", values[6], values[7]);

  // Output that reads no array leaves the data on the device.
#pragma loopgrid // expect: parallel launches=3 in=4000 out=4000
  for (int step = 0; step < 3; step++) {
    for (int i = 0; i < elementCount; i++)
      values[i] += step;
    printf("%s %d\n", "step", step);
  }
  printf("%d\n", values[6]);
}
