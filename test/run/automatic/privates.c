// Scalars and scratch arrays are privatized, and live-out variables get their last values.
// RUN: %execute %s -O0 -g
// RUN: %execute %s -O2
#include "check.h"

void testLastValues(int rows, int columns, int *a) {
  int i, j = -1, square = -1;
#pragma loopgrid
  for (i = 0; i < rows; i++)
    for (j = 0; j < columns; j += 2) {
      square = a[i * columns + j] * a[i * columns + j];
      a[i * columns + j] = square % 10 + 1;
    }
  printf("last values %d %d %d\n", i, j, square);
}

void findLastMatch(int n, const int *a, int target) {
  int matchIndex = -1;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    if (a[i] == target)
      matchIndex = i;
  printf("last match %d\n", matchIndex);
}

void testDerivedInduction(int n, int *to, const int *from) {
  int k = 5;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    to[k] = from[i];
    k += 2;
  }
  printf("second index %d\n", k);
}

void testLocalScratch(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    int powers[5] = {1};
    for (int k = 1; k < 5; k++)
      powers[k] = powers[k - 1] * (a[i] % 10);
    a[i] = powers[i % 5];
  }
}

void testOuterScratch(int n, int *a) {
  int window[4];
#pragma loopgrid
  for (int i = 0; i < n / 4; i++) {
    for (int k = 0; k < 4; k++)
      window[k] = a[4 * i + k];
    for (int k = 0; k < 4; k++)
      a[4 * i + k] = window[3 - k];
  }
}

// `scratch` is live-out: the caller reads it.
void testLiveOutScratch(int rows, int columns, int *a, int *scratch) {
#pragma loopgrid
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < columns; j++)
      scratch[j] = a[i * columns + j] + j;
    for (int j = 0; j < columns; j++)
      a[i * columns + j] = scratch[columns - 1 - j];
  }
}

// Some iterations read an earlier iteration's value, so `lastIndex` cannot be privatized.
void testCarriedScalar(int n, int *a) {
  int lastIndex = 0;
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++) {
    if (a[i] % 3 == 0)
      lastIndex = i;
    a[i] += lastIndex;
  }
}

int main(void) {
  const int rows = 20, columns = 151, n = rows * columns;
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, b, n, 2);
  testLastValues(rows, columns, a);
  testLastValues(rows, 0, a);
  testLastValues(0, columns, a);
  PRINT_HASH("last values", a, n);
  findLastMatch(n, b, 4);
  findLastMatch(n, b, 44);
  testDerivedInduction(1000, a, b);
  PRINT_HASH("second index", a, n);
  testLocalScratch(n, a);
  PRINT_HASH("scratch inside", a, n);
  testOuterScratch(n, a);
  PRINT_HASH("scratch outside", a, n);
  testLiveOutScratch(rows, columns, a, b);
  PRINT_HASH("scratch kept", a, n);
  PRINT_HASH("the scratch", b, n);
  testCarriedScalar(n, a);
  PRINT_HASH("carried", a, n);
}
