// Array sections whose base is a call or another expression.
// RUN: %execute %s -O1
#include "check.h"
#include <vector>

template <class T>
void addScaled(std::vector<T> &y, const std::vector<T> &x) {
  const size_t n = x.size();
#pragma acc data copy(y.data()[ : n]) copyin(x.data()[0 : n]) // expect: in=8000 out=4000
  {
#pragma acc parallel loop present(y.data()[0 : n], x.data()[0 : n])
    for (size_t i = 0; i < n; i++)
      y[i] += 2 * x[i];
  }
}

void shiftRow(double **rows, int n) {
#pragma acc parallel loop copyin((*rows)[0 : n]) copyout((rows[1] + 1)[0 : n - 1])
  for (int i = 1; i < n; i++)
    rows[1][i] = rows[0][i - 1];
}

int main() {
  std::vector<double> x(500), y(500);
  FILL_ARRAY(x, 500, 1);
  FILL_ARRAY(y, 500, 2);
  addScaled(y, x);
  PRINT_HASH("scale", y.data(), 500);
  double *rows[] = {y.data(), x.data()};
  shiftRow(rows, 500);
  PRINT_HASH("shift", x.data(), 500);
}
