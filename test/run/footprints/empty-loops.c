// A transform may assume a nonzero trip count. If it is zero, the original body runs, and the
// transformed body's footprints do not apply.
// RUN: %execute %s -O1
#include "check.h"

#include <sys/mman.h>

enum { n = 300 };

void testScalarPromotion(int *sums, int terms) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < n; i++)
    for (int k = 0; k < terms; k++)
      sums[i] += k;
}

void testInterchange(int *last, const int *from, int width) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < n; i++) {
    const int value = from[i];
    for (int j = 0; j < width; j++)
      last[j] = value;
  }
}

void testInterchangeWithClause(int *last, const int *from, int width) {
#pragma loopgrid copy(last[0 : n]) // expect: parallel-or-cpu
  for (int i = 0; i < n; i++) {
    const int value = from[i];
    for (int j = 0; j < width; j++)
      last[j] = value;
  }
}

void testHoistedRow(int *to, int *const *rows, int width) {
#pragma acc parallel loop // expect: parallel-or-cpu
  for (int i = 0; i < n; i++)
    for (int j = 0; j < width; j++)
      to[i] += rows[i][j];
}

// If `filled < used`, it reads the caller's values in `scratch`.
void testPrivatization(int *to, int *scratch, int filled, int used) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < filled; j++)
      scratch[j] = i + j;
    for (int j = 0; j < used; j++)
      to[i] += scratch[used - 1 - j];
  }
}

void testStartPastBound(int *to, size_t first, size_t count) {
#pragma acc parallel loop // expect: parallel-or-cpu
  for (size_t i = first; i < first + count; i++)
    to[i] = 1;
}

// Both inner loops appear to have the trip count `count`.
void testUnequalTripCounts(int *to, int *sums, long first, long count) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < 3; i++) {
    for (long j = first; j < first + count; j++)
      to[i * count + j - first] += 1;
    for (size_t j = first; j < (size_t)(first + count); j++)
      sums[i * count + j - first] += to[i * count + j - first];
  }
}

void testZeroTripLoop(int *to, int *other) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < n; i++) {
    to[i] += 1;
    for (size_t j = -2; j < 8; j++)
      other[i] = to[j];
  }
}

int main(void) {
  int *unreadable = mmap(NULL, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, b, n, 2);
  int *rows[n];
  for (int i = 0; i < n; i++)
    rows[i] = b;
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, a, n), PRINT_HASH("b", b, n))
  RUN_AND_PRINT(testScalarPromotion(a, 5));
  RUN_AND_PRINT(testScalarPromotion(unreadable, 0));
  RUN_AND_PRINT(testInterchange(a, b, 100));
  RUN_AND_PRINT(testInterchange(unreadable, b, 0));
  RUN_AND_PRINT(testInterchangeWithClause(a, b, 100));
  RUN_AND_PRINT(testInterchangeWithClause(a, b, 0));
  RUN_AND_PRINT(testHoistedRow(a, rows, 5));
  RUN_AND_PRINT(testHoistedRow(a, (int **)unreadable, 0));
  RUN_AND_PRINT(testPrivatization(a, b, 9, 9));
  RUN_AND_PRINT(testPrivatization(a, b, 0, 9));
  RUN_AND_PRINT(testStartPastBound(a, 1, 100));
  RUN_AND_PRINT(testStartPastBound(unreadable + 1, -1, 100));
  RUN_AND_PRINT(testUnequalTripCounts(a, b, 2, 100));
  RUN_AND_PRINT(testUnequalTripCounts(a, b, -2, 100));
  RUN_AND_PRINT(testZeroTripLoop(a, unreadable));
}
