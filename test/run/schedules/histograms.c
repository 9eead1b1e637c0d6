// Histograms whose bins fit in shared memory, and ones whose bins do not.
// RUN: %execute %s -O0
// RUN: %execute %s -O3
#include "check.h"

void countKeys(int n, unsigned *bins, const int *key) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    bins[key[i]]++;
}

void sumWeights(int n, double *bins, const int *key, const float *weight) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (weight[i] > 2)
      bins[key[i]] += weight[i];
}

void findBinMaxima(int n, int *bins, const int *key) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (i % 1000 > bins[key[i]])
      bins[key[i]] = i % 1000;
}

void countPixels(int h, int w, const uint8_t *pixels) {
  int bins[256] = {0};
#pragma loopgrid
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      bins[pixels[y * w + x]] += 1;
  PRINT_HASH("image", bins, 256);
}

// Each iteration reads the partial count, so this is not an array reduction.
void computeRanks(int n, int *rank, unsigned *bins, const int *key) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    rank[i] = bins[key[i]]++;
}

int main(void) {
  const int n = 5003, binCounts[] = {1, 7, 256, 70000}, maxBins = 70000;
  DEFINE_ARRAY(int, key, n, 1);
  DEFINE_ARRAY(float, weight, n, 2);
  DEFINE_ARRAY(unsigned, counts, maxBins, 3);
  DEFINE_ARRAY(double, sums, maxBins, 4);
  DEFINE_ARRAY(int, maxima, maxBins, 5);
  for (int b = 0; b < ARRAY_SIZE(binCounts); b++) {
    for (int i = 0; i < n; i++)
      key[i] = pseudoRandomValue(i, b, binCounts[b]);
    countKeys(n, counts, key);
    PRINT_HASH("counts", counts, maxBins);
    sumWeights(n, sums, key, weight);
    PRINT_HASH("weighted", sums, maxBins);
    findBinMaxima(n, maxima, key);
    PRINT_HASH("maxima", maxima, maxBins);
  }
  countPixels(50, 97, (const uint8_t *)key);
  computeRanks(n, maxima, counts, key);
  PRINT_HASH("ranks", maxima, n);
}
