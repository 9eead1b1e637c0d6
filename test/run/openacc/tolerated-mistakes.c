// Invalid OpenACC that is accepted: `cache` before a statement, and `copyout` of a pointer.
// RUN: %execute %s -O2
#include "check.h"

int main(void) {
  int table[4] = {4, 3, 2, 1}, out[1000] = {0};
#pragma acc data copy(out)
  {
#pragma acc kernels copyin(table)
#pragma acc cache(table)
#pragma acc loop independent
    for (int i = 0; i < 1000; i++)
      out[i] = table[i % 4];
#pragma acc parallel loop collapse(2)
#pragma acc cache(table)
    for (int row = 0; row < 10; row++)
#pragma acc cache(table[0 : 4])
      for (int column = 0; column < 100; column++)
#pragma acc cache(readonly : table[row % 4 : 1])
        out[row * 100 + column] += table[row % 4];
  }
  int *pointer = out;
#pragma acc parallel loop copyout(pointer)
  for (int i = 0; i < 1000; i++)
    pointer[i] += i;
  PRINT_HASH("out", pointer, 1000);
}
