// Pointers that are loaded from a constant or a local array.
// RUN: %execute %s -O0
// RUN: %execute %s -O2
#include "check.h"

enum { n = 500 };

static const struct Unit {
  int scale;
  const char *name;
} units[] = {{1, "metre"}, {1000, "kilometre"}, {1609, "mile"}};

void readConstantTable(int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i] += units[i % 3].scale * units[i % 3].name[i % 4];
}

void readLocalTable(int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    const char *words[] = {"north", "south", "east"};
    words[i % 3] = i % 2 ? "west" : "down";
    a[i] += words[a[i] % 3][i % 4];
  }
}

void readLocalTableOfArrays(int *a, const int *b, const int *c) {
#pragma acc parallel loop copy(a[0 : n]) copyin(b[0 : n], c[0 : n])
  for (int i = 0; i < n; i++) {
    const int *from[] = {b, c, b + 1};
    a[i] += from[i % 3][i / 2];
  }
}

int main(void) {
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, b, n, 2);
  DEFINE_ARRAY(int, c, n, 3);
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, a, n))
  RUN_AND_PRINT(readConstantTable(a));
  RUN_AND_PRINT(readLocalTable(a));
  RUN_AND_PRINT(readLocalTableOfArrays(a, b, c));
}
