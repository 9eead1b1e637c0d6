// An element that a loop updates repeatedly becomes a scalar, unless another access may alias it.
// RUN: %dump-passes='promote-after-store|parallelize-root|promote-inner' | FileCheck %s

// CHECK-LABEL: after promote-after-store:
// CHECK:         loop k {{.*}} reduce(+: y)
// CHECK-NEXT:      read a
// CHECK-NEXT:  after parallelize-root: unchanged
// CHECK-NEXT:  after promote-inner: unchanged
void promoteInitialized(int n, float *y, const float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int k = 0; k < n; k++)
      y[i] += a[i * n + k];
  }
}

// CHECK-LABEL: after promote-after-store: unchanged
// CHECK:       after promote-inner: loops
// CHECK:         loop k {{.*}} reduce(+: y)
void promoteInner(int n, float *y, const float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      y[i] += a[i * n + k];
}

// CHECK-LABEL: after promote-after-store: unchanged
// CHECK-NEXT:  after parallelize-root: loops
// CHECK:       loop i {{.*}} reduce(+: a)
void promoteInRoot(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[0] += a[i + 1];
}

// CHECK-LABEL: after promote-after-store: unchanged
// CHECK:       after promote-inner: unchanged
void keepAliasedElement(int n, float y[][64]) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 64; k++)
      y[i][7] += y[i][k];
}
