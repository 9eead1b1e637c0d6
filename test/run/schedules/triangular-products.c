// Operands that are reused over a triangular iteration domain, at sizes around tile boundaries.
// RUN: %execute %s -O3
#include "check.h"
#include <math.h>

void multiplyLower(int n, int diagonalOffset, int depth, float *c, const float *a, const float *b) {
#pragma loopgrid // expect: parallel variant=tile
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i + diagonalOffset; j++) {
      float sum = i;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[j * depth + k];
      c[i * (n + 3) + j] += sum + j;
    }
}

void multiplyUpper(int n, int diagonalOffset, int depth, double *c, const double *a) {
#pragma loopgrid // expect: parallel variant=tile
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n + diagonalOffset; j++) {
      double sum = 0;
      for (int k = 0; k < depth; k++)
        sum += (a[k * n + i] - a[k * n + j]) * (a[k * n + i] - a[k * n + j]);
      c[i * (n + 3) + j] = sum + 2 * i + j;
    }
}

void multiplyBatched(size_t count, size_t n, size_t depth, float *c, const float *a) {
#pragma loopgrid // expect: parallel variant=tile
  for (size_t p = 0; p < count; p++)
    for (size_t i = 1; i < n; i++) {
      const float scale = a[p + i];
      for (size_t j = 1; j <= i; j++) {
        float smallest = 1000;
        for (size_t k = 0; k < depth; k++)
          smallest =
              fminf(smallest, a[(p * n + i) * depth + k] - a[(p * n + j) * depth + k] * scale);
        c[(p * n + j) * n + i] = smallest;
      }
    }
}

int main(void) {
  const int size = 270 * 270;
  DEFINE_ARRAY(float, a, size, 1);
  DEFINE_ARRAY(float, b, size, 2);
  DEFINE_ARRAY(float, c, size, 3);
  DEFINE_ARRAY(double, x, size, 4);
  DEFINE_ARRAY(double, y, size, 5);
  multiplyBatched(3, 131, 19, c, a);
  PRINT_HASH("batched", c, size);
  const int sizes[][3] = {{64, 1, 16}, {64, 0, 5},   {65, 0, 17},   {130, 3, 9}, {257, 1, 9},
                          {256, 0, 8}, {70, 0, 300}, {200, -70, 3}, {9, 1, 40},  {0, 1, 3}};
  for (int s = 0; s < ARRAY_SIZE(sizes); s++) {
    multiplyLower(sizes[s][0], sizes[s][1], sizes[s][2], c, a, b);
    PRINT_HASH("lower", c, size);
    multiplyUpper(sizes[s][0], sizes[s][1], sizes[s][2], y, x);
    PRINT_HASH("upper", y, size);
  }
}
