// Under the bare pragma, an exception or an exit leaves the data as the serial loop would.
// RUN: %execute %s -O0
// RUN: %execute %s -O2
#include "check.h"

#include <stdexcept>
#include <vector>

namespace {

using Vector = std::vector<int>;
constexpr int n = 700;
Vector a(n);

void testAffineThrow(const Vector &from, int count) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < count; i++)
    a.at(i) += from.at(i);
}

void testInspectedThrow(const Vector &from, const Vector &indices) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < n; i++)
    a[i] += from.at(indices[i]);
}

// The fourth step throws, while the first three have left `a` on the device.
void testThrowInTimeLoop(Vector &b, int limit) {
#pragma loopgrid // expect: parallel launches=7
  for (int step = 0; step < 9; step++) {
    for (int i = 0; i < n; i++)
      b[i] = a[n - 1 - i];
    for (int i = 0; i < n; i++) {
      if (i == 400 && step == limit)
        throw std::runtime_error("diverged");
      a[i] = b[i] / 2 + step;
    }
  }
}

void testExit(const Vector &from) {
#pragma loopgrid // expect: parallel launches=1
  for (int i = 0; i < n; i++) {
    if (from[i] < 0)
      std::exit(0);
    a[i] -= from[i];
  }
}

template <class Call>
void callAndCatch(Call call) {
  try {
    call();
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
  PRINT_HASH("a", a.data(), n);
}

} // namespace

int main() {
  Vector b(n), indices(n);
  FILL_ARRAY(b, n, 1);
  FILL_ARRAY(indices, n, 2);
  callAndCatch([&] { testAffineThrow(b, n); });
  callAndCatch([&] { testAffineThrow(b, n + 5000000); });
  callAndCatch([&] { testInspectedThrow(b, indices); });
  indices[300] = 1 << 30;
  callAndCatch([&] { testInspectedThrow(b, indices); });
  callAndCatch([&] { testThrowInTimeLoop(b, 3); });
  std::atexit([] { PRINT_HASH("at exit", a.data(), n); });
  testExit(b);
  b[500] = -1;
  testExit(b);
  return 1;
}
