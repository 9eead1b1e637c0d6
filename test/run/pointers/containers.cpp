// Containers compare, subtract and copy the pointers that they hold.
// RUN: %execute %s -O0 -std=c++20
// RUN: %execute %s -O2 -std=c++20
#include "check.h"
#include <functional>
#include <list>
#include <span>
#include <string>
#include <vector>

constexpr int count = 300;

void useRowEnds() {
  std::vector<std::vector<int>> rows(count);
  for (int i = 0; i < count; i++) {
    rows[i].resize(i % 50 == 0 ? 40000 : 1 + i % 5);
    FILL_ARRAY(rows[i], rows[i].size(), i);
  }
  std::vector<long> out(count);
#pragma loopgrid
  for (int i = 0; i < count; i++)
    out[i] = rows[i].back() + rows[i].size() + rows[i].capacity();
  PRINT_HASH("back", out.data(), count);
#pragma loopgrid
  for (int i = 0; i < count; i++)
    for (auto it = rows[i].rbegin(); it != rows[i].rend(); ++it)
      out[i] = (out[i] * 10 + *it) % 1000003;
  PRINT_HASH("reverse", out.data(), count);
}

void countEmptyLists() {
  std::vector<std::list<int>> cells(count);
  for (int i = 0; i < count; i += 7)
    cells[i].push_back(i);
  int emptyCount = 0;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    emptyCount += cells[i].empty();
  printf("empty: %d\n", emptyCount);
}

void skipSelfInteraction() {
  std::vector<double> forces(count);
  std::vector<double *> active;
  for (int i = 0; i < count; i += 2)
    active.push_back(&forces[i]);
#pragma loopgrid
  for (double &force : forces)
    for (double *other : active)
      if (&force != other)
        force += 1;
  PRINT_HASH("forces", forces.data(), count);
}

void copyReferences() {
  std::vector<double> mass(count);
  FILL_ARRAY(mass, count, 1);
  std::vector<std::reference_wrapper<double>> from(mass.begin(), mass.end()), to(count, mass[0]);
#pragma loopgrid
  for (int i = 0; i < count; i++)
    if (from[i].get() > 3)
      to[i] = from[i];
  std::vector<long> indices(count);
  for (int i = 0; i < count; i++)
    indices[i] = &to[i].get() - mass.data();
  PRINT_HASH("references", indices.data(), count);
}

void buildSpans() {
  std::vector<int> values(count * 4), sums(count);
  FILL_ARRAY(values, values.size(), 2);
  std::vector<std::span<int>> spans(count);
#pragma loopgrid // expect: nests=2
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < count; i++)
      spans[i] = std::span(values).subspan(i * 4 + step, 1 + i % 3);
    for (int i = 0; i < count; i++)
      for (const int value : spans[i])
        sums[i] += value;
  }
  PRINT_HASH("spans", sums.data(), count);
  printf("%td\n", spans[7].data() - values.data());
}

/// A short string points into its own object.
void readStrings() {
  std::vector<std::string> words(count);
  for (int i = 0; i < count; i++)
    words[i].assign(1 + i % 30, static_cast<char>('a' + i % 26));
  std::vector<long> out(count);
#pragma loopgrid
  for (int i = 0; i < count; i++)
    out[i] = words[i].back() + words[i].capacity();
  PRINT_HASH("strings", out.data(), count);
}

int main() {
  useRowEnds();
  countEmptyLists();
  skipSelfInteraction();
  copyReferences();
  buildSpans();
  readStrings();
}
