// NaNs and signed zeros in the minima and maxima of inner loops, under each schedule.
// RUN: %execute %s -O2
#include "check.h"
#include <math.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

static void normalize_rows(int row_count, int column_count, float *x) {
#pragma loopgrid // expect: variant=row-teams
  for (int row = 0; row < row_count; row++) {
    float largest = -INFINITY;
    for (int column = 0; column < column_count; column++)
      largest = MAX(largest, x[row * column_count + column]);
    for (int column = 0; column < column_count; column++)
      x[row * column_count + column] = largest;
  }
}

static void reduce_planes(int plane_count, int side, const float *x, float *planes) {
#pragma loopgrid // expect: variant=row-teams
  for (int plane = 0; plane < plane_count; plane++) {
    float largest = -5000;
    for (int row = 0; row < side; row++)
      for (int column = 0; column < side - 1; column++)
        largest = MAX(largest, x[(plane * side + row) * side + column]);
    planes[plane] = largest;
  }
}

static void reduce_columns(int row_count, int column_count, const float *x, float *columns) {
#pragma loopgrid // expect: variant=column-teams
  for (int column = 0; column < column_count; column++) {
    float largest = -5000;
    for (int row = 0; row < row_count; row++)
      largest = MAX(largest, x[row * column_count + column]);
    columns[column] = largest;
  }
}

static void multiply_max_plus(int side, const float *x, const float *y, float *product) {
#pragma loopgrid // expect: variant=tile
  for (int i = 0; i < side; i++)
    for (int j = 0; j < side; j++) {
      float largest = -5000;
      for (int k = 0; k < side; k++) {
        const float sum = x[i * side + k] + y[k * side + j];
        if (sum >= largest)
          largest = sum;
      }
      product[i * side + j] = largest;
    }
}

static float reduce_row_maxima(int row_count, int column_count, const float *x) {
  float smallest = 5000;
#pragma loopgrid
  for (int row = 0; row < row_count; row++) {
    float largest = -5000;
    for (int column = 0; column < column_count; column++)
      largest = MAX(largest, x[row * column_count + column]);
    smallest = smallest < largest ? smallest : largest;
  }
  return smallest;
}

static float reduce_triangle_in_place(int side, float *x) {
  float largest = -5000;
#pragma acc parallel loop reduction(max : largest) copy(x[ : side * side])
  for (int row = 0; row < side; row++)
#pragma acc loop reduction(max : largest)
    for (int column = 0; column < row; column++) {
      largest = MAX(largest, x[row * side + column]);
      x[row * side + column] = 1;
    }
  return largest;
}

static float propagate_first_nan(int count, const float *x) {
  float smallest = 9;
#pragma acc parallel loop reduction(min : smallest)
  for (int i = 0; i < count; i++) {
    const float value = x[i];
    smallest = smallest < value || isnan(smallest) ? smallest : value;
  }
  return smallest;
}

int main(void) {
  enum { side = 100, count = 2 * side * side };
  static float x[count], output[count];
  for (int trial = 0; trial < 4; trial++) {
    for (int i = 0; i < count; i++) {
      const int random = pseudoRandomValue(i, trial, 3000);
      x[i] = random < trial ? NAN : random % 50 != 0 ? -random : random % 100 == 0 ? 0.0F : -0.0F;
      if (trial == 3)
        x[i] -= i >> 3;
    }
    reduce_planes(2, side, x, output);
    PRINT_HASH("planes", output, 2);
    reduce_columns(count / 4, 4, x, output);
    PRINT_HASH("columns", output, 4);
    multiply_max_plus(64, x, x + side * side, output);
    PRINT_HASH("product", output, 64 * 64);
    printf("%g\n", propagate_first_nan(count, x));
    printf("%g\n", reduce_row_maxima(2 * side, side, x));
    printf("%g\n", reduce_triangle_in_place(side, x));
    const int row_count = trial % 2 == 0 ? 1 : 40;
    normalize_rows(row_count, count / row_count, x);
    PRINT_HASH("rows", x, count);
  }
}
