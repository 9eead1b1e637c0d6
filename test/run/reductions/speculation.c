// Threads speculate code that the serial loop skips only if it terminates and cannot trap.
// RUN: %execute %s -O2 -std=gnu23
#include "check.h"
#include <stdbool.h>

enum { count = 3000 };

// Does not terminate if `x` is 0.
static int count_steps(unsigned long x) {
  int step_count = 0;
  for (; x != 1; step_count++)
    x = x & 1 ? 3 * x + 1 : x / 2;
  return step_count;
}

static unsigned long mix_bits(unsigned long x, unsigned long round_count) {
  for (unsigned long round = 0; round < round_count; round++)
    x = x * x + round;
  return x;
}

static unsigned long start[count] = {27}, round_counts[count];

// Recognition must not take exponential time in the number of updates.
#define CHECK(k)                                                                                   \
  if (values[i] & (k))                                                                             \
    valid = valid && values[i] != 10 + (k);
#define CHECK_4(k) CHECK(k) CHECK((k) + 1) CHECK((k) + 2) CHECK((k) + 3)
#define CHECK_16(k) CHECK_4(k) CHECK_4((k) + 4) CHECK_4((k) + 8) CHECK_4((k) + 12)
[[gnu::noinline]] int validate_values(const int *values, int value_count) {
  int valid = 1;
#pragma loopgrid
  for (int i = 0; i < value_count; i++) {
    CHECK_16(1) CHECK_16(17) CHECK_16(33)
  }
  return valid;
}

int main(void) {
  bool found = false;
#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    found = found || count_steps(start[i]) > 100;
  printf("%d\n", found);

  for (int i = 1; i < count; i++)
    round_counts[i] = 1UL << 60;
  bool all_zero = true;
#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    all_zero = all_zero && mix_bits(start[i], round_counts[i]) == 0;
  printf("%d\n", all_zero);

  long largest = -1;
  int step_count = 0;
#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    if ((long)start[i] > largest) {
      largest = (long)start[i];
      step_count = count_steps(start[i]);
    }
  printf("%ld %d\n", largest, step_count);

  // The trip count of this inner loop does not depend on the data.
  found = false;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    found = found || mix_bits(start[i], 40) % 3 == 0;
  printf("%d\n", found);

  DEFINE_ARRAY(int, values, count, 1);
  printf("%d\n", validate_values(values, count));
  values[2000] = 45;
  printf("%d\n", validate_values(values, count));
}
