// Iterators as induction variables, and range-based loops.
// RUN: %execute %s -O0 -g -std=c++17
// RUN: %execute %s -O2 -std=c++17
#include "check.h"
#include <array>
#include <vector>

void iterateForward(std::vector<int> &v) {
#pragma acc parallel loop
  for (auto it = v.begin(); it != v.end(); ++it)
    *it += int(it - v.begin());
}

void iterateBackward(std::vector<int> &v) {
#pragma acc parallel loop
  for (auto it = v.rbegin(); it < v.rend(); it += 2)
    *it *= 3;
}

int sumRange(const std::vector<int> &v) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int x : v)
    sum += x;
  return sum;
}

void squareArray(std::array<int, 500> &values) {
#pragma acc parallel loop copy(values)
  for (int &x : values)
    x = x * x;
}

int main() {
  std::vector<int> v(1000);
  FILL_ARRAY(v, v.size(), 1);
  iterateForward(v);
  PRINT_HASH("forward", v.data(), v.size());
  iterateBackward(v);
  PRINT_HASH("backward", v.data(), v.size());
  printf("range %d %d\n", sumRange(v), sumRange({}));
  std::array<int, 500> values;
  FILL_ARRAY(values, values.size(), 2);
  squareArray(values);
  PRINT_HASH("fixed", values.data(), values.size());
}
