// `blocks(B) threads(T)`, also with extents that exceed the block and grid limits.
// RUN: %execute %s -O0
// RUN: %execute %s -O3
#include "check.h"

void mapOneByOne(int rows, int columns, int *a) {
#pragma loopgrid blocks(1) threads(1) copy(a[0 : rows * columns]) // expect: parallel dimensions=1
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      a[i * columns + j] += i * 3 + j;
}

int mapTwoByOne(int planes, int rows, int columns, int *a) {
  int sum = 0;
#pragma loopgrid blocks(2) threads(1) copy(a[0 : planes * rows * columns]) reduction(+ : sum)
  for (int i = 0; i < planes; i++)
    for (int j = rows - 1; j >= 0; j--)
      for (int k = 0; k < columns; k += 2)
        sum += a[(i * rows + j) * columns + k]++ % 10;
  return sum;
}

void mapThreeByThree(int n, int m, int *a) {
#pragma loopgrid blocks(3) threads(3) // expect: parallel dimensions=3
  for (int z = 0; z < 2; z++)
    for (int y = 0; y < 3; y++)
      for (int x = 0; x < n; x++)
        for (int k = 0; k < m; k++)
          for (int j = 0; j < 3; j++)
            for (int i = 0; i < 5; i++)
              a[((((z * 3 + y) * n + x) * m + k) * 3 + j) * 5 + i] += z + y * x + k * j + i;
}

// Each thread runs the loops inside the mapped ones serially.
void testUnmappedInnerLoop(int n, int *a) {
#pragma loopgrid blocks(1) threads(1) copy(a[0 : n * n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < n; k++)
        a[(i * n + j) * n + k] += a[(i * n + j) * n + k - 1];
}

int main(void) {
  const int size = 70000;
  DEFINE_ARRAY(int, a, size, 1);
  mapOneByOne(13, 100, a);
  mapOneByOne(5, 2500, a);
  mapOneByOne(0, 10, a);
  mapOneByOne(10, 0, a);
  PRINT_HASH("one by one", a, size);
  printf("%d\n", mapTwoByOne(4, 5, 77, a));
  printf("%d\n", mapTwoByOne(66000, 1, 1, a));
  PRINT_HASH("two by one", a, size);
  mapThreeByThree(4, 2, a);
  mapThreeByThree(2, 100, a);
  PRINT_HASH("three by three", a, size);
  testUnmappedInnerLoop(19, a);
  PRINT_HASH("deeper", a, size);
}
