// The inspector reads an index array before the launch, but the nest may write it through an alias.
// RUN: %execute %s -O1
#include "check.h"

enum { n = 3000 };

static void fillAndGather(int *numbers, const int *indices, const int *from, int *to) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++) {
    numbers[i] = i;
    to[i] = from[indices[i]];
  }
}

static void fillAndGatherAsserted(int *numbers, const int *indices, const int *from, int *to) {
#pragma acc parallel loop // expect: parallel-or-cpu
  for (int i = 0; i < n; i++) {
    numbers[i] = i;
    to[i] = from[indices[i]];
  }
}

static void scatterAndGather(int *numbers, const int *targets, const int *indices, const int *from,
                             int *to) {
#pragma acc parallel loop // expect: parallel-or-cpu
  for (int i = 0; i < n; i++) {
    numbers[targets[i]] = i;
    to[i] = from[indices[i]];
  }
}

static void storeTwice(int *to, const int *indices, const int *from) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++) {
    to[i] = i;
    to[i] = from[indices[i]];
  }
}

static void lookUpTable(int *to, const int *indices, const int *table) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    to[i] = table[indices[i]];
}

// Both clauses name the same bytes, and `before` points outside them.
static void addShiftedAlias(int *rows, const int *before, const int *ends) {
#pragma acc parallel loop copy(rows[0 : n - 1]) copy(before[1 : n - 1])
  for (int i = 0; i < n / 10; i++)
    for (int j = 10 * i + 1; j < 10 * i + ends[i]; j++)
      rows[j] += before[j];
}

// The rows alias the clause's section, which is unknown until the nest runs.
static void writeRows(int *const *rows, const int *flags, const int *from) {
#pragma loopgrid copy(flags[0 : n]) // expect: any
  for (int i = 0; i < n / 10; i++)
    rows[i][0] = flags[i] < 3 ? 1 : from[i];
}

// If `offset` creates a loop-carried dependence, the guards differ from those that the inspector
// evaluated.
static void propagateMarks(int *marks, const int *from, int offset) {
#pragma loopgrid copyin(from[0 : n]) // expect: parallel-or-cpu
  for (int i = 0; i < n / 2; i++)
    if (marks[i] > 8)
      marks[i + offset] = 9 + from[i];
}

int main(void) {
  DEFINE_ARRAY(int, from, n, 1);
  DEFINE_ARRAY(int, to, n, 2);
  DEFINE_ARRAY(int, a, n, 3);
  fillAndGather(a, a, from, to);
  PRINT_HASH("bare", to, n);
  DEFINE_ARRAY(int, b, n, 4);
  fillAndGatherAsserted(b, b, from, to);
  PRINT_HASH("declared", to, n);
  DEFINE_ARRAY(int, c, n, 5);
  scatterAndGather(c, a, c, from, to);
  PRINT_HASH("scattered", to, n);
  DEFINE_ARRAY(int, d, n, 6);
  storeTwice(d, d, from);
  PRINT_HASH("twice", d, n);
  DEFINE_ARRAY(int, e, n, 7);
  lookUpTable(e, e, from);
  PRINT_HASH("in place", e, n);
  addShiftedAlias(a + 1, a, from);
  PRINT_HASH("spread", a, n);
  int *rows[n / 10];
  for (int i = 0; i < n / 10; i++)
    rows[i] = to + 10 * i;
  writeRows(rows, to, from);
  PRINT_HASH("rows", to, n);
  DEFINE_ARRAY(int, marks, n, 8);
  propagateMarks(marks, from, n / 2);
  for (int i = 0; i < n; i++)
    marks[i] = i == 0 ? 9 : 0;
  propagateMarks(marks, from, 3);
  PRINT_HASH("passed on", marks, n);
}
