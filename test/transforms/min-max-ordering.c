// A minimum or maximum gets an ordering only if NaNs or signed zeros can change its result.
// RUN: %dump-passes='order-min-max' | FileCheck %s

// CHECK: after order-min-max: {{.*}} ordered-reductions=1
// CHECK-NEXT: loop i over n parallel
float findFloatMaximum(int n, const float *a, float maximum) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    maximum = maximum > a[i] ? maximum : a[i];
  return maximum;
}

// CHECK: after order-min-max: unchanged
int findIntegerMaximum(int n, const int *a, int maximum) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    maximum = maximum > a[i] ? maximum : a[i];
  return maximum;
}
