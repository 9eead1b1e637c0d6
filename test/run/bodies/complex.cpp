// `std::complex` and `_Complex`, whose products and quotients call the compiler's runtime library.
// RUN: %execute %s -O0 --tolerance=1e-5
// RUN: %execute %s -O2 --tolerance=1e-5
#include "check.h"
#include <complex>

template <class T>
void testStdComplex(int n) {
  DEFINE_ARRAY(std::complex<T>, z, n, 1);
#pragma acc parallel loop copy(z[0 : n])
  for (int i = 0; i < n; i++) {
    std::complex<T> w(T(i % 5), 2);
    z[i] = z[i] * w + z[i] / w + std::conj(w) + std::abs(w) + std::exp(w);
  }
  for (int i = 0; i < n; i += 37)
    printf("%.9g %.9g\n", double(z[i].real()), double(z[i].imag()));
}

void testBuiltinComplex(int n) {
  DEFINE_ARRAY(double _Complex, z, n, 2);
#pragma acc parallel loop copy(z[0 : n])
  for (int i = 0; i < n; i++) {
    double _Complex w = {double(i % 5), 2};
    z[i] = (z[i] + 1) * w + z[i] / w;
  }
  for (int i = 0; i < n; i += 37)
    printf("%.9g %.9g\n", __real__ z[i], __imag__ z[i]);
}

int main() {
  testStdComplex<float>(400);
  testStdComplex<double>(400);
  testBuiltinComplex(400);
}
