// Common compiler flags change no result, and do not prevent offloading.
// RUN: %execute %s -O2 -g -std=c99 -pedantic -D_FORTIFY_SOURCE=3 -fstack-protector-all
// RUN: %execute %s -Os -std=c11 -fPIC -ffunction-sections -Wl,--gc-sections
// RUN: %execute %s -O2 -std=c17 -flto -fuse-ld=lld
// RUN: %execute %s -O2 -std=c23 -flto=thin -fuse-ld=lld -g
// RUN: %execute %s -O3 -ffast-math -march=native -fopenmp
// RUN: %execute %s -O1 --coverage
// RUN: %execute %s -O2 -fprofile-instr-generate -fcoverage-mapping
// RUN: %execute %s -O1 -fsanitize=address,undefined -fno-sanitize-recover=all --devices=cpu,sim32
// RUN: %execute %s -O0 -fsanitize=undefined --devices=cpu,sim32
// RUN: export TSAN_OPTIONS=ignore_noninstrumented_modules=1
// RUN: %execute %s -O1 -fsanitize=thread --devices=cpu,sim32
#include "check.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define FOR_EACH(count) _Pragma("loopgrid") for (int i = 0; i < (count); i++)

enum { n = 70, binCount = 16 };
typedef struct {
  float x, y;
} Pair;

static float getNorm(Pair pair) { return sqrtf(pair.x * pair.x) + fabsf(pair.y); }

static void squareMatrix(int size, double *c, const double *a) {
#pragma loopgrid
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) {
      c[i * size + j] = 0;
      for (int k = 0; k < size; k++)
        c[i * size + j] += a[i * size + k] * a[k * size + j];
    }
}

static float sumNorms(int count, const float *values) {
  float sum = 0;
#pragma acc parallel loop reduction(+ : sum) copyin(values[0 : 2 * count])
  for (int i = 0; i < count; i++) {
    Pair pair;
    memcpy(&pair, values + 2L * i, sizeof pair);
    assert(pair.x > 0);
    sum += floorf(getNorm(pair) + 0.5F);
  }
  return sum;
}

static void buildHistogram(int count, int *counts, const float *keys) {
  FOR_EACH(count) // expect: parallel
  counts[(int)keys[i]]++;
}

int main(void) {
  DEFINE_ARRAY(double, a, n *n, 1);
  DEFINE_ARRAY(double, c, n *n, 2);
  DEFINE_ARRAY(float, values, n *n, 3);
  int counts[binCount] = {0};
  squareMatrix(n, c, a);
  PRINT_HASH("product", c, n * n);
  printf("total %g\n", sumNorms(n * n / 2, values));
  buildHistogram(n * n, counts, values);
  PRINT_HASH("histogram", counts, binCount);
  free(a);
  free(c);
  free(values);
}
