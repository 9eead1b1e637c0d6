// CPU kernels contain loops that the host's optimizer can vectorize.
// RUN: %loopgrid-cc -O2 -march=x86-64-v3 -fplugin-arg-loopgrid-targets=cpu -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s

// CHECK-LABEL: define {{.*}} @shiftPlanes.loopgrid.run
// CHECK-NOT:   define
// CHECK:       store <4 x double>
void shiftPlanes(int n, double *b, const double *a) {
#pragma loopgrid
  for (int z = 1; z < n; z++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        b[(z * n + y) * n + x] = a[((z - 1) * n + y) * n + x] + 1;
}

// CHECK-LABEL: define {{.*}} @findMax.loopgrid.run
// CHECK-NOT:   define
// CHECK:       <4 x double> @llvm.maximumnum
double findMax(int n, const double *a) {
  double maximum = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    maximum = a[i] > maximum ? a[i] : maximum;
  return maximum;
}

// CHECK-LABEL: define {{.*}} @sumArray.loopgrid.run
// CHECK-NOT:   define
// CHECK:       fadd reassoc <4 x double>
double sumArray(int n, const double *a) {
  double sum = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

// CHECK-LABEL: define {{.*}} @findRowMaxima.loopgrid.run
// CHECK:       <4 x double> @llvm.maximumnum
void findRowMaxima(int n, double *b, const double *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    double maximum = 0;
    for (int j = 0; j < n; j++)
      maximum = a[i * n + j] > maximum ? a[i * n + j] : maximum;
    b[i] = maximum;
  }
}
