// Gang-redundant code runs in each gang next to a gang loop, and in the routines that it calls.
// RUN: %execute %s -O2
#include "check.h"

// The serial build repeats the gang-redundant statements.
#ifdef _OPENACC
#define EACH_GANG
#else
#define EACH_GANG for (int gang = 0; gang < gang_count; gang++)
#endif

enum { gang_count = 4, length = 300 };
static int values[length];

#pragma acc routine seq
static void increment_count(int *count) {
#pragma acc atomic
  (*count)++;
}

#pragma acc routine gang
static void increment_values(int *array);

static void test_reductions(void) {
  int count = 10, assigned = 10, scratch[2];
  double product = 3;
#pragma acc parallel num_gangs(gang_count) reduction(+ : count, assigned) reduction(* : product)   \
    private(scratch)
  {
    EACH_GANG count++;
#ifdef _OPENACC
    assigned = 1;
    product = 2;
#else
    assigned += gang_count;
    product *= 1 << gang_count;
#endif
#pragma acc loop gang
    for (int i = 0; i < length; i++) {
      scratch[i % 2] = i;
      values[i] += scratch[i % 2];
      count += 2;
    }
  }
  printf("reductions %d %d %.0f\n", count, assigned, product);
}

static void test_partial_sums(void) {
  int total = 0;
#pragma acc parallel num_gangs(gang_count) copy(total)
  {
    int partial_sum = 0;
#pragma acc loop gang
    for (int i = 0; i < length; i++)
      partial_sum += values[i];
#pragma acc atomic
    total += partial_sum;
  }
  printf("total %d\n", total);
}

static void test_routines(void) {
  int count = 0;
#pragma acc parallel num_gangs(gang_count) copy(count)
  EACH_GANG increment_count(&count);
#pragma acc parallel num_gangs(gang_count) copy(count, values)
  {
    increment_values(values);
    EACH_GANG increment_count(&count);
  }
  printf("routines %d\n", count);
}

static void increment_values(int *array) {
#pragma acc loop gang
  for (int i = 0; i < length; i++)
    array[i]++;
}

int main(void) {
  test_reductions();
  test_partial_sums();
  test_routines();
  PRINT_HASH("values", values, length);
}
