// Indirect arrays: rows that are accessed through loaded pointers.
// RUN: %execute %s -O2
#include "check.h"
#include <vector>

using Rows = std::vector<std::vector<double>>;

void updateRowPointers(int n, int m, double **to, double *const *from) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      to[i][j] = to[i][j] * 2 + from[i][j];
}

void addNeighborRows(int n, int m, Rows &to, const Rows &from) {
#pragma loopgrid
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < m; j++)
      to[i][j] = from[i - 1][j] + from[i + 1][j];
}

double sumRaggedRows(const Rows &rows) {
  double sum = 0;
#pragma loopgrid
  for (const auto &row : rows)
    for (double value : row)
      sum += value;
  return sum;
}

int main() {
  const int n = 30, m = 70;
  Rows a(n), b(n);
  std::vector<double *> to(n), from(n);
  for (int i = 0; i < n; i++) {
    a[i].resize(m + i);
    b[i].resize(m);
    FILL_ARRAY(a[i], m + i, i);
    FILL_ARRAY(b[i], m, n + i);
    to[i] = a[i].data();
    from[i] = b[i].data();
  }
  auto printRows = [&](const char *label) {
    for (const auto &row : a)
      PRINT_HASH(label, row.data(), row.size());
  };
  updateRowPointers(n, m, to.data(), from.data());
  printRows("pointers");
  to[20] = to[3];
  from[9] = to[8];
  updateRowPointers(n, m, to.data(), from.data());
  printRows("repeated rows");
  addNeighborRows(n, m, a, b);
  printRows("neighbors");
  a[4].clear();
  printf("ragged %.0f\n", sumRaggedRows(a));
}
