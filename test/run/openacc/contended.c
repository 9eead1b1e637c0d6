// A short inner loop whose iterations all update one element runs in order, on one thread.
// RUN: %execute %s -O2
#include "check.h"

int main(void) {
  const int n = 300;
  DEFINE_ARRAY(unsigned, value, n, 1);
  DEFINE_ARRAY(unsigned, history, n * 7, 2);
#pragma acc parallel loop copy(value[0 : n], history[0 : n * 7]) // expect: parallel dimensions=1
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int step = 0; step < 7; step++) {
#pragma acc atomic capture
      history[i * 7 + step] = value[i] <<= 1;
    }
  PRINT_HASH("values", value, n);
  PRINT_HASH("history", history, n * 7);
}
