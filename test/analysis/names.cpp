// Remarks use source-level names, however a pointer was computed.
// RUN: %loopgrid-c++ -fplugin-arg-loopgrid-targets=cpu -Rpass=loopgrid -fno-caret-diagnostics \
// RUN:   -S -emit-llvm %s -o /dev/null 2>&1 | FileCheck %s

extern "C" void *calloc(unsigned long, unsigned long);

struct Point {
  double x, y;
};

struct Grid {
  int size;
  double *old;
  struct {
    double *values;
  } inner;
};

double *copyToAllocation(int n, const double *given) {
  auto *fresh = static_cast<double *>(calloc(n, sizeof(double)));
  const double *alias = given;
  // CHECK: :[[@LINE+2]]:3: remark: copied unless present: alias in; fresh out
#pragma loopgrid
  for (int i = 0; i < n; i++)
    fresh[i] = alias[i];
  return fresh;
}

void copyMembers(Grid *to, const Grid &from) {
  // CHECK: :[[@LINE+2]]:3: remark: copied unless present: from.old in; to->inner.values out
#pragma loopgrid
  for (int i = 0; i < from.size; i++)
    to->inner.values[i] = from.old[i];
}

double sumFields(int n, const Point *points) {
  Point total{};
  // CHECK: :[[@LINE+3]]:3: remark: loop over i reduces: + of total [
  // CHECK: :[[@LINE+2]]:3: remark: copied unless present: points in
#pragma loopgrid
  for (int i = 0; i < n; i++)
    total.x += points[i].x, total.y += points[i].y;
  return total.x * total.y;
}

class Field {
  void smoothCells();
  int size;
  double *cells, *next;
};

// CHECK: names.cpp:[[@LINE+4]]:{{.*}} copied unless present: this->cells in; this->next out
// CHECK: names.cpp:[[@LINE+9]]:{{.*}} reduces: + of sum [
void Field::smoothCells() {
#pragma loopgrid
  for (int i = 1; i < size; i++) {
    const double sum = cells[i - 1] + cells[i];
    next[i] = sum / 2;
  }
  double sum = 0;
#pragma loopgrid
  for (int i = 0; i < size; i++)
    sum += next[i];
  cells[0] = sum;
}

// CHECK: names.cpp:[[@LINE+3]]:{{.*}} loop over k reduces: + of product [
static float multiplyRows(int n, const float *a, const float *b) {
  float product = 0;
  for (int k = 0; k < n; k++)
    product += a[k] * b[k];
  return product;
}

// Clang emits an external function before it parses the directive that calls it.
// CHECK: names.cpp:[[@LINE+3]]:{{.*}} reduces: + of (unnamed in sumRow) [
float sumRow(int n, const float *a) {
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[k];
  return sum;
}

void reduceRows(int n, float *y, const float *a, const float *x) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    y[i] = multiplyRows(n, a + i * n, x);
#pragma loopgrid
  for (int i = 0; i < n; i++)
    y[i] = sumRow(n, a + i * n);
}
