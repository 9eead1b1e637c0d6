// Minima and maxima match the serial loop bitwise for NaNs, infinities and signed zeros.
// RUN: %execute %s -O2
#include "check.h"
#include <algorithm>
#include <cmath>
#include <vector>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

void reduceReadOnly(int count, const double *x, double initial) {
  double first = initial, last = -initial, restarted = initial, key = initial;
  long index = -1;
#pragma loopgrid
  for (int i = 0; i < count; i++) {
    first = std::max(first, x[i]);
    if (-x[i] <= last)
      last = -x[i];
    restarted = std::max(x[i], restarted);
    if (!(x[i] <= key)) {
      key = x[i];
      index = i;
    }
  }
  printf("%g %g %g %g %ld\n", first, last, restarted, key, index);
}

void reduceBesideOutput(int rowCount, int columnCount, const double *x, double *y, double initial) {
  double largest = initial;
#pragma acc parallel loop collapse(2) reduction(max : largest)                                     \
    copyin(x[ : rowCount * columnCount]) copy(y[ : rowCount * columnCount])
  for (int column = 0; column < columnCount; column++)
    for (int row = 0; row < rowCount; row++) {
      largest = MAX(largest, x[row * columnCount + column]);
      y[row * columnCount + column] = row;
    }
  printf("%g\n", largest);
}

void reduceNestedVectors(const std::vector<std::vector<double>> &rows, double initial) {
  double smallest = initial;
#pragma loopgrid
  for (size_t row = 0; row < rows.size(); row++)
    for (const double value : rows[row])
      smallest = std::min(-value, smallest);
  printf("%g\n", smallest);
}

// These overwrite their input, so they cannot recompute a result.
void breakTiesInPlace(int count, double *x, double initial) {
  double first = initial, last = initial;
#pragma loopgrid
  for (int i = 0; i < count; i++) {
    if (x[i] > first)
      first = x[i];
    if (x[i] >= last)
      last = x[i];
    x[i] = 5;
  }
  printf("%g %g\n", first, last);
}

void restartInPlace(int rowCount, int columnCount, double *x, double initial) {
  double largest = initial, smallest = -initial;
  int positiveCount = 0, index = -1;
#pragma loopgrid
  for (int row = 0; row < rowCount; row++)
    for (int column = 0; column < columnCount; column++) {
      const double value = x[row * columnCount + column];
      x[row * columnCount + column] = 5;
      if (column % 7 != 3)
        largest = MAX(largest, value);
      if (!(-value >= smallest)) {
        smallest = -value;
        index = row * columnCount + column;
      }
      positiveCount += value > 0;
    }
  printf("%g %g %d %d\n", largest, smallest, index, positiveCount);
}

void reduceRows(int rowCount, int columnCount, const double *x, double *rows, double initial) {
#pragma loopgrid
  for (int row = 0; row < rowCount; row++) {
    rows[row] = initial;
    for (int column = 0; column < columnCount; column++)
      rows[row] = MAX(rows[row], x[row * columnCount + column]);
  }
  PRINT_HASH("rows", rows, rowCount);
}

void reduceColumns(int rowCount, int columnCount, const double *x, double *columns,
                   double initial) {
#pragma loopgrid
  for (int column = 0; column < columnCount; column++) {
    double largest = initial;
    for (int row = 0; row < rowCount; row++)
      if (x[row * columnCount + column] > largest)
        largest = x[row * columnCount + column];
    columns[column] = largest;
  }
  PRINT_HASH("columns", columns, columnCount);
}

enum Pattern { Ordinary, AllNaNs, FewNaNs, Zeros, ZerosAndNaNs, Infinities, PatternCount };

double generateValue(int pattern, int index, int seed) {
  const int random = pseudoRandomValue(index, seed, 1000);
  if (pattern == AllNaNs || ((pattern == FewNaNs || pattern == ZerosAndNaNs) && random < 3))
    return -NAN;
  if (pattern == Infinities)
    return random < 20 ? NAN : -INFINITY;
  if (pattern == Zeros || pattern == ZerosAndNaNs)
    return random % 5 == 0 ? (random % 2 == 0 ? 0.0 : -0.0) : -random;
  return random - index;
}

int main() {
  const int rowCount = 9, columnCount = 150, count = rowCount * columnCount;
  std::vector<double> x(count), y(count);
  int seed = 0;
  for (int pattern = 0; pattern < PatternCount; pattern++)
    for (const double initial : {-2000.0, 0.0, -0.0, double(NAN)}) {
      seed++;
      for (int i = 0; i < count; i++)
        x[i] = generateValue(pattern, i, seed);
      reduceReadOnly(count, x.data(), initial);
      reduceBesideOutput(rowCount, columnCount, x.data(), y.data(), initial);
      reduceRows(rowCount, columnCount, x.data(), y.data(), initial);
      reduceColumns(columnCount, rowCount, x.data(), y.data(), initial);
      reduceNestedVectors({{x.begin(), x.begin() + 700}, {}, {x.begin() + 700, x.end()}}, -initial);
      y = x;
      breakTiesInPlace(count, y.data(), initial);
      y = x;
      restartInPlace(rowCount, columnCount, y.data(), initial);
      y = x;
      reduceBesideOutput(rowCount, columnCount, y.data(), y.data(), initial);
    }
}
