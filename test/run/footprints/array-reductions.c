// An array reduction of unknown extent runs speculatively, and is inspected after a miss.
// RUN: %execute %s -O2
#include "check.h"
#include <openacc.h>
#include <sys/mman.h>
#include <unistd.h>

enum { n = 40000 };

// No key is copied to the host, and the second launch uses the range that the first observed.
void testSpeculationHit(unsigned *h, const int *key) {
#pragma loopgrid // expect: parallel launches=2 in=33824 out=33824
  for (int i = 0; i < n; i++)
    h[key[i]]++;
}

// The second launch exceeds the recorded range, and the third fits the default range.
void testGrowingRange(unsigned *h, const int *key, int scale) {
#pragma loopgrid // expect: parallel launches=4 out<=100000
  for (int i = 0; i < n; i++)
    h[key[i] * scale]++;
}

// After the miss the keys are copied to the host, and the next call does not speculate.
void testNegativeIndex(unsigned *h, const int *key) {
#pragma loopgrid // expect: parallel launches=3 out>=320000
  for (int i = 0; i < n; i++)
    h[key[i] - 7]++;
}

long testWeightedSum(double *h, const int *key) {
  long sum = 0;
#pragma loopgrid // expect: parallel launches=2
  for (int i = 0; i < n; i++) {
    h[key[i] + (i == n - 1) * 4000] += i % 5;
    sum += key[i];
  }
  return sum;
}

void testBitwiseAnd(unsigned *h, const int *key) {
#pragma acc parallel loop // expect: parallel launches=1
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    h[key[i]] &= ~(1U << key[i] % 3);
  }
}

// The writes to `seen` could not be rolled back after a miss, so it does not speculate.
void testSecondOutput(unsigned *h, int *seen, const int *key) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < n; i++) {
    h[key[i] * 35]++;
    seen[i]++;
  }
}

// The bins are cleared and read on the device, between speculative launches.
void testTimeLoop(unsigned *h, unsigned *total, const int *key) {
#pragma loopgrid
  for (int step = 0; step < 2; step++) {
    for (int b = 0; b < 256; b++)
      h[b] = step;
    for (int i = 0; i < n; i++)
      h[key[i]]++;
    for (int b = 0; b < 256; b++)
      total[b] += h[b];
  }
}

// `key` aliases the end of `h`, so the keys are updated too.
void testAliasedKeys(int *h, const int *key) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++)
    h[key[i]]++;
}

void testGather(int *to, const int *from, const int *key) {
#pragma loopgrid // expect: parallel in=1024
  for (int i = 0; i < n; i++)
    to[i] = from[key[i + 1]];
}

int main(void) {
  DEFINE_ARRAY(int, host, n + 1, 1);
  for (int i = 0; i <= n; i++)
    host[i] = pseudoRandomValue(i, 1, 256);
  int *key = acc_malloc((n + 1) * sizeof *key);
  acc_memcpy_to_device(key, host, (n + 1) * sizeof *key);

  // Most of the default range is inaccessible, and no other array lies there to shorten it.
  const size_t page = sysconf(_SC_PAGESIZE), guard = 1 << 16;
  char *pages =
      mmap(NULL, page + guard, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, guard, PROT_NONE);
  unsigned *last = (unsigned *)(pages + page) - 256;
  testSpeculationHit(last, key);
  testSpeculationHit(last, key);
  PRINT_HASH("guessed", last, 256);

  DEFINE_ARRAY(unsigned, h, 9000, 2);
  DEFINE_ARRAY(int, a, n + 300, 3);
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, h, 9000), PRINT_HASH("a", a, n + 300))
  RUN_AND_PRINT(
      (testGrowingRange(h, key, 1), testGrowingRange(h, key, 9), testGrowingRange(h, key, 9)));
  RUN_AND_PRINT((testNegativeIndex(h + 7, key), testNegativeIndex(h + 7, key)));
  RUN_AND_PRINT(testBitwiseAnd(h, key));
  RUN_AND_PRINT(testSecondOutput(h, a, key));
  RUN_AND_PRINT(testTimeLoop(h, last, key));
  PRINT_HASH("total", last, 256);
  RUN_AND_PRINT(testGather(a, host, key));
  RUN_AND_PRINT(testAliasedKeys(a, a + 200));
  DEFINE_ARRAY(double, weights, 4256, 4);
  host[n - 1] = 255;
  printf("%ld\n", testWeightedSum(weights, host));
  PRINT_HASH("weights", weights, 4256);
  acc_free(key);
}
