// A user's function or variable that has the name of a libm function is not that function.
// RUN: %execute %s -O2 --plain=%S/Inputs/libm-names.c
// RUN: %execute %s -O0 --plain=%S/Inputs/libm-names.c
#include "check.h"

enum { count = 2000 };
double samples[count];

static double y1(const double *values, int index) { return values[index]; }
static double y0(int index) { return samples[index]; }
static int j1(int value) { return value ? j1(value / 2) + 1 : 0; }
static const double jn[] = {1, 2, 3, 4};
double j0(double value); // returns the running sum of its arguments

int main(void) {
  DEFINE_ARRAY(double, a, count, 1);
  FILL_ARRAY(samples, count, 2);
#pragma loopgrid // expect: serial
  for (int i = 1; i < count; i++)
    a[i] = y1(a, i - 1) + 1;
  PRINT_HASH("recurrence", a, count);

#pragma loopgrid
  for (int i = 0; i < count; i++)
    a[i] = y0(i) * jn[i % 4];
  PRINT_HASH("global", a, count);

#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    a[i] = j1(i);
  PRINT_HASH("recursive", a, count);

#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    a[i] = j0(a[i]);
  PRINT_HASH("external", a, count);
}
