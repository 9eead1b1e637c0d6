// Solves a sparse system, from a five-point grid, by conjugate gradients.
// Usage: conjugate-gradients [SIDE]
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

struct SparseMatrix {
  std::vector<int> rowStart{0}, column;
  std::vector<double> value;
};

static SparseMatrix makeGridMatrix(int side) {
  SparseMatrix a;
  for (int row = 0; row < side * side; row++) {
    for (int column : {row - side, row - 1, row, row + 1, row + side})
      if (column >= 0 && column < side * side) {
        a.column.push_back(column);
        a.value.push_back(column == row ? 4.1 : -1);
      }
    a.rowStart.push_back(int(a.column.size()));
  }
  return a;
}

int main(int argc, char **argv) {
  const int side = argc > 1 ? std::stoi(argv[1]) : 1000, n = side * side;
  const SparseMatrix a = makeGridMatrix(side);
  std::vector<double> x(n), r(n, 1), p = r, ap(n);
  double rr = n;
  int steps = 0;

#pragma loopgrid
  for (; rr > 1e-12 * n; steps++) {
    double pap = 0, next = 0;
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = a.rowStart[i]; k < a.rowStart[i + 1]; k++)
        sum += a.value[k] * p[a.column[k]];
      ap[i] = sum;
      pap += p[i] * sum;
    }
    const double alpha = rr / pap;
    for (int i = 0; i < n; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * ap[i];
      next += r[i] * r[i];
    }
    const double beta = next / rr;
    for (int i = 0; i < n; i++)
      p[i] = r[i] + beta * p[i];
    rr = next;
  }

  printf("after %d steps the residual is %.3g and x[0] is %g\n", steps, std::sqrt(rr), x[0]);
}
