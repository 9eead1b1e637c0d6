// Arrays may alias exactly if each access of one matches a store to the other.
// RUN: %dump-passes='group-in-place' | FileCheck %s

// CHECK: after group-in-place: {{.*}} in-place-arrays=3
void addVectors(int n, float *c, const float *a, const float *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}

// CHECK: after group-in-place: unchanged
void shiftVector(int n, float *c, const float *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    c[i] = a[i + 1];
}
