// A body with many statements is analyzed by equivalence classes of accesses. It stays parallel,
// and a single dependence among the statements is still found.
// RUN: %execute %s -O1
#include "check.h"

// clang-format off
#define REPEAT_4(each, k) each(4 * (k)) each(4 * (k) + 1) each(4 * (k) + 2) each(4 * (k) + 3)
#define REPEAT_16(each, k) REPEAT_4(each, 4 * (k)) REPEAT_4(each, 4 * (k) + 1) REPEAT_4(each, 4 * (k) + 2) REPEAT_4(each, 4 * (k) + 3)
#define REPEAT_32(each) REPEAT_16(each, 0) REPEAT_16(each, 1)
#define FIELD(k) a[i * 32 + (k)] += b[i] * (k);
#define PLANE(k) a[(k) * n + i] += b[i] * (k);
#define GUARDED_PLANE(k) if (b[i] > (k) % 9) a[(k) * n + i] += (k);
#define BIN(k) a[b[(i + (k)) % 100] + (k)] += 1;
// clang-format on

// NOLINTBEGIN(readability-function-size,readability-function-cognitive-complexity)
__attribute__((noinline)) static void update_independent(int n, int *a, const int *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    REPEAT_32(FIELD)
  }
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    REPEAT_32(GUARDED_PLANE)
  }
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    REPEAT_16(BIN, 0)
  }
}

__attribute__((noinline)) static void update_dependent(int n, int *a, const int *b) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++) {
    REPEAT_32(FIELD)
    a[i * 32 + 32] = a[i * 32];
  }
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++) {
    REPEAT_32(PLANE)
    a[17 * n + i + 1] = a[i];
  }
}
// NOLINTEND(readability-function-size,readability-function-cognitive-complexity)

int main(void) {
  enum { n = 300 };
  DEFINE_ARRAY(int, a, 32 * n + 1, 1);
  DEFINE_ARRAY(int, b, n, 2);
  update_independent(n, a, b);
  PRINT_HASH("independent", a, 32 * n + 1);
  update_dependent(n, a, b);
  PRINT_HASH("dependent", a, 32 * n + 1);
}
