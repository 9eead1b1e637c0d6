// Structured bindings in clauses, and as implicitly firstprivate scalars.
// RUN: %execute %s -O2 -std=c++20 -w
#include "check.h"

#include <utility>

struct Pair {
  int sum, step;
};

template <typename T>
int addSteps(T pair) {
  auto [sum, step] = pair;
#pragma acc parallel loop reduction(+ : sum) firstprivate(step)
  for (int i = 0; i < 1000; i++)
    sum += step;
  return sum;
}

struct View {
  int *data;
  int length;

  void scaleByLength() const {
    auto [elements, count] = *this;
#pragma acc parallel loop copy(elements[0 : count]) copyin(count)
    for (int i = 0; i < count; i++)
      elements[i] *= count;
  }
};

int main() {
  printf("%d %d\n", addSteps(Pair{1, 2}), addSteps(std::pair(3, 4)));
  DEFINE_ARRAY(int, values, 300, 1);
  View{values, 300}.scaleByLength();
  auto [temporary, offset] = Pair{5, 6};
#pragma acc parallel loop
  for (int i = 0; i < 300; i++) {
#ifndef _OPENACC
    int temporary;
#endif
    temporary = values[i] + offset;
    values[i] = temporary * 2;
  }
  printf("temporary %d\n", temporary);
  PRINT_HASH("values", values, 300);
}
