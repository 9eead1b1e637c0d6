// The optimizer turns a phi of two loads into one load through a phi of their base pointers.
// RUN: %execute %s -O2
#include <cstdio>
#include <vector>

[[gnu::noinline]] static unsigned sum_last_values(int row_count, int last_index,
                                                  std::vector<unsigned> &defaults,
                                                  std::vector<unsigned> &values) {
  unsigned sum = 0;
#pragma loopgrid
  for (int row = 0; row < row_count; row++) {
    unsigned last = defaults[70];
    for (int index = 0; last_index >= index; index += 2) {
      const unsigned value = values[index + 70];
      last = value;
    }
    sum += last;
  }
  return sum;
}

int main() {
  std::vector<unsigned> defaults(100, 1), values(100, 3);
  for (const int last_index : {4, -1})
    std::printf("%u\n", sum_last_values(1000, last_index, defaults, values));
}
