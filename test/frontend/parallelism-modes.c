// The parallelism mode that the front end assigns to each loop.
// RUN: %loopgrid-cc %s %front-end | FileCheck %s --implicit-check-not=@loop

// CHECK-LABEL: define {{.*}} @testParallel(
// CHECK:      [[C:%.*]] = call ptr @open({{[0-9]+}}, Parallel, "{{.*}}parallelism-modes.c", [[#@LINE+14]])
// CHECK-NEXT: @enter([[C]])
// CHECK:      @region([[C]], Parallel, [[END:%.*]])
// CHECK:      [[I:%.*]] = call ptr @loop(Independent, 3, 0, 0, "i")
// CHECK:      @iteration([[I]])
// CHECK:      [[J:%.*]] = call ptr @loop(None, 0, 0, 0, "j")
// CHECK:      @iteration([[J]])
// CHECK:      @loop(Seq, 0, 0, 0, "k")
// CHECK:      @loop(Auto, 4, 0, 0, "m")
void testParallel(int *a, int n) {
  int k;
  for (k = 0; k < n; k++)
    a[k] = 0;

#pragma acc parallel
#pragma acc loop gang worker
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      a[j]++;
#pragma acc loop seq
    for (k = 0; k < n; k++)
      a[k]++;
#pragma acc loop auto vector(32)
    for (int m = 0; m < n; m++)
      a[m]++;
  }
}

// CHECK-LABEL: define {{.*}} @testKernels(
// CHECK: @loop(Auto, 0, 0, 0, "i")
// CHECK: @loop(Independent, 0, 0, 0, "j")
// CHECK: @loop(Auto, 0, 0, 0, "k")
void testKernels(int *a, int n) {
#pragma acc kernels loop
  for (int i = 0; i < n; i++)
#pragma acc loop independent
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[k]++;
}

// CHECK-LABEL: define {{.*}} @testSerial(
// CHECK: @loop(Seq, 1, 0, 0, "i")
// CHECK: @loop(Seq, 0, 0, 0, "j")
void testSerial(int *a, int n) {
#pragma acc serial loop gang independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j]++;
}

// CHECK-LABEL: define {{.*}} @testOrphanedLoop(
// CHECK: @loop(Independent, 4, 0, 0, "i")
#pragma acc routine vector
void testOrphanedLoop(int *a, int n) {
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    a[i]++;
}

// CHECK-LABEL: define {{.*}} @testAssociatedLoops(
// CHECK: @loop(Independent, 0, 0, 0, "i")
// CHECK: @loop(Independent, 0, 0, 0, "j")
// CHECK: @loop(None, 0, 0, 0, "k")
// CHECK: @loop(Independent, 0, 0, 0, "y")
// CHECK: @loop(Independent, 0, 0, 0, "x")
void testAssociatedLoops(int *a, int n) {
#pragma acc parallel loop tile(n, 8)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[k]++;
#pragma acc parallel loop collapse(force : 2)
  for (int y = 0; y < n; y++) {
    int row = y * n;
    for (int x = 0; x < n; x++)
      a[row + x]++;
  }
}

// A device-specific `independent` is ignored, but a device-specific `seq` applies everywhere.
// CHECK-LABEL: define {{.*}} @testDeviceTypeGroups(
// CHECK: @loop(Auto, 0, 0, 0, "i")
// CHECK: @loop(Seq, 1, 0, 0, "j")
void testDeviceTypeGroups(int *a, int n) {
#pragma acc kernels loop device_type(nvidia) independent
  for (int i = 0; i < n; i++)
#pragma acc loop gang(dim : 2) device_type(radeon) seq
    for (int j = 0; j < n; j++)
      a[j]++;
}

// CHECK-LABEL: define {{.*}} @testBarePragma(
// CHECK: @region({{.*}}, Loopgrid,
// CHECK: @loop(Auto, 0, 0, 0, "i")
// CHECK: @region_end(
// CHECK: @close(
int testBarePragma(int *a, int n) {
#pragma loopgrid
  while (n--)
#pragma unroll 2
    for (int i = 0; i < n; i++)
      if (a[i])
        return i;
  return -1;
}

#define THREADS 2
// CHECK-LABEL: define {{.*}} @testExplicitMapping(
// CHECK-NOT: @set(
// CHECK: @region({{.*}}, Parallel,
// CHECK: @loop(Independent, 0, 1, 2, "i")
// CHECK: @loop(Independent, 0, 0, 0, "j")
// CHECK: @loop(Independent, 0, 0, 0, "k")
// CHECK: @loop(None, 0, 0, 0, "m")
void testExplicitMapping(int *a, int n) {
#pragma loopgrid blocks(1) threads(THREADS)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        for (int m = 0; m < k; m++)
          a[m]++;
  }
}
