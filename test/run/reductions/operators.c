// Reductions that are recognized without a clause, for each operator.
// RUN: %execute %s -O0
// RUN: %execute %s -O3
#include "check.h"
#include <stdbool.h>

void testArithmetic(int n, const int *a) {
  double sum = 1, difference = 2, product = 3;
  long twice = 4;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    sum = a[i] + sum;
    difference -= a[i];
    product *= i % 200 ? 1 : 2;
    twice += a[i];
    twice += i;
  }
  printf("arithmetic %.0f %.0f %.0f %ld\n", sum, difference, product, twice);
}

void testBitwise(int n, const int *a) {
  unsigned bitwiseAnd = ~0U, bitwiseOr = 0, parity = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    bitwiseAnd &= ~(1U << a[i]);
    bitwiseOr |= 1U << a[i];
    parity ^= a[i] * i;
  }
  printf("bits %x %x %x\n", bitwiseAnd, bitwiseOr, parity);
}

void testLogical(int n, const int *a) {
  bool positive = true, small = true;
  int nine = 0, flag = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    positive = positive && a[i] > 0;
    small &= a[i] < 9;
    nine = nine || a[i] == 9;
    if (a[i] == 3)
      flag = 1;
  }
  printf("logical %d %d %d %d\n", positive, small, nine, flag);
}

void testConditional(int n, const int *a) {
  int count = 0;
  float sum = 0;
  unsigned char wrapped = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    if (a[i] > 6)
      count++;
    else if (a[i] % 2)
      sum += a[i];
    wrapped += a[i];
  }
  printf("conditional %d %.0f %d\n", count, sum, wrapped);
}

void sumThroughPointer(int n, const int *a, long *total) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    *total += a[i];
}

// Neither is a reduction: one's partial sums are read, and the other mixes two operators.
void testNonReductions(int n, int *a) {
  unsigned running = 0, hash = 0;
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++) {
    running += a[i];
    a[i] = running;
  }
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    hash = hash * 31 + a[i];
  printf("non-reductions %u %u\n", running, hash);
}

int main(void) {
  const int n = 2500;
  DEFINE_ARRAY(int, a, n, 1);
  for (int size = 0; size <= n; size += n) {
    testArithmetic(size, a);
    testBitwise(size, a);
    testLogical(size, a);
    testConditional(size, a);
  }
  long total = 8;
  sumThroughPointer(n, a, &total);
  printf("through a pointer %ld\n", total);
  testNonReductions(n, a);
}
