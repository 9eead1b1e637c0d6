// A triangular loop with an unsigned 64-bit index gets a run-time check of its lower bound.
// RUN: %dump-passes='check-lower-bounds' | FileCheck %s

// CHECK: after check-lower-bounds: {{.*}} run-time-checks=yes
void clearUnsigned(unsigned long n, unsigned long first, float *a) {
#pragma loopgrid
  for (unsigned long i = 0; i < n; i++)
    for (unsigned long j = first + i; j < n; j++)
      a[i * n + j] = 0;
}

// CHECK: after check-lower-bounds: unchanged
void clearSigned(long n, long first, float *a) {
#pragma loopgrid
  for (long i = 0; i < n; i++)
    for (long j = first + i; j < n; j++)
      a[i * n + j] = 0;
}
