// A few long rows or columns that are read several times, so that each needs a multiphase launch.
// RUN: %execute %s -O2
#include "check.h"

void standardizeColumns(int rows, int columns, int *b, int *means, const int *a) {
#pragma loopgrid // expect: parallel variant=column-teams
  for (int j = 0; j < columns; j++) {
    int sum = j, spread = 1;
    for (int i = 0; i < rows; i++)
      sum += a[i * columns + j];
    const int mean = sum / (rows + 1);
    means[j] = mean;
    for (int i = 0; i < rows; i++)
      spread += abs(a[i * columns + j] - mean);
    for (int i = 0; i < rows; i++)
      b[i * columns + j] += a[i * columns + j] * spread - mean;
  }
}

void updateChannels(int images, int count, int pixels, int *a, const int *weight) {
#pragma loopgrid // expect: parallel variant=row-teams
  for (int c = 0; c < count; c++) {
    unsigned sum = weight[c];
    for (int image = 0; image < images; image++)
      for (int p = 0; p < pixels; p++)
        sum += a[(image * count + c) * pixels + p];
    for (int image = 0; image < images; image++)
      for (int p = 0; p < pixels; p++)
        a[(image * count + c) * pixels + p] ^= sum % 251;
  }
}

void countAfterFirstMax(int rows, int columns, int *counts, const int *a) {
#pragma loopgrid // expect: parallel variant=row-teams
  for (int i = 0; i < rows; i++) {
    int best = -1, bestIndex = -1, count = 0;
    for (int j = 0; j < columns; j++)
      if (a[i * columns + j] > best)
        best = a[i * columns + j], bestIndex = j;
    for (int j = 0; j < columns; j++)
      count += a[i * columns + j] * 2 > best && j > bestIndex;
    counts[i] = count;
  }
}

int main(void) {
  const int size = 150000;
  DEFINE_ARRAY(int, a, size, 1);
  DEFINE_ARRAY(int, b, size, 2);
  DEFINE_ARRAY(int, small, 1000, 3);
  const int sizes[][2] = {{30000, 5}, {2100, 70}, {3, 9}, {0, 4}};
  for (int s = 0; s < ARRAY_SIZE(sizes); s++) {
    const int longExtent = sizes[s][0], shortExtent = sizes[s][1];
    standardizeColumns(longExtent, shortExtent, b, small, a);
    PRINT_HASH("standardised", b, size);
    PRINT_HASH("means", small, 1000);
    countAfterFirstMax(2, 2 * longExtent, small, a);
    PRINT_HASH("counts", small, 1000);
    updateChannels(shortExtent, 1, longExtent, a, small);
    updateChannels(longExtent / 100, 2, 2 * shortExtent, a, small);
    PRINT_HASH("channels", a, size);
  }
}
