// Each form of `atomic` gives the serial result, and is a single instruction where one exists.
// RUN: %loopgrid-cc %s %front-end | FileCheck %s
// RUN: %loopgrid-cc %s -o %t && %t > %t.out
// RUN: %loopgrid-c++ -x c++ -O2 %s -o %t && %t | diff - %t.out
// RUN: %clang %s -o %t && %t | diff - %t.out
#include <stdio.h>

#define PRAGMA(TEXT) _Pragma(#TEXT)
#define TEST_ATOMIC(TYPE, START, FORM, ...)                                                                \
  {                                                                                                \
    static TYPE cell[2] = {START, START};                                                          \
    double v = 0;                                                                                  \
    PRAGMA(acc atomic FORM) __VA_ARGS__;                                                           \
    printf("%s: %.9g %.9g %d\n", #__VA_ARGS__, (double)x, v, callCount);                               \
  }
#define x cell[1]

static int callCount;
static int getThree(void) { return ++callCount, 3; }

int main(void) {
  // CHECK: load atomic i32, {{.*}} monotonic
  TEST_ATOMIC(float, 1.5f, read, v = x)
  // CHECK: store atomic i64
  TEST_ATOMIC(double, 1, write, x = getThree())
  // CHECK: atomicrmw add {{.*}} i8 1 monotonic
  TEST_ATOMIC(unsigned char, 255, , x++)
  // CHECK: atomicrmw sub {{.*}} i16
  TEST_ATOMIC(short, 7, update, x = x - getThree())
  // CHECK: atomicrmw xor {{.*}} i64
  TEST_ATOMIC(long, 6, capture, v = x = getThree() ^ x)
  // CHECK: atomicrmw or
  TEST_ATOMIC(int, 4, capture, { v = x; x |= getThree(); })
  // CHECK: atomicrmw and
  TEST_ATOMIC(int, 6, capture, { x &= getThree(); v = x; })
  // CHECK: atomicrmw fsub {{.*}} double 1.0
  TEST_ATOMIC(double, 0.5, capture, v = x--)
  // CHECK: atomicrmw fadd {{.*}} float 2.5
  TEST_ATOMIC(float, 1, capture, v = x += 0.25)
  // CHECK: atomicrmw xchg
  TEST_ATOMIC(int, 9, capture, { v = x; x = getThree(); })

  // CHECK-NOT: atomicrmw
  // CHECK-COUNT-7: cmpxchg weak
  TEST_ATOMIC(float, 1, update, x += 0.1)
  TEST_ATOMIC(int, -3, update, x += 0.5)
  TEST_ATOMIC(int, 10, capture, v = x = getThree() - x)
  TEST_ATOMIC(double, 2, capture, { v = x; x = getThree() / x; })
  TEST_ATOMIC(char, 5, capture, { x <<= getThree(); v = x; })
  TEST_ATOMIC(int, 5, update, x *= getThree() + 1)
  TEST_ATOMIC(int, 64, update, x = x >> getThree())
}
