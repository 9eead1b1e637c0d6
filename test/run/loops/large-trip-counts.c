// More than 2^32 iterations, in one loop and in the product of two.
// RUN: %execute %s -O2 --hardware-only
#include "check.h"

void testSingleLoop(uint64_t n) {
  uint64_t count = 0, sum = 0;
#pragma acc parallel loop reduction(+ : count, sum)
  for (uint64_t i = 0; i < n; i++) {
    count++;
    sum += i;
  }
  printf("one %llu %llu\n", (unsigned long long)count, (unsigned long long)sum);
}

void testCollapsedLoops(int n) {
  uint64_t sum = 0;
#pragma acc parallel loop collapse(2) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sum += i + 1;
  printf("two %llu\n", (unsigned long long)sum);
}

int main(void) {
  testSingleLoop((1ULL << 32) + 12345);
  testCollapsedLoops(66001);
}
