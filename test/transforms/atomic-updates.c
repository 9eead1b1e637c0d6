// Commutative updates become atomic, unless the loop also uses the values that they produce.
// RUN: %dump-passes='atomic-histograms|parallelize-root' | FileCheck %s

// CHECK-LABEL: after atomic-histograms: loops=1 accesses=2
// CHECK:         update counts
void countKeys(int n, int *counts, const int *keys) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    counts[keys[i]]++;
}

// CHECK-LABEL: after atomic-histograms: unchanged
// CHECK-NEXT:  after parallelize-root: loops
// CHECK:         update sums
// CHECK:         update sums
void addToNeighbors(int n, int *sums) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    sums[i] += i;
    sums[i + 2] += i;
  }
}

// An affine floating-point sum must give the same bits on every run.
// CHECK-LABEL: after atomic-histograms: unchanged
// CHECK-NEXT:  after parallelize-root: unchanged
void addFloatsToNeighbors(int n, float *sums) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    sums[i] += i;
    sums[i + 2] += i;
  }
}

// CHECK-LABEL: after atomic-histograms: unchanged
// CHECK-NEXT:  after parallelize-root: unchanged
void rankKeys(int n, int *counts, const int *keys, int *ranks) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    ranks[i] = counts[keys[i]]++;
}
