// Minima and maxima through an index array store only what the serial loop stores.
// RUN: %execute %s -O2
#include "check.h"
#include <math.h>
#include <sys/mman.h>

enum { count = 8192 };
static double x[count];
static int keys[count], negatives[count];

static void update_integers(int *largest) {
#pragma loopgrid
  for (int i = 0; i < count; i++)
    if (negatives[i] > largest[keys[i]])
      largest[keys[i]] = negatives[i];
}

/// Each row updates every element, but the comparison never holds.
__attribute__((noinline)) static void clampAndCount(double *smallest, double *total, int rowCount) {
#pragma loopgrid
  for (int row = 0; row < rowCount; row++) {
    for (int i = 0; i < rowCount; i++)
      if (smallest[i] >= 100)
        smallest[i] = 100;
    total[0] += 1;
  }
}

int main(void) {
  for (int i = 0; i < count; i++) {
    keys[i] = i % 4;
    x[i] = i < 4 ? -0.0 : i % 7 == 0 ? NAN : i % 4 == 3 ? i : 0.0;
    negatives[i] = -1 - pseudoRandomValue(i, 1, 1000);
  }

  // Zeros of both signs, of one sign, and none.
  for (int trial = 0; trial < 3; trial++) {
    static double values[count];
    for (int i = 0; i < count; i++)
      values[i] = trial == 0 ? x[i] : trial == 1 ? -fabs(x[i]) : x[i] - 0.5;
    double first[4] = {NAN, -1, 0.0, -1}, last[4] = {0.0, 1, -0.0, NAN};
#pragma loopgrid
    for (int i = 0; i < count; i++) {
      if (values[i] > first[keys[i]])
        first[keys[i]] = values[i];
      if (values[i] <= last[keys[i]])
        last[keys[i]] = values[i];
    }
    PRINT_HASH("first", first, 4);
    PRINT_HASH("last", last, 4);
  }

  double magnitudes[4] = {NAN, -1, -0.0, -1};
#pragma loopgrid
  for (int i = 0; i < count; i++)
    if (fabs(x[i]) > magnitudes[keys[i]])
      magnitudes[keys[i]] = fabs(x[i]);
  PRINT_HASH("magnitudes", magnitudes, 4);

  int writable[4] = {-5000, 0, -5000, 7};
  update_integers(writable);
  PRINT_HASH("writable", writable, 4);

  int *read_only = mmap(0, count * sizeof(int), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  update_integers(read_only);
  for (int i = 0; i < count; i++)
    keys[i] = i;
  update_integers(read_only);
  clampAndCount((double *)read_only, x, 5);
  PRINT_HASH("read-only", read_only, count);
}
