// Every reduction operator on every arithmetic type, several to a nest.
// RUN: %execute %s -O2 -std=c++17
#include "check.h"

// All values have the same sign, which exposes a wrong identity for min or max.
template <class T>
void testArithmetic(const char *type, int n, int sign) {
  DEFINE_ARRAY(T, a, n, 1);
  for (int i = 0; i < n; i++)
    a[i] = T(int64_t(sign) * (1 + pseudoRandomValue(i, 1, 9)));
  T sum = 3, product = 3, smallest = T(sign * 5L), largest = smallest, all = 1, any = 0;
#pragma acc parallel loop copyin(a[0 : n]) reduction(+ : sum) reduction(* : product)               \
    reduction(min : smallest) reduction(max : largest) reduction(&& : all) reduction(|| : any)
  for (int i = 0; i < n; i++) {
    sum += a[i];
    product *= i % 400 == 7 ? 2 : 1;
    smallest = a[i] < smallest ? a[i] : smallest;
    largest = a[i] > largest ? a[i] : largest;
    all = all && a[i];
    any = any || i == n - 1;
  }
  printf("%s %.17g %.17g %.17g %.17g %g %g\n", type, double(sum), double(product), double(smallest),
         double(largest), double(all), double(any));
}

template <class T>
void testBitwise(const char *type, int n) {
  T bitwiseAnd = T(-2), bitwiseOr = 2, parity = 5;
#pragma acc parallel loop reduction(& : bitwiseAnd) reduction(| : bitwiseOr) reduction(^ : parity)
  for (int i = 0; i < n; i++) {
    T bit = T(uint64_t(1) << (i % sizeof(T) * 8 + 6));
    bitwiseAnd &= T(~bit);
    bitwiseOr |= bit;
    parity ^= T(i * 0x9e3779b97f4a7c15U >> 7);
  }
  printf("%s %llx %llx %llx\n", type, (long long)bitwiseAnd, (long long)bitwiseOr,
         (long long)parity);
}

void testLogical(int n, int outlierIndex) {
  bool all = true, any = false;
#pragma acc parallel loop reduction(&& : all) reduction(|| : any)
  for (int i = 0; i < n; i++) {
    all = all && i != outlierIndex;
    any = any || i == outlierIndex;
  }
  printf("bool %d %d\n", all, any);
}

int main() {
  const int n = 1500;
  testArithmetic<int8_t>("int8", n, -1);
  testArithmetic<uint8_t>("uint8", n, 25);
  testArithmetic<int16_t>("int16", n, 1);
  testArithmetic<uint16_t>("uint16", n, 7000);
  testArithmetic<int32_t>("int32", n, -1);
  testArithmetic<uint32_t>("uint32", n, 400000000);
  testArithmetic<int64_t>("int64", n, -1000000000);
  testArithmetic<uint64_t>("uint64", n, -1);
  testArithmetic<float>("float", n, -1);
  testArithmetic<double>("double", n, 1);
  testBitwise<int8_t>("int8", n);
  testBitwise<uint16_t>("uint16", n);
  testBitwise<int32_t>("int32", n);
  testBitwise<uint64_t>("uint64", n);
  testLogical(n, n - 1);
  testLogical(n, n);
}
