// libm in both precisions, to the accuracy of the vendors' libraries.
// RUN: %execute %s -O0 -DREAL=double -DSUFFIX= --tolerance=1e-12
// RUN: %execute %s -O2 -DREAL=float -DSUFFIX=f --tolerance=1e-4
#define _GNU_SOURCE
#include "check.h"
#include <math.h>

#ifndef REAL
#define REAL double
#define SUFFIX
#endif
#define JOIN(a, b) a##b
#define WITH_SUFFIX(name, suffix) JOIN(name, suffix)
#define F(name) WITH_SUFFIX(name, SUFFIX)

enum { n = 300, functionCount = 64 };
REAL results[functionCount][n];

// Stores each function's value at `x`, which is in (0, 1), in column `i` of `results`.
static void evaluateFunctions(REAL x, int i) {
  const REAL y = 1 + 3 * x;
  REAL integral, sine, cosine;
  int exponent, quotient;
  F(sincos)(y, &sine, &cosine);
  const REAL fraction = F(modf)(y, &integral), mantissa = F(frexp)(y, &exponent);
  const REAL modulus = F(remquo)(y, 0.75F, &quotient);
  // clang-format off
  const REAL values[functionCount] = {
      F(sin)(y), F(cos)(y), F(tan)(x), F(asin)(x), F(acos)(x), F(atan)(y), F(atan2)(x, y),
      F(sinh)(y), F(cosh)(y), F(tanh)(y), F(asinh)(y), F(acosh)(y), F(atanh)(x),
      F(exp)(y), F(exp2)(y), F(exp10)(y), F(expm1)(x), F(log)(y), F(log2)(y), F(log10)(y),
      F(log1p)(x), F(logb)(y), F(ilogb)(y), F(pow)(y, x), F(sqrt)(y), F(cbrt)(y), F(hypot)(x, y),
      F(erf)(x), F(erfc)(x), F(tgamma)(y), F(lgamma)(y + 2), F(j0)(x), F(j1)(x), F(y0)(y),
      F(floor)(y), F(ceil)(y), F(trunc)(y), F(round)(y), F(rint)(y), F(nearbyint)(y),
      F(lround)(y), F(llrint)(y), F(fmod)(y, 0.75F), F(remainder)(y, 0.75F), F(fabs)(x - y),
      F(fmin)(x, 0.5F), F(fmax)(x, 0.5F), F(fdim)(y, 2), F(fma)(x, y, y), F(copysign)(x, -y),
      F(ldexp)(x, i % 5), F(scalbn)(x, i % 3), F(nextafter)(x, y), isnan(x) + isfinite(y),
      sine, cosine, fraction, integral, mantissa, exponent, modulus, quotient};
  // clang-format on
  for (int f = 0; f < functionCount; f++)
    results[f][i] = values[f];
}

int main(void) {
#pragma acc parallel loop copyout(results)
  for (int i = 0; i < n; i++)
    evaluateFunctions((REAL)(i + 1) / 512, i);
  for (int f = 0; f < functionCount; f++) {
    double magnitude = 0;
    for (int i = 0; i < n; i++)
      magnitude += fabs((double)results[f][i]);
    printf("function %d: %.17g %.17g\n", f, magnitude, (double)results[f][100]);
  }
}
