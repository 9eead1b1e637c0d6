// The statement of an `atomic` has a temporary, and its scalar is in no clause.
// RUN: %execute %s -O1
#include <algorithm>
#include <cstdio>

int main() {
  int total = 0, counts[4] = {};
#pragma acc parallel loop
  for (int i = 0; i < 1000; i++) {
#pragma acc atomic
    total += std::max(i % 7, 3);
#pragma acc atomic
    counts[i % 4] += [](const auto &value) { return value > 4 ? 2 : 1; }(i % 9);
  }
  std::printf("%d %d %d\n", total, counts[0], counts[3]);
}
