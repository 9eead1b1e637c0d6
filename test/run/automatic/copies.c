// Inputs are copied to the device and outputs to the host, and nothing else is transferred.
// RUN: %execute %s -O2
#include "check.h"

void testInputAndOutput(int n, double *to, const double *from) {
#pragma loopgrid // expect: parallel in=8000 out=8000
  for (int i = 0; i < n; i++)
    to[i + 7] = from[i + 300] * 2;
}

void testInPlaceUpdate(int n, double *a) {
#pragma loopgrid // expect: parallel in=8000 out=8000
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

void testHalo(int n, double *to, const double *from) {
#pragma loopgrid // expect: parallel in=8016 out=8000
  for (int i = 1; i <= n; i++)
    to[i] = from[i - 1] + from[i + 1];
}

double testReadOnly(int n, const double *a) {
  double sum = 0;
#pragma loopgrid // expect: parallel in=8000 out=0
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

void testPresentData(int n, double *to, const double *from) {
#pragma acc data copyin(from[0 : n]) // expect: in=8000 out=0
  for (int round = 0; round < 2; round++) {
#pragma loopgrid // expect: parallel in=0 out=16000
    for (int i = 0; i < n; i++)
      to[i] = from[i] + round;
  }
}

void testDataClauses(int n, double *a) {
#pragma loopgrid copy(a[0 : 2 * n]) if (n > 10) // expect: parallel in=16000 out=16000
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

int main(void) {
  const int n = 1000, size = 5000;
  DEFINE_ARRAY(double, a, size, 1);
  DEFINE_ARRAY(double, b, size, 2);
  testInputAndOutput(n, a, b);
  PRINT_HASH("input and output", a, size);
  testInPlaceUpdate(n, a);
  PRINT_HASH("updated", a, size);
  testHalo(n, b, a);
  PRINT_HASH("with a halo", b, size);
  printf("only read %.0f\n", testReadOnly(n, b));
  testPresentData(n, a, b);
  PRINT_HASH("already present", a, size);
  testDataClauses(n, a);
  PRINT_HASH("with clauses", a, size);
}
