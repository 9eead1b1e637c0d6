// The inspector computes data-dependent footprints at launch, unless they depend on the nest's own
// results.
// RUN: %execute %s -O0
// RUN: %execute %s -O2 -g
#include "check.h"
#include <assert.h>

enum { n = 500, size = 4000 };

struct Particle {
  int cell, charge;
};

int table[256];

// Rows 0 to 499 hold entries 100 to 1099, whose columns go from 10 to 1009.
void multiplySparse(int *y, const int *row, const int *column, const int *x) {
#pragma loopgrid // expect: parallel in=10004 out=2000
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = row[i]; k < row[i + 1]; k++)
      sum += x[column[k]];
    y[i] = sum;
  }
}

void gatherRows(int w, int *to, const int *from, const int *index) {
#pragma loopgrid // expect: parallel in=3200 out=1200
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < w; j++)
      to[i * w + j] = from[index[i] * w + j] + from[index[i] * w + w - 1 - j] + index[i + 400];
}

void lookUpBytes(int *to, const unsigned char *from) {
#pragma loopgrid // expect: parallel in=1524 out=2000
  for (int i = 0; i < n; i++)
    to[i] = table[from[i]];
}

void selectArray(int *to, const int *first, const int *second, const int *key) {
#pragma loopgrid // expect: parallel in=4000 out=2000
  for (int i = 0; i < n; i++)
    to[i] = (key[i] < 210 ? first : second)[i];
}

void indexByField(struct Particle *particles, const int *field) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    particles[i].charge *= 2;
    particles[i].charge += field[particles[i].cell];
  }
}

void guardByOldValue(int *a, const int *extra) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (a[i] > 4)
      a[i] += extra[i];
}

void indexThroughLocalArray(int *to, const int *from, const int *index) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    int indices[3];
    for (int k = 0; k < 3; k++)
      indices[k] = index[i + k] * 2;
    assert(indices[0] < size);
    to[i] = from[indices[i % 3]];
  }
}

void searchSorted(int *to, const int *sorted) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    int low = 0, high = 1000;
    while (low < high) {
      int middle = (low + high) / 2;
      if (sorted[middle] < 3 * i)
        low = middle + 1;
      else
        high = middle;
    }
    to[i] = low;
  }
}

void indexByOwnResult(int m, int *to, int *index, const int *from) {
#pragma acc parallel loop // expect: on-cpu
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++)
      index[i * m + k] = i + k;
    to[i] = from[index[i * m + i % m]];
  }
}

// No copy is safe, but the bounds that ignore the guard prove that the arrays do not alias.
void guardByOwnResult(int m, int *a, const int *extra) {
#pragma loopgrid // expect: on-cpu
  for (int i = 0; i < n; i++)
    for (int k = 1; k < m; k++)
      if (a[i * m + k - 1] % 3 == 0)
        a[i * m + k] += extra[k];
}

// Long enough for a multithreaded inspection. The minimum and maximum are in different chunks.
void testParallelInspection(int m, int *to, const int *from, const int *index) {
#pragma loopgrid // expect: parallel in=800008 out=400004
  for (int i = 0; i < m; i++)
    to[i] = from[index[i]];
}

int counts[n];

// The stored pointers must be host addresses.
void storePointers(int **to) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++)
    to[i] = &counts[n - 1 - i];
}

int main(void) {
  DEFINE_ARRAY(int, a, size, 1);
  DEFINE_ARRAY(int, b, size, 2);
  DEFINE_ARRAY(int, c, size, 3);
  DEFINE_ARRAY(int, row, n + 1, 4);
  DEFINE_ARRAY(int, ascending, size, 5);
  DEFINE_ARRAY(unsigned char, bytes, n, 6);
  FILL_ARRAY(table, 256, 7);
  for (int i = 0; i <= n; i++)
    row[i] = 100 + 2 * i;
  for (int i = 0; i < size; i++)
    ascending[i] = i - 90;
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, a, size))
  RUN_AND_PRINT(multiplySparse(a, row, ascending, b));
  RUN_AND_PRINT(gatherRows(3, a, b, ascending + 100));
  RUN_AND_PRINT(lookUpBytes(a, bytes));
  RUN_AND_PRINT(selectArray(a, b, c, ascending + 100));
  RUN_AND_PRINT(indexByField((struct Particle *)a, b));
  RUN_AND_PRINT(guardByOldValue(a, b));
  RUN_AND_PRINT(indexThroughLocalArray(a, b, ascending + 90));
  RUN_AND_PRINT(searchSorted(a, ascending));
  DEFINE_ARRAY(int, scratch, n * 1000, 8);
  RUN_AND_PRINT(indexByOwnResult(1000, a, scratch, b));
  guardByOwnResult(1000, scratch, b);
  PRINT_HASH("guard is result", scratch, n * 1000);
  DEFINE_ARRAY(int, descending, 100001, 9);
  for (int i = 0; i <= 100000; i++)
    descending[i] = 300000 - i;
  testParallelInspection(100001, scratch, scratch + 1000, descending);
  PRINT_HASH("in parts", scratch, n * 1000);
  int *pointers[n];
  storePointers(pointers);
  printf("%td %td\n", pointers[0] - counts, pointers[n - 1] - counts);
}
