// Reductions whose variable is converted, or has an unusual width.
// RUN: %execute %s -O2 -std=gnu23
// RUN: %loopgrid-cc %s -O2 -std=gnu23 -I%S/../Inputs -c -o %t.o -fplugin-arg-loopgrid-targets=sm_70,gfx942
#include "check.h"
#include <math.h>

enum { count = 1500 };
static double x[count];
static unsigned _BitInt(129) wide[count];

int main(void) {
  for (int i = 0; i < count; i++) {
    x[i] = (count - i) * 0.1 + 0.01;
    wide[i] = (unsigned _BitInt(129))(i + 1) << 108 | (unsigned)i;
  }

  // Each iteration rounds the result of those before it.
  double rounded = 0;
#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    rounded = fmax((float)rounded, x[i]);
  printf("%a\n", rounded);

  float by_call = 0, by_comparison = 0;
#pragma loopgrid reduction(max : by_call, by_comparison)
  for (int i = 0; i < count; i++) {
    by_call = fmax(by_call, x[i]);
    if (x[i] > by_comparison)
      by_comparison = x[i];
  }
  printf("%a %a\n", by_call, by_comparison);

  unsigned _BitInt(129) sum = 1;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    sum += wide[i];
  printf("%lx %lx\n", (unsigned long)(sum >> 65), (unsigned long)sum);
}
