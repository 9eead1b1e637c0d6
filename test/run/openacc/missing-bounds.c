// With no data clause, `acc parallel` copies the accessed range of each array.
// RUN: %execute %s -O2
#include "check.h"

void copyShifted(int n, int *to, const int *from) {
#pragma acc parallel loop // expect: parallel in<=8000 out=4000
  for (int i = 0; i < n; i++)
    to[i + 10] = from[i + 20] * 2;
}

void gatherElements(int n, int *to, const int *from, const int *index) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    to[i] = from[index[i] * 100];
}

int main(void) {
  DEFINE_ARRAY(int, a, 5000, 1);
  DEFINE_ARRAY(int, b, 5000, 2);
  DEFINE_ARRAY(int, index, 1000, 3);
  copyShifted(1000, a, b);
  PRINT_HASH("shifted", a, 5000);
  gatherElements(1000, a, b, index);
  PRINT_HASH("gather", a, 5000);
}
