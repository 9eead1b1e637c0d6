// A run-time check is emitted if and only if independence cannot be proved statically.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu -Rpass=loopgrid -Rpass-missed=loopgrid \
// RUN:   -fno-caret-diagnostics -S -emit-llvm %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='at launch' --implicit-check-not=serial

void fillPitchedRows(int n, int m, int pitch, int *a) {
#pragma loopgrid
  // CHECK: :[[@LINE+1]]:{{.*}} checked at launch: the rows of 'a' do not overlap (m <= pitch or
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * pitch + j] = i;
}

void fillTriangle(int n, double a[][28]) {
#pragma loopgrid
  // CHECK: :[[@LINE+1]]:{{.*}} checked at launch: the rows of 'a' do not overlap (n <= 29)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      a[j][i] = i + j;
}

void shiftElements(int n, int k, int *a) {
#pragma loopgrid
  // CHECK: :[[@LINE+1]]:{{.*}} checked at launch: the accessed ranges of 'a' are disjoint ({{.*}}n <= k
  for (int i = 0; i < n; i++)
    a[i + k] = a[i];
}

void updateInterior(int n, int m, int l, int *a) {
#pragma loopgrid
  // CHECK: :[[@LINE+1]]:{{.*}} i -> threads
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      for (int k = 1; k <= l; k++)
        a[(i * (m + 2) + j) * (l + 2) + k] += i;
}

void addPlanes(int n, float *f) {
#pragma loopgrid
  // CHECK: :[[@LINE+1]]:{{.*}} i -> threads
  for (int i = 0; i < n; i++)
    f[i] = f[n + i] + f[2 * n + i];
}

void reverseArray(int n, int *a) {
#pragma loopgrid
  // CHECK: :[[@LINE+1]]:{{.*}} i -> threads
  for (int i = 0; i < n / 2; i++)
    a[i] = a[n - 1 - i];
}

void fillPeriodic(int n, int *a) {
#pragma loopgrid
  // CHECK: :[[@LINE+1]]:{{.*}} i -> threads
  for (int i = 0; i < n; i++)
    a[(i + 1) % n] = i;
}
