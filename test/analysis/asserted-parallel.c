// A loop that the user asserts parallel stays parallel unless it has a must-dependence.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu -Xclang -verify -S -emit-llvm %s -o /dev/null

void testMustDependence(int n, int m, int *a) {
#pragma acc parallel loop
  // expected-warning@+1 {{loop-carried flow dependence on 'a' with distance 1}}
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * m + j] = a[(i - 1) * m + j - 1];
}

void testArrayProduct(int n, float *h, const int *key) {
#pragma acc parallel loop reduction(* : h[0 : 10])
  // expected-warning@+1 {{the reduction of 'h' cannot use atomic updates}}
  for (int i = 0; i < n; i++)
    h[key[i]] *= 2;
}

void testMayDependences(int n, int m, int k, int *a, const int *to) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[to[i]] = a[i] + 1;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i + k] = a[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i + 4096] = a[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[2 * i + j] = i;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    if (to[i] == k)
      a[0] = i;
}

void fillSymmetric(int n, double a[][28]) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      a[j][i] = a[i][j] = i + j;
}

// A dependence needs more than 12 iterations, but then `k` would be out of bounds.
void copyPlane(int n, double a[2][12][13]) {
#pragma acc parallel loop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < 13; i++)
      a[0][k][i] = a[1][k][i];
}
