// Operands that are reused along different loops, at sizes that leave partial tiles.
// RUN: %execute %s -O3
#include "check.h"

void multiplyMatrices(int n, int m, int depth, float *c, const float *a, const float *b) {
#pragma loopgrid // expect: parallel variant=tile
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

void multiplyScaledTransposed(int n, int m, int depth, double *c, const double *a,
                              const double *b) {
#pragma loopgrid // expect: parallel variant=tile
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i * m + j] = 1 - c[i * m + j];
      for (int k = 0; k < depth; k++)
        c[i * m + j] += 2 * a[k * n + i] * b[j * depth + k];
    }
}

// Zero is not this product's identity, so a tile that is padded with it gives wrong minima.
void multiplyMinPlus(int n, int m, int depth, int *c, const int *a, const int *b) {
#pragma loopgrid // expect: parallel variant=tile
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int best = 1000;
      for (int k = 0; k < depth; k++) {
        const int path = a[i * depth + k] * 7 + b[k * m + j];
        best = path < best ? path : best;
      }
      c[i * m + j] = best;
    }
}

void computeDistances(int n, int m, int depth, float *c, const float *a, const float *b) {
#pragma loopgrid // expect: parallel variant=tile
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) {
        const float d = a[i * depth + k] - b[j * depth + k] + 1;
        sum += d * d;
      }
      c[i * m + j] = sum;
    }
}

void multiplyBatched(int count, int n, float *c, const float *a, const float *b) {
#pragma loopgrid
  for (int p = 0; p < count; p++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < n; k++)
          sum += a[(p * n + i) * n + k] * b[(p * n + k) * n + j];
        c[(p * n + i) * n + j] = sum;
      }
}

int main(void) {
  const int size = 260 * 260;
  DEFINE_ARRAY(float, a, size, 1);
  DEFINE_ARRAY(float, b, size, 2);
  DEFINE_ARRAY(float, c, size, 3);
  DEFINE_ARRAY(double, x, size, 4);
  DEFINE_ARRAY(double, y, size, 5);
  DEFINE_ARRAY(double, z, size, 6);
  DEFINE_ARRAY(int, p, size, 7);
  DEFINE_ARRAY(int, q, size, 8);
  DEFINE_ARRAY(int, r, size, 9);
  const int sizes[][3] = {{128, 128, 16}, {129, 131, 17}, {63, 65, 33}, {1, 200, 40},
                          {200, 1, 40},   {3, 4, 900},    {20, 20, 0},  {0, 9, 9},
                          {260, 252, 9},  {257, 255, 8},  {64, 70, 601}};
  for (int s = 0; s < ARRAY_SIZE(sizes); s++) {
    const int n = sizes[s][0], m = sizes[s][1], depth = sizes[s][2];
    multiplyMatrices(n, m, depth, c, a, b);
    PRINT_HASH("product", c, size);
    multiplyScaledTransposed(n, m, depth, z, x, y);
    PRINT_HASH("scaled and transposed", z, size);
    multiplyMinPlus(n, m, depth, r, p, q);
    PRINT_HASH("min-plus", r, size);
    computeDistances(n, m, depth, c, a, b);
    PRINT_HASH("distances", c, size);
  }
  multiplyBatched(150, 5, c, a, b);
  multiplyBatched(2, 40, c, a, b);
  PRINT_HASH("batched", c, size);
}
