// `reduction` on a whole array, and on a section whose length is known only at run time.
// RUN: %execute %s -O1
#include "check.h"

void reduceWholeArray(int n, const int *key) {
  int counts[10] = {5};
#pragma acc parallel loop reduction(+ : counts) copyin(key[0 : n])
  for (int i = 0; i < n; i++)
    counts[key[i]]++;
  PRINT_HASH("fixed", counts, 10);
}

void reduceSection(int n, int length, double *sums, const int *key) {
#pragma acc parallel loop reduction(+ : sums[0 : length]) copyin(key[0 : n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < length; j++)
      sums[j] += key[i] * j;
  PRINT_HASH("section", sums, 100);
}

int main(void) {
  DEFINE_ARRAY(int, key, 1200, 1);
  DEFINE_ARRAY(double, sums, 100, 2);
  reduceWholeArray(1200, key);
  reduceSection(1200, 3, sums, key);
  reduceSection(400, 77, sums, key);
}
