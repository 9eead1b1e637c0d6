// Containers, views and a user-defined `operator()` are analyzed like plain arrays.
// RUN: %execute %s -O0 -std=c++20
// RUN: %execute %s -O3 -std=c++20
#include "check.h"
#include <span>
#include <vector>

struct Matrix {
  Matrix(int rows, int columns, int seed) : rows(rows), columns(columns), data(rows * columns) {
    FILL_ARRAY(data, data.size(), seed);
  }
  float &operator()(int i, int j) { return data[i * columns + j]; }
  float operator()(int i, int j) const { return data[i * columns + j]; }

  int rows, columns;
  std::vector<float> data;
};

void addVectors(std::vector<float> &y, const std::vector<float> &x) {
#pragma loopgrid
  for (size_t i = 0; i < y.size(); i++)
    y[i] += 2 * x[i];
}

void subtractSpans(std::span<float> y, std::span<const float> x) {
#pragma loopgrid
  for (size_t i = 0; i < y.size(); i++)
    y[i] -= x[i];
}

void scaleRange(std::vector<float> &y) {
#pragma loopgrid
  for (float &value : y)
    value *= 3;
}

void addTransposed(Matrix &to, const Matrix &from) {
#pragma loopgrid
  for (int i = 0; i < to.rows; i++)
    for (int j = 0; j < to.columns; j++)
      to(i, j) += from(j, i);
}

// Under type-based alias analysis, a store through `char` may alias the vector's own pointers.
void shiftBytes(std::vector<char> &text) {
#pragma loopgrid
  for (size_t i = 0; i < text.size(); i++)
    text[i] += 'a';
}

int main() {
  Matrix a(37, 50, 1), b(50, 37, 2);
  addVectors(a.data, b.data);
  PRINT_HASH("vectors", a.data.data(), a.data.size());
  subtractSpans(std::span(a.data).subspan(3, 1000), b.data);
  PRINT_HASH("spans", a.data.data(), a.data.size());
  scaleRange(a.data);
  PRINT_HASH("range", a.data.data(), a.data.size());
  addTransposed(a, b);
  PRINT_HASH("matrices", a.data.data(), a.data.size());
  std::vector<char> text(1001);
  FILL_ARRAY(text, text.size(), 3);
  shiftBytes(text);
  PRINT_HASH("bytes", text.data(), text.size());
}
