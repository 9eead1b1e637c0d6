// A floating-point sum may be reassociated, but it is bitwise identical on every run.
// RUN: %execute %s -O2
#include "check.h"

float sumArray(int n, const float *a) {
  float total = 0;
#pragma acc parallel loop reduction(+ : total) copyin(a[0 : n]) // expect: parallel launches=6
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}

int main(void) {
  const int n = 20011;
  DEFINE_ARRAY(float, a, n, 1);
  for (int i = 0; i < n; i++)
    a[i] /= i % 2 ? 1 + i % 89 : -1 - i % 97;
  const float first = sumArray(n, a);
  for (int run = 0; run < 5; run++)
    printf("same bits: %d\n", sumArray(n, a) == first);
}
