// Products of complex numbers. The factors are powers of 1 + i, so any order gives the same bits.
// RUN: %execute %s -O2
#include "check.h"
#include <complex>

template <class Complex>
void testProduct(const char *type, int n) {
  DEFINE_ARRAY(float, signs, n, 1);
  Complex flat = {3, 1}, nested = {1, 2};
#pragma acc parallel loop reduction(* : flat) copy(flat)
  for (int i = 0; i < n; i++)
    flat *= i % 97 == 0 ? Complex{1, 1} : signs[i] > 0 ? Complex{0, 1} : Complex{0, -1};
#pragma acc parallel loop reduction(* : nested)
  for (int row = 0; row < 30; row++) {
#pragma acc loop reduction(* : nested)
    for (int i = 0; i < n; i++)
      nested = nested * (i == row ? Complex{1, -1} : Complex{0, 1});
  }
  for (const std::complex<double> result :
       {std::complex<double>(flat), std::complex<double>(nested)})
    printf("%s %g %g\n", type, result.real() + 0.0, result.imag() + 0.0);
}

int main() {
  testProduct<std::complex<float>>("std::complex<float>", 1001);
  testProduct<std::complex<double>>("std::complex<double>", 1001);
  testProduct<_Complex double>("_Complex double", 1001);
}
