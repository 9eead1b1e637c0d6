// Each data clause copies exactly its section, and data that is already present is not copied.
// RUN: %execute %s -O2
#include "check.h"

enum { n = 1000 };

void addOne(int *a) {
#pragma acc parallel loop copy(a[0 : n]) // expect: parallel launches=3 in=0 out=0
  for (int i = 0; i < n; i++)
    a[i]++;
}

void testClauses(const int *in, int *temporary, int *out) {
#pragma acc data copyin(in[0 : n]) copyout(out[0 : n]) // expect: in=4000 out=4000
#pragma acc data create(temporary[0 : n])              // expect: in=0 out=0
  {
#pragma acc parallel loop present(in[0 : n], temporary[0 : n]) // expect: parallel in=0 out=0
    for (int i = 0; i < n; i++)
      temporary[i] = in[i] * 3;
#pragma acc parallel loop present(temporary[0 : n], out[0 : n]) // expect: parallel in=0 out=0
    for (int i = 0; i < n; i++)
      out[i] = temporary[n - 1 - i];
  }
}

void testReferenceCounts(int *a) {
#pragma acc data copy(a[0 : n]) // expect: in=4000 out=4000
  {
    addOne(a);
#pragma acc data copy(a[100 : 200]) // expect: in=0 out=0
    addOne(a);
    addOne(a);
  }
}

void testPartialSection(int *a) {
#pragma acc parallel loop copy(a[300 : 500]) // expect: parallel in=2000 out=2000
  for (int i = 300; i < 800; i++)
    a[i] *= 5;
}

int grid[40][50];

void testWholeArray(void) {
#pragma acc parallel loop copyout(grid) // expect: parallel in=0 out=8000
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 50; j++)
      grid[i][j] = i * j;
}

int main(void) {
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, b, n, 2);
  DEFINE_ARRAY(int, c, n, 3);
  testClauses(a, b, c);
  PRINT_HASH("clauses", c, n);
  testReferenceCounts(a);
  PRINT_HASH("counted", a, n);
  testPartialSection(a);
  PRINT_HASH("middle", a, n);
  testWholeArray();
  PRINT_HASH("whole array", grid, 40);
}
