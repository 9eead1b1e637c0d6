// Accumulations through lambdas, macros and loop headers stay reductions, with no warning.
// RUN: %execute %s -O2 -Werror
#include "check.h"

#include <algorithm>

#define MAX(left, right)                                                                           \
  ({                                                                                               \
    const int first = (left), second = (right);                                                    \
    first > second ? first : second;                                                               \
  })

int main() {
  DEFINE_ARRAY(int, values, 500, 1);
  int scale = 3, sum = 0, min = 99, max = 0, count = 0;
#pragma acc parallel loop
  for (int i = 0; i < 500; count++, i++) {
    const auto addScaled = [&](auto value) { sum += scale * value; };
    addScaled(values[i]);
    min = std::min(min, values[i]);
    max = MAX(max, values[i]);
  }
  printf("%d %d %d %d %d\n", scale, sum, min, max, count);
}
