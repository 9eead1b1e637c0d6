// Control flow, constant tables, struct copies and bit-fields in a body.
// RUN: %execute %s -O0
// RUN: %execute %s -O3
#include "check.h"
#include <string.h>

static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29};
static const char *const names[] = {"zero", "one", "three"};

struct Record {
  char tag;
  double weight;
  unsigned low : 3, high : 9;
  short parts[5];
};

void testControlFlow(int n, int *a) {
#pragma acc parallel loop copy(a[0 : n])
  for (int i = 0; i < n; i++) {
    int steps = 0;
    for (int x = i + 1; x != 1; x = x % 2 ? 3 * x + 1 : x / 2)
      if (++steps == 50)
        break;
    switch (a[i]) {
    case 1:
      continue;
    case 2:
    case 3:
      steps *= 2;
      break;
    default:
      do
        steps -= 7;
      while (steps > 10);
    }
    a[i] = steps;
  }
}

void testConstantTables(int n, int *a) {
#pragma acc parallel loop copy(a[0 : n])
  for (int i = 0; i < n; i++) {
    const int local[] = {4, 8, 15, 16, 23, 42};
    a[i] += primes[i % 10] * local[i % 6] + "abcdefg"[i % 7] + names[i % 3][2];
  }
}

void testStructCopies(int n, struct Record *to, const struct Record *from) {
#pragma acc parallel loop copyout(to[0 : n]) copyin(from[0 : n])
  for (int i = 0; i < n; i++) {
    struct Record record = from[n - 1 - i];
    record.low += 3;
    record.weight *= record.high;
    memset(record.parts, 0, 2 * sizeof(short));
    to[i] = record;
  }
}

int main(void) {
  enum { n = 600 };
  DEFINE_ARRAY(int, a, n, 1);
  testControlFlow(n, a);
  PRINT_HASH("control", a, n);
  testConstantTables(n, a);
  PRINT_HASH("tables", a, n);
  static struct Record from[n], to[n];
  for (int i = 0; i < n; i++)
    from[i] = (struct Record){(char)(i % 100), i, i % 8, i % 500, {1, 2, (short)i, 4, 5}};
  testStructCopies(n, to, from);
  for (int i = 0; i < n; i++)
    a[i] = to[i].tag + (int)to[i].weight + to[i].low * 1000 + to[i].parts[1] + to[i].parts[2];
  PRINT_HASH("records", a, n);
}
