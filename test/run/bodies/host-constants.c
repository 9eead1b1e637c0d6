// Aliases, label addresses and signal fences in a nest.
// RUN: %execute %s -O2
// RUN: %execute %s -O0
// RUN: %loopgrid-cc -O1 -c %s -I%S/../Inputs -o %t.o -fplugin-arg-loopgrid-targets=sm_70,gfx942
#include "check.h"

enum { count = 2000 };
int original[count];
extern int strong[count] __attribute__((alias("original")));
extern int weak[count] __attribute__((weak, alias("original")));

int main(void) {
#pragma loopgrid
  for (int i = 0; i < count; i++)
    strong[i] = original[i] + i;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    weak[i] *= 3;
  PRINT_HASH("aliases", original, count);

#pragma loopgrid // expect: serial
  for (int i = 1; i < count; i++)
    strong[i] += original[i - 1] % 7;
#pragma loopgrid // expect: serial
  for (int i = 1; i < count; i++)
    weak[i] += original[i - 1] % 5;
  PRINT_HASH("dependences through aliases", original, count);

#pragma acc parallel loop
  for (int i = 0; i < count; i++) {
    original[i] = i;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  }
  PRINT_HASH("signal fence", original, count);

  DEFINE_ARRAY(long, addresses, count, 1);
#pragma loopgrid
  for (int i = 0; i < count; i++)
    addresses[i] = (long)&&end + i;
end:
  printf("label: %ld\n", addresses[count - 1] - (long)&&end);
}
