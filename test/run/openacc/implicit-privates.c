// A scalar in no clause is firstprivate in `parallel` and `serial`, and a loop index is private.
// RUN: %execute %s -O0 -w
// RUN: %execute %s -O2 -w
#include "check.h"

// Gives the serial build a copy of `variable` until the end of the block.
#ifdef _OPENACC
#define FIRSTPRIVATE(variable)
#else
#define FIRSTPRIVATE(variable)                                                                     \
  __typeof__(variable) initial_##variable = (variable), (variable) = initial_##variable
#endif

enum { length = 300 };
static int values[length], global_index = -1;
static _Thread_local int thread_offset = 2;

static void test_repeated_construct(void) {
  int scale = 5, i = 7;
  for (int step = 0; step < 3; step++) {
#pragma acc parallel
    {
      FIRSTPRIVATE(scale);
      FIRSTPRIVATE(i);
      FIRSTPRIVATE(thread_offset);
      scale *= 2;
      thread_offset++;
#pragma acc loop
      for (i = 0; i < length; i++)
        values[i] = scale + thread_offset;
    }
    printf("value %d, scale %d, index %d, offset %d\n", values[9], scale, i, thread_offset);
  }
}

static void store_square(int value, int *result) { *result = value * value; }

static void test_temporaries(void) {
  int square = -1, row_sum = -2, *cursor = values;
#pragma acc parallel loop
  for (int i = 0; i < length; i++) {
    FIRSTPRIVATE(square);
    FIRSTPRIVATE(row_sum);
    FIRSTPRIVATE(cursor);
    store_square(i, &square);
    row_sum = 0;
#pragma acc loop reduction(+ : row_sum)
    for (int j = 0; j < 70; j++)
      row_sum += j ^ i;
    cursor = &values[i];
    *cursor = square + row_sum;
  }
#pragma acc serial // expect: any
  {
    FIRSTPRIVATE(square);
    values[0] = ++square;
  }
  printf("temporaries %d %d %d\n", square, row_sum, cursor == values);
  PRINT_HASH("rows", values, length);
}

static void test_indices(void) {
  int row = -1, column = -2, start = 100;
#pragma acc kernels copy(row)
  {
    FIRSTPRIVATE(row);
    FIRSTPRIVATE(column);
    FIRSTPRIVATE(global_index);
    FIRSTPRIVATE(start);
#pragma acc loop collapse(2)
    for (row = 0; row < 10; row++)
      for (column = 0; column < 30; column++)
        values[row * 30 + column] = row - column;
#pragma acc loop
    for (global_index = 0; global_index < length; global_index++)
      values[global_index] *= 2;
#pragma acc loop
    for (; start < length; start++)
      values[start]++;
  }
  printf("private indices %d %d %d %d\n", row, column, global_index, start);
#pragma acc kernels
  for (row = 0; row < length; row++)
    values[row]++;
#pragma loopgrid
  for (column = 0; column < length; column++)
    values[column]++;
  printf("shared indices %d %d\n", row, column);
  PRINT_HASH("indices", values, length);
}

static void test_shared_scalars(void) {
  int sum = 1, max = 0, max_index = -1, count = 0, total = 99, last = 0;
  FILL_ARRAY(values, length, 1);
#pragma acc parallel loop
  for (int i = 0; i < length; i++) {
    sum += values[i];
    if (values[i] > max) {
      max = values[i];
      max_index = i;
    }
#pragma acc atomic
    count++;
  }
#pragma acc data copy(last)
#pragma acc parallel
  {
    total = 0;
#pragma acc loop
    for (int i = 0; i < length; i++)
      total = total + values[i];
    last = values[length - 1];
  }
  printf("shared %d %d %d %d %d %d\n", sum, max, max_index, count, total, last);
}

static void test_present_scalar(void) {
  int scale = 1;
#pragma acc enter data copyin(scale)
#pragma acc serial present(scale) // expect: any
  scale = 2;
  scale = 3;
#pragma acc parallel loop
  for (int i = 0; i < length; i++)
    values[i] = scale;
#pragma acc exit data delete(scale)
  printf("host value %d\n", values[5]);
}

int main(void) {
  test_repeated_construct();
  test_temporaries();
  test_indices();
  test_shared_scalars();
  test_present_scalar();
}
