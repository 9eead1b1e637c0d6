// Indirect arrays are analyzed like the rows of one multidimensional array.
// RUN: %execute %s -O2
#include "check.h"
#include <vector>

using Matrix = std::vector<std::vector<int>>;

static Matrix makeMatrix(size_t rows, size_t columns, int seed) {
  Matrix matrix(rows, std::vector<int>(columns));
  for (auto &row : matrix) {
    ++seed;
    FILL_ARRAY(row, columns, seed);
  }
  return matrix;
}

static void printMatrix(const char *label, const Matrix &matrix) {
  std::vector<int> all;
  for (const auto &row : matrix)
    all.insert(all.end(), row.begin(), row.end());
  PRINT_HASH(label, all.data(), all.size());
}

static void multiplyMatrices(Matrix &c, const Matrix &a, const Matrix &b, size_t m) {
#pragma loopgrid
  for (size_t i = 0; i < c.size(); i++)
    for (size_t k = 0; k < b.size(); k++)
      for (size_t j = 0; j < m; j++)
        c[i][j] += a[i][k] * b[k][j];
}

static void updateJagged(Matrix &a) {
#pragma loopgrid
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < a[i].size(); j++)
      a[i][j] += i * j;
}

static void scanColumns(int n, int m, int **a) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += a[i - 1][j];
}

static void updateAliasedRows(int n, int m, int **a) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = 2 * a[i][j] + i;
}

int main() {
  Matrix a = makeMatrix(21, 13, 1), b = makeMatrix(13, 170, 100), c = makeMatrix(21, 170, 200);
  multiplyMatrices(c, a, b, 170);
  printMatrix("product", c);
  a[3].clear();
  a[5].resize(400);
  updateJagged(a);
  printMatrix("jagged", a);

  std::vector<int *> rows;
  for (auto &row : c)
    rows.push_back(row.data());
  scanColumns(21, 170, rows.data());
  printMatrix("columns", c);
  rows[20] = rows[0];
  updateAliasedRows(21, 170, rows.data());
  printMatrix("shared rows", c);
}
