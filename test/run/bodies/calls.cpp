// A body may call any function that the file defines, with no annotation.
// RUN: %execute %s -O0 -std=c++17
// RUN: %execute %s -O2 -g -std=c++17
#include "check.h"
#include <algorithm>
#include <utility>

struct Point {
  float x, y;
  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  float computeDot(const Point &other) const { return x * other.x + y * other.y; }
};

template <int Exponent, class T>
T computePower(T base) {
  if constexpr (Exponent == 0)
    return 1;
  else
    return base * computePower<Exponent - 1>(base);
}

__attribute__((noinline)) std::pair<int, int> sortPair(int a, int b) {
  if (a > b)
    std::swap(a, b);
  return {a, b};
}

template <class Body>
void forEach(int n, Body body) {
#pragma acc parallel loop // expect: parallel launches=2
  for (int i = 0; i < n; i++)
    body(i);
}

void testFunctions(int n, int *a) {
#pragma acc parallel loop copy(a[0 : n])
  for (int i = 0; i < n; i++) {
    auto [low, high] = sortPair(a[i], i % 11);
    a[i] = std::min(computePower<3>(high), 500) + std::clamp(low, 2, 6);
  }
}

void testMemberFunctions(int n, Point *points, Point shift) {
#pragma acc parallel loop copy(points[0 : n])
  for (int i = 0; i < n; i++) {
    auto scalePoint = [&](float factor) {
      return Point{points[i].x * factor, points[i].y * factor};
    };
    points[i] = scalePoint(shift.computeDot(points[i])) + shift;
  }
}

int main() {
  const int n = 777;
  DEFINE_ARRAY(int, a, n, 1);
  testFunctions(n, a);
  PRINT_HASH("functions", a, n);
  int scale = 3;
  forEach(n, [=](int i) { a[i] *= scale; });
  forEach(n, [&](int i) { a[i] -= scale + i; });
  PRINT_HASH("lambdas", a, n);
  static Point points[n];
  for (int i = 0; i < n; i++)
    points[i] = {float(i % 13), float(i % 7)};
  testMemberFunctions(n, points, {2, 5});
  PRINT_HASH("members", points, n);
}
