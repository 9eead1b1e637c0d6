// The same as flags.c, for C++ features and flags.
// RUN: %execute %s -O2 -std=c++11 -D_GLIBCXX_ASSERTIONS
// RUN: %execute %s -O0 -std=c++14 -fno-exceptions -fno-rtti --coverage
// RUN: %execute %s -O2 -std=c++17 -stdlib=libc++ --devices=cpu,sim32
// RUN: %execute %s -O1 -std=c++20 -g -fsanitize=address,undefined --devices=cpu,sim32
// RUN: %execute %s -O2 -std=c++23 -flto=thin -fuse-ld=lld -fopenmp
#include "check.h"

#include <algorithm>
#include <vector>

namespace {

struct Grid {
  int width;
  std::vector<double> cells;

  explicit Grid(int width) : width(width), cells(static_cast<size_t>(width) * width) {}
  double &operator()(int y, int x) { return cells[y * width + x]; }
};

template <class Rule>
double applyStencil(Grid &to, Grid &from, Rule rule) {
  double largest = 0;
#pragma loopgrid
  for (int y = 1; y < to.width; y++)
    for (int x = 0; x < to.width; x++) {
      to(y, x) = rule(from(y - 1, x), from.cells.at(y * from.width + x));
      largest = std::max(largest, to(y, x));
    }
  return largest;
}

} // namespace

int main() {
  Grid a(50), b(50);
  FILL_ARRAY(a.cells, a.cells.size(), 1);
  const double weight = 3;
  printf("%g\n",
         applyStencil(b, a, [&](double above, double center) { return above + weight * center; }));
#pragma acc parallel loop
  for (double &cell : b.cells)
    cell += 1;
  PRINT_HASH("b", b.cells.data(), b.cells.size());
}
