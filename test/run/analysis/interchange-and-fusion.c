// Parallel loops are interchanged with serial ones, and fused, if that preserves all dependences.
// RUN: %execute %s -O2
#include "check.h"

static void multiplyMatrices(int n, int m, int l, float *c, const float *a, const float *b) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      c[i * m + j] *= 2;
    for (int k = 0; k < l; k++) {
      float factor = a[i * l + k];
      for (int j = 0; j < m; j++)
        c[i * m + j] += factor * b[k * m + j];
    }
  }
}

static float sumColumns(int n, int m, float *y, const float *a) {
  float total = 0;
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      y[j] += a[i * m + j];
      total += a[i * m + j];
    }
  return total;
}

static void scanColumns(int n, int m, float *a) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = n - 2; i >= 0; i--)
    for (int j = 0; j < m; j += 2)
      a[i * m + j] += a[(i + 1) * m + j];
}

static void advanceParticles(int steps, int n, float *x, float *v) {
#pragma loopgrid // expect: parallel launches=1
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      v[i] -= x[i];
    for (int i = 0; i < n; i++)
      x[i] += v[i];
  }
}

static void diffuseRows(int n, int m, float *a) {
#pragma loopgrid // expect: parallel launches=4
  for (int t = 1; t < n; t++)
    for (int j = 1; j < m - 1; j++)
      a[t * m + j] = a[(t - 1) * m + j - 1] + a[(t - 1) * m + j + 1];
}

static void testFusionPreventingDependence(int n, int m, float *a, float *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m - 1; j++)
      a[i * m + j] += 1;
    for (int j = 0; j < m - 1; j++)
      b[i * m + j] = a[i * m + j + 1];
  }
}

int main(void) {
  enum { n = 37, m = 211, size = n * m };
  DEFINE_ARRAY(float, a, size, 1);
  DEFINE_ARRAY(float, b, size, 2);
  DEFINE_ARRAY(float, c, size, 3);
  multiplyMatrices(n, m, 19, c, a, b);
  PRINT_HASH("product", c, size);
  printf("%g\n", sumColumns(n, m, c, a));
  PRINT_HASH("column sums", c, size);
  scanColumns(n, m, a);
  PRINT_HASH("column prefixes", a, size);
  advanceParticles(7, size, a, b);
  PRINT_HASH("particles", a, size);
  diffuseRows(5, m, a);
  PRINT_HASH("diffusion", a, size);
  testFusionPreventingDependence(n, m, a, b);
  PRINT_HASH("neighbors", b, size);
}
