// Each of these resembles a reduction, but depends on the order of its iterations.
// RUN: %execute %s -O1 -Wno-unused-variable
#include "check.h"

enum { n = 5000 };

#define TEST_LOOP(statements)                                                                      \
  do {                                                                                             \
    int s = 2, index = -1, last = -1;                                                              \
    _Pragma("loopgrid") for (int i = 0; i < n; i++) {                                              \
      const int x = a[i] + i / 100, y = b[i] + i / 90;                                             \
      statements;                                                                                  \
    }                                                                                              \
    printf("%s: %d %d %d\n", #statements, s, index, last);                                         \
  } while (0)

static void testSaturatingUpdates(const int *a, const int *b) {
  TEST_LOOP(if (s < 100) s++);
  TEST_LOOP(if (s < 100) s += x + y);
  TEST_LOOP(s += s > 1);
  TEST_LOOP(if (s < 5) s = s > x ? s : x);
}

static void testMultipleComparisons(const int *a, const int *b) {
  TEST_LOOP(if (x > s) s = x; else if (y > s) s = y);
  TEST_LOOP(const int old = s; if (y > s) s = y; if (x > old) s = x);
  TEST_LOOP(if (x > s) index = i; if (x >= s) last = i; s = x > s ? x : s);
  TEST_LOOP(if (x > s) {
    if (y % 7 == 0 || b[n - 1 - i] == 0)
      s = x;
    index = i;
  });
}

static void testGuardedSideEffects(const int *a, const int *b, int *marks) {
  TEST_LOOP(if (x > s) {
    if (y % 2)
      marks[n + i] = b[n - 1 - i];
    marks[i] = 0;
    s = x;
  });
  TEST_LOOP(if (x > s) {
    s = x;
    index = y % 2 ? b[n - 1 - i] : 0;
    marks[i]++;
  });
  TEST_LOOP(const int isGreater = x > s; if (isGreater || b[n - 1 - i] == 0) marks[i]++;
            if (isGreater) s = x);
  TEST_LOOP(if (i == 0) s = 0; if (!s || b[n - 1 - i] == 0) marks[i]++; s = s || x > 20);
}

static void testValidReduction(const int *a, const int *b) {
  float largest = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    const float x = (float)a[i], y = (float)(b[i] + i % 77);
    if (x > largest)
      largest = x;
    if (b[i] != 3 && y > largest)
      largest = y;
  }
  printf("two comparisons: %g\n", largest);
}

int main(void) {
  DEFINE_ARRAY(int, a, n, 1);
  DEFINE_ARRAY(int, b, n, 2);
  testSaturatingUpdates(a, b);
  testMultipleComparisons(a, b);
  DEFINE_ARRAY(int, marks, (size_t)2 * n, 3);
  testGuardedSideEffects(a, b, marks);
  PRINT_HASH("marks", marks, (size_t)2 * n);
  testValidReduction(a, b);
}
