// Every loop direction, exit comparison and form of increment.
// RUN: %execute %s -O0
// RUN: %execute %s -O2
#include "check.h"

enum { size = 1000 };
int hits[size];

void testAscending(int low, int high, int step) {
#pragma acc parallel loop copy(hits)
  for (int i = low; i < high; i += step)
    hits[i + 100] += 1;
#pragma acc parallel loop copy(hits)
  for (int i = low; i <= high; i = i + step)
    hits[i + 100] += 10;
#pragma acc parallel loop copy(hits)
  for (int i = low; high > i; ++i)
    hits[i + 100] += 100;
}

void testDescending(int low, int high, int step) {
#pragma acc parallel loop copy(hits)
  for (int i = high; i > low; i -= step)
    hits[i + 100] += 1;
#pragma acc parallel loop copy(hits)
  for (int i = high; i >= low; i += -3)
    hits[i + 100] += 10;
}

void testNotEqualBound(int low, int high) {
#pragma acc parallel loop copy(hits)
  for (int i = low; i != high; i++)
    hits[i + 100] += 1;
#pragma acc parallel loop copy(hits)
  for (int i = high; i != low; i--)
    hits[i + 100] += 10;
}

void testOuterDeclaration(int rows, int columns) {
  int i, j;
#pragma acc parallel loop copy(hits)
  for (i = 0; i < rows; i++)
#pragma acc loop
    for (j = 0; j < columns; j++)
      hits[i * columns + j] += i - j;
}

int main(void) {
  const int bounds[][3] = {{-100, 899, 1}, {-7, 800, 3}, {2, 702, 7}, {5, 6, 900},
                           {5, 5, 2},      {9, 3, 2},    {9, 8, 5}};
  for (int b = 0; b < ARRAY_SIZE(bounds); b++) {
    testAscending(bounds[b][0], bounds[b][1], bounds[b][2]);
    PRINT_HASH("up", hits, size);
    testDescending(bounds[b][0], bounds[b][1], bounds[b][2]);
    PRINT_HASH("down", hits, size);
  }
  testNotEqualBound(-50, 777);
  testNotEqualBound(4, 4);
  PRINT_HASH("unequal", hits, size);
  testOuterDeclaration(27, 37);
  PRINT_HASH("declared before", hits, size);
}
