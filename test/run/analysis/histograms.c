// Updates through an index array become atomic, if nothing reads them before the loop ends.
// RUN: %execute %s -O2
// RUN: %execute %s -O0
#include "check.h"
#include <math.h>

typedef struct {
  int count;
  unsigned seen;
  double sum;
} Cluster;

static void countKeys(int n, int *h, const int *key) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    h[key[i]]++;
    if (i % 3 == 0)
      h[key[i] + 1] -= 2;
  }
}

static void sumClusters(int n, int dimensions, double *sum, const int *label, const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int d = 0; d < dimensions; d++)
      sum[label[i] * dimensions + d] += 2 * x[i * dimensions + d];
}

static void updateFields(int n, Cluster *clusters, const int *label, const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    Cluster *cluster = &clusters[label[i]];
    cluster->count++;
    cluster->seen |= 1U << i % 31;
    cluster->sum += x[i];
  }
}

static void updateMinMax(int n, int *top, double *low, double *high, const int *key,
                         const double *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    int k = key[i], value = i * 7 % 1001;
    top[k] = top[k] > value ? top[k] : value;
    if (x[i] - value < low[k])
      low[k] = x[i] - value;
    high[k] = fmax(high[k], x[i] + value);
  }
}

static void computeRanks(int n, int *h, int *rank, const int *key) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    rank[i] = h[key[i]]++;
}

static void mixOperators(int n, int *h, const int *key) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++) {
    h[key[i]] += 3;
    h[key[i] / 2] ^= i;
  }
}

static void reduceWithClause(int n, int *h, const int *key) {
#pragma acc parallel loop reduction(+ : h[0 : 12]) copyin(key[0 : n])
  for (int i = 0; i < n; i++)
    h[key[i]] += i;
}

int main(void) {
  enum { n = 2000, binCount = 12 };
  DEFINE_ARRAY(int, key, n, 1);
  DEFINE_ARRAY(int, rank, n, 2);
  DEFINE_ARRAY(int, h, binCount, 3);
  DEFINE_ARRAY(double, x, 3 * n, 4);
  DEFINE_ARRAY(double, sum, 3 * binCount, 5);
  countKeys(n, h, key);
  PRINT_HASH("count", h, binCount);
  sumClusters(n, 3, sum, key, x);
  PRINT_HASH("centers", sum, 3 * binCount);
  Cluster clusters[binCount] = {{0}};
  updateFields(n, clusters, key, x);
  PRINT_HASH("fields", clusters, binCount);
  DEFINE_ARRAY(double, high, binCount, 6);
  updateMinMax(n, h, sum, high, key, x);
  PRINT_HASH("top", h, binCount);
  PRINT_HASH("low", sum, binCount);
  PRINT_HASH("high", high, binCount);
  computeRanks(n, h, rank, key);
  PRINT_HASH("ranks", rank, n);
  mixOperators(n, h, key);
  PRINT_HASH("mixed", h, binCount);
  reduceWithClause(n, h, key);
  PRINT_HASH("declared", h, binCount);
}
