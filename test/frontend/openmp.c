// Directives inside OpenMP regions, which Clang outlines into separate functions.
// RUN: %loopgrid-cc -fopenmp %s %front-end | FileCheck %s

// CHECK-LABEL: define {{.*}} @clearInParallelRegion.omp_outlined(
// CHECK: @data({{.*}}, Copy, "a[0:n]",
// CHECK: @loop(Independent, 0, 0, 0, "i")
void clearInParallelRegion(int *a, int n) {
#pragma omp parallel
#pragma acc parallel loop copy(a[0 : n])
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

// CHECK-LABEL: define {{.*}} @clearInWorksharingLoop.omp_outlined(
// CHECK-NOT: @loop(
// CHECK: @loop(Auto, 0, 0, 0, "j")
void clearInWorksharingLoop(int **a, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
#pragma loopgrid
    for (int j = 0; j < n; j++)
      a[i][j] = 0;
}
