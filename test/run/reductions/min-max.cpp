// The common source forms of min and max, and their treatment of NaN.
// RUN: %execute %s -O0 -g
// RUN: %execute %s -O2
#include "check.h"
#include <algorithm>
#include <cmath>

void testMinMaxForms(int n, const double *a) {
  double byStd = 0, byLibm = 1e9, bySelect = -5, byBranch = 1e9;
  int integer = -1000000;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    byStd = std::max(byStd, std::abs(a[i]));
    byLibm = std::fmin(byLibm, a[i]);
    bySelect = a[i] > bySelect ? a[i] : bySelect;
    if (a[i] <= byBranch)
      byBranch = a[i];
    integer = std::max(-i - 3, integer);
  }
  printf("%g %g %g %g %d\n", byStd, byLibm, bySelect, byBranch, integer);
}

int main() {
  const int n = 2100;
  DEFINE_ARRAY(double, a, n, 1);
  a[1234] = 77;
  a[n - 1] = -88;
  testMinMaxForms(n, a);
  testMinMaxForms(0, a);
  for (int i = 0; i < n - 1; i += 3)
    a[i] = NAN;
  testMinMaxForms(n, a);
}
