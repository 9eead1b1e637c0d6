// Sums of complex numbers.
// RUN: %execute %s -O2
#include "check.h"
#include <complex>

using Complex = std::complex<double>;

Complex sumStdComplex(int n, const Complex *z) {
  Complex sum(1, 2);
#pragma loopgrid
  for (int i = 0; i < n; i++)
    sum += z[i] * Complex(i % 3, 1);
  return sum;
}

Complex sumBuiltinComplex(int n, const Complex *z) {
  float _Complex sum = 5;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    sum += __builtin_complex(float(z[i].real()), float(i % 4));
  return {__real__ sum, __imag__ sum};
}

int main() {
  const int n = 1500;
  DEFINE_ARRAY(Complex, z, n, 1);
  for (Complex sum : {sumStdComplex(n, z), sumBuiltinComplex(n, z)})
    printf("%.0f %.0f\n", sum.real(), sum.imag());
}
