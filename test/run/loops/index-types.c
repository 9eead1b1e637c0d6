// Induction variables of every width and signedness, at the ends of their ranges.
// RUN: %execute %s -O1
#include "check.h"
#include <limits.h>

uint64_t sum;

void printAndResetSum(const char *label) {
  printf("%s %llu\n", label, (unsigned long long)sum);
  sum = 0;
}

void testNarrowTypes(signed char low, unsigned char high, short step) {
#pragma acc parallel loop reduction(+ : sum)
  for (signed char i = low; i < 127; i++)
    sum += i * i * i + 1;
  printAndResetSum("signed char");
#pragma acc parallel loop reduction(+ : sum)
  for (unsigned char i = high; i > 0; i--)
    sum += i * i;
  printAndResetSum("unsigned char");
#pragma acc parallel loop reduction(+ : sum)
  for (short i = -32000; i < 32000; i += step)
    sum += i + 5;
  printAndResetSum("short");
}

// The distance between these bounds does not fit the index's type.
void testWideRanges(int low, int high, unsigned top) {
#pragma acc parallel loop reduction(+ : sum)
  for (int i = low; i < high; i += 1 << 22)
    sum += i + 3L;
  printAndResetSum("int");
#pragma acc parallel loop reduction(+ : sum)
  for (unsigned i = top; i >= 1U << 23; i -= 1U << 22)
    sum += i;
  printAndResetSum("unsigned");
}

void test64BitTypes(int64_t low, uint64_t top) {
#pragma acc parallel loop reduction(+ : sum)
  for (int64_t i = low; i <= low + 2000; i += 2)
    sum += i;
  printAndResetSum("int64");
#pragma acc parallel loop reduction(+ : sum)
  for (uint64_t i = top - 999; i < top; i++)
    sum += i;
  printAndResetSum("uint64");
}

// The induction variable wraps before it reaches the bound, so the trip count is unknown.
void testWrappingIndex(long first, long end) {
#pragma acc parallel loop reduction(+ : sum) // expect: parallel-or-cpu
  for (short i = first; i != end; i++)
    sum += i & 7;
  printAndResetSum("wrapping");
}

// The loop wraps from 32767 to -32768, and reads what the first loop left on the device there.
void testWrappingSubscript(int *middle, int **rows, int first, int end) {
#pragma acc kernels // expect: parallel-or-cpu
  {
    for (int i = -32768; i < 32768; i++)
      middle[i] += 1;
    for (short i = first; i != end; i++)
      rows[i][0] += middle[i];
  }
}

void testPointerIndices(int n, int *a) {
#pragma acc parallel loop copy(a[0 : n])
  for (int *p = a; p < a + n; p += 2)
    *p += (int)(p - a);
#pragma acc parallel loop copy(a[0 : n])
  for (int *p = a + n; p != a; --p)
    p[-1] *= 3;
}

int main(void) {
  testNarrowTypes(-128, 255, 100);
  testWideRanges(INT_MIN, INT_MAX - (1 << 22), UINT_MAX);
  test64BitTypes(INT64_MIN, UINT64_MAX);
  testWrappingIndex(-9000, 9000);
  testWrappingIndex(70, 2);
  DEFINE_ARRAY(int, values, 65536, 2);
  DEFINE_ARRAY(int, totals, 65536, 3);
  static int *rows[65536];
  for (int i = 0; i < 65536; i++)
    rows[i] = &totals[i];
  testWrappingSubscript(values + 32768, rows + 32768, 70, 2);
  PRINT_HASH("wrapping subscript", totals, 65536);
  DEFINE_ARRAY(int, a, 1000, 1);
  testPointerIndices(1000, a);
  PRINT_HASH("pointers", a, 1000);
}
