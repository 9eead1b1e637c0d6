// Under FENV_ACCESS a loop uses the rounding mode and the exception flags of the program's thread.
// RUN: %execute %s -O2
#include "check.h"

#include <fenv.h>
#include <math.h>

enum { count = 2000 };
static double x[count], y[count];
static int integers[count];

int main(void) {
#pragma STDC FENV_ACCESS ON
  for (int i = 0; i < count; i++)
    x[i] = i < count - 1 ? 1 : -1;
  feclearexcept(FE_ALL_EXCEPT);
#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    y[i] = log(x[i]);
  printf("libm: %#x\n", fetestexcept(FE_ALL_EXCEPT));

  feclearexcept(FE_ALL_EXCEPT);
  fesetround(FE_UPWARD);
#pragma acc parallel loop // expect: serial
  for (int i = 0; i < count; i++)
    y[i] = x[i] / (count - 1 - i);
  printf("division: %#x\n", fetestexcept(FE_ALL_EXCEPT));
  PRINT_HASH("rounded upward", y, count);

  feclearexcept(FE_ALL_EXCEPT);
#pragma loopgrid
  for (int i = 0; i < count; i++)
    integers[i] = i;
  printf("integers: %#x\n", fetestexcept(FE_ALL_EXCEPT));
  PRINT_HASH("integers", integers, count);
}
