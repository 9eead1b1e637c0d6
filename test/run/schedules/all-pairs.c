// Every iteration reads the whole of one array, or a sliding window of it.
// RUN: %execute %s -O2
#include "check.h"

void computeForces(int n, float *f, const float *p) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    float x = 0, y = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      x += (p[j] - p[i]) * p[2 * n + j] + 1;
      y += (p[n + j] - p[n + i]) * p[2 * n + j];
    }
    f[i] = x;
    f[n + i] = y;
  }
}

void applyFilter(int n, int taps, float *to, const float *from, const float *weights) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += from[i + k] * weights[k];
    to[i] = sum;
  }
}

void convolveImage(int h, int w, int side, float *to, const float *from, const float *weights) {
#pragma loopgrid
  for (int y = 0; y <= h - side; y++)
    for (int x = 0; x <= w - side; x++) {
      float sum = 0;
      for (int v = 0; v < side; v++)
        for (int u = 0; u < side; u++)
          sum += from[(y + v) * w + x + u] * weights[v * side + u];
      to[y * w + x] = sum;
    }
}

// A thread's out-of-bounds iterations have not loaded the row's pointer.
void sumWeightedRows(int rows, int n, int m, float *to, float *const *weights) {
#pragma loopgrid
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int j = 0; j < m; j++)
        sum += weights[r][j] * (float)(i % 5);
      to[r * n + i] = sum;
    }
}

// A loop with an unknown trip count precedes the one that the team shares.
void sumAfterSerialLoop(int n, int m, float *to, const float *weights) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    int halvings = 0;
    for (int remaining = i; remaining > 0; remaining /= 2)
      halvings++;
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += weights[j] * (float)halvings;
    to[i] = sum;
  }
}

int main(void) {
  const int size = 4000;
  DEFINE_ARRAY(float, a, size, 1);
  DEFINE_ARRAY(float, b, size, 2);
  DEFINE_ARRAY(float, weights, 100, 3);
  const int bodies[] = {1, 63, 256, 301};
  for (int s = 0; s < ARRAY_SIZE(bodies); s++) {
    computeForces(bodies[s], b, a);
    PRINT_HASH("forces", b, size);
  }
  applyFilter(3000, 3, b, a, weights);
  applyFilter(700, 100, b, a, weights);
  PRINT_HASH("filter", b, size);
  convolveImage(45, 77, 5, b, a, weights);
  PRINT_HASH("convolve", b, size);
  float *rows[] = {a, a + 1000};
  sumWeightedRows(2, 7, 1000, b, rows);
  PRINT_HASH("weighed", b, size);
  sumAfterSerialLoop(301, 1000, b, a);
  PRINT_HASH("after a search", b, size);
}
