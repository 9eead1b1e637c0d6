// A constexpr function with directives is evaluated at compile time, and launches at run time.
// RUN: %execute %s -O2 -std=c++23 -Wall -Wextra -Werror -Wno-unknown-pragmas -Wno-unused
#include "check.h"

namespace sums {

constexpr int sumBelow(int limit) {
  int sum = 0;
#pragma loopgrid
  for (int i = 0; i < limit; i++)
    sum += i;
  return sum;
}
static_assert(sumBelow(5) == 10);

template <typename T>
constexpr T sumBranches(int limit) {
  T sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < limit; i++)
    if (i % 2 == 0)
      sum += 2;
    else if (i % 3 == 0)
      sum += 3;
#pragma acc kernels
#pragma clang loop unroll(disable)
  for (int i = 0; i < limit; i++) {
    sum += 10;
  }
  if (limit > 0)
#pragma loopgrid
    for (int i = 0; i < limit; i++)
      sum++;
  else
    sum = -1;
#pragma acc wait
  return sum;
}
static_assert(sumBranches<long>(4) == 51 && sumBranches<int>(0) == -1);

} // namespace sums

struct Squares {
  constexpr explicit Squares(int count) {
#pragma loopgrid
    for (int i = 0; i < count; i++)
      values[i] = i * i;
  }
  int values[200] = {};
};
static_assert(Squares(10).values[9] == 81);

consteval int countIterations() {
  int count = 0;
  _Pragma("loopgrid") for (int i = 0; i < 3; i++) count++; // expect: any
  return count;
}

int main(int argc, char **) {
  const int limit = 199 + argc;
  printf("%d %ld %d %d\n", sums::sumBelow(limit), sums::sumBranches<long>(limit),
         Squares(limit).values[150], countIterations());
}
