// `firstprivate` takes the host's value, even if the device has a copy with a different value.
// RUN: %execute %s -O2
#include "check.h"

int main(void) {
  const int n = 300;
  DEFINE_ARRAY(int, out, n, 1);
  DEFINE_ARRAY(int, weights, 40, 2);
  int table[8] = {1, 2, 3, 4, 5, 6, 7, 8}, absent[8] = {9, 8, 7, 6, 5, 4, 3, 2}, scale = 2;
  struct {
    int steps[6];
  } plan = {{1, 1, 2, 3, 5, 8}};
#pragma acc data copyin(table, scale, plan, weights[0 : 40]) copyout(out[0 : n])
  {
    table[1] = weights[12] = plan.steps[2] = 100;
    scale = 3;
#pragma acc parallel loop default(present)                                                         \
    firstprivate(table, absent, scale, plan, weights[10 : 20])
    for (int i = 0; i < n; i++)
      out[i] = scale * table[i % 8] + absent[i % 8] + plan.steps[i % 6] + weights[10 + i % 20];
#pragma acc serial firstprivate(table) // expect: any
    {
      table[0] += table[1];
      out[0] = table[0];
    }
  }
  PRINT_HASH("first", out, n);
}
