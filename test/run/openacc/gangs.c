// Code outside loops runs once per gang, wherever that is observable.
// RUN: %execute %s -O2
#include "check.h"

#ifdef _OPENACC
#define EACH_GANG(count)
#else
#define EACH_GANG(count) for (int gang = 0; gang < (count); gang++)
#endif

static void testRowCapture(int gangs, int n) {
  DEFINE_ARRAY(int, rows, gangs *n, 1);
  int next = 0, row = -1;
#pragma acc parallel num_gangs(gangs) copy(next) copyout(rows[0 : gangs * n])
  {
    EACH_GANG(gangs) {
#pragma acc atomic capture
      row = next++;
#pragma acc loop vector
      for (int i = 0; i < n; i++)
        rows[row * n + i] = 1000 * row + i;
    }
  }
  printf("captured %d\n", next);
  PRINT_HASH("rows", rows, gangs * n);
}

int main(void) {
  int count = 100, step = 3;
#pragma acc parallel num_gangs(4, 5) reduction(+ : count)
  {
    EACH_GANG(20) {
      step *= 2;
      count += step;
      step = 3;
    }
  }
  printf("count %d\n", count);
  testRowCapture(7, 90);
#pragma acc parallel num_gangs(3)
  {
    EACH_GANG(3) printf("a gang\n");
  }
#pragma acc parallel num_gangs(4) reduction(+ : count)
  {
#pragma acc loop
    for (int i = 0; i < 500; i++)
      count += i;
  }
  printf("shared %d\n", count);
}
