// Subscripts that are loaded from an index array.
// RUN: %execute %s -O1
#include "check.h"

void gatherElements(int n, double *to, const double *from, const int *index) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    to[i] = from[index[i]];
}

void gatherTwice(int n, double *to, const double *from, const int *index) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    to[i] += from[index[index[i]]];
}

void gatherValidIndices(int n, double *to, const double *from, const int *index) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (index[i] >= 0)
      to[i] += from[index[i]];
}

// Indices repeat, so each element must keep the value of its last store.
void scatterIndices(int n, double *to, const int *index) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++)
    to[index[i]] = i;
}

// Each iteration replaces the invalid index that the next one reads, so no inspector may run.
void testOverwrittenIndices(int n, int *to, const int *index, const int *table, int *out) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++) {
    out[i] = table[table[index[i]]];
    to[table[i]] = i;
  }
}

int main(void) {
  const int n = 1500;
  DEFINE_ARRAY(double, a, n, 1);
  DEFINE_ARRAY(double, b, n, 2);
  DEFINE_ARRAY(int, index, n, 3);
  for (int i = 0; i < n; i++)
    index[i] = pseudoRandomValue(i, 4, n);
  gatherElements(n, a, b, index);
  PRINT_HASH("gather", a, n);
  gatherTwice(n, a, b, index);
  PRINT_HASH("two steps", a, n);
  scatterIndices(n, a, index);
  PRINT_HASH("scatter", a, n);
  for (int i = 0; i < n; i++)
    index[i] -= 700;
  gatherElements(n, a, b + 700, index);
  PRINT_HASH("negative indices", a, n);
  for (int i = 0; i < n; i += 5)
    index[i] = -2000000000;
  gatherValidIndices(n, a, b, index);
  PRINT_HASH("skips missing", a, n);
  DEFINE_ARRAY(int, table, n, 5);
  DEFINE_ARRAY(int, out, n, 6);
  for (int i = 0; i < n; i++) {
    table[i] = i;
    index[i] = i == 0 ? 0 : 2000000000;
  }
  testOverwrittenIndices(n - 1, index + 1, index, table, out);
  PRINT_HASH("overwritten indices", out, n);
}
