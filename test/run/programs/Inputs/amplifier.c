#include "amplifier.h"

int gain;
static int offsets[4];
#pragma acc declare create(offsets)
static const int squares[] = {0, 1, 4, 9};

static int getOffset(int x) { return offsets[x & 3] + squares[x & 3]; }

int amplifyValue(int x) { return gain * x + getOffset(x); }

int sumRow(const int *row, int n) {
  int sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += amplifyValue(row[i]);
  return sum;
}

void fillArray(int *a, int n) {
#pragma acc loop gang // expect: parallel
  for (int i = 0; i < n; i++)
    a[i] = amplifyValue(i);
}

void setOffset(int value) {
  offsets[1] = value;
#pragma acc update device(offsets)
}
