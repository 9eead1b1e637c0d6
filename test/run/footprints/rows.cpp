// Of each row of an indirect array, only the accessed range is copied.
// RUN: %execute %s -O2
#include "check.h"
#include <vector>

struct Node {
  std::vector<int> neighbors;
  int total = 0;
};

void copyThreeLevels(int n, int ***to, int **const *from) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < n; k++)
        to[i][j][k] = from[j][i][k - 1] + k;
}

// 800 bytes of pointers, and 12 bytes of each non-null row.
void readNullableRows(int n, int *to, int *const *rows) {
#pragma loopgrid // expect: parallel out=400
  for (int i = 0; i < n; i++)
    to[i] = rows[i] ? rows[i][2] + rows[i][4] : -1;
}

void sumRowsAndSizes(std::vector<int> &to, const std::vector<std::vector<int>> &rows) {
#pragma loopgrid
  for (size_t i = 0; i < rows.size(); i++) {
    int sum = static_cast<int>(rows[i].size());
    for (size_t j = 0; j < rows[i].size(); j++)
      sum += rows[i].at(j);
    to[i] = sum;
  }
}

void sumNeighborWeights(std::vector<Node> &nodes, const std::vector<int> &weight) {
#pragma loopgrid
  for (Node &node : nodes) {
    int total = 0;
    for (int neighbor : node.neighbors)
      total += weight[neighbor];
    node.total = total;
  }
}

int ***makeCube(int n, int seed) {
  int ***planes = new int **[n];
  for (int i = 0; i < n; i++) {
    planes[i] = new int *[n];
    for (int j = 0; j < n; j++) {
      planes[i][j] = new int[n];
      FILL_ARRAY(planes[i][j], n, seed + i * n + j);
    }
  }
  return planes;
}

int main() {
  const int side = 9, n = 100;
  int ***to = makeCube(side, 1);
  copyThreeLevels(side, to, makeCube(side, 2));
  for (int i = 0; i < side * side; i++)
    PRINT_HASH("three levels", to[i / side][i % side], side);

  std::vector<int> result(n), weight(n);
  std::vector<std::vector<int>> rows(n);
  std::vector<int *> pointers(n);
  std::vector<Node> nodes(n);
  FILL_ARRAY(weight, n, 3);
  for (int i = 0; i < n; i++) {
    rows[i].resize(pseudoRandomValue(i, 4, 9));
    FILL_ARRAY(rows[i], rows[i].size(), i);
    pointers[i] = rows[i].size() > 4 ? rows[i].data() : nullptr;
    nodes[i].neighbors = rows[i];
  }
  readNullableRows(n, result.data(), pointers.data());
  PRINT_HASH("some rows missing", result.data(), n);
  rows[7].clear();
  sumRowsAndSizes(result, rows);
  PRINT_HASH("sizes", result.data(), n);
  sumNeighborWeights(nodes, weight);
  for (const Node &node : nodes)
    printf("%d of %zu\n", node.total, node.neighbors.size());
}
