// Every real and complex function of libm, in both precisions, against the host's own.
// RUN: %execute %s -O2
// RUN: %execute %s -O1 -fno-math-errno -DFLOAT
#define _GNU_SOURCE
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef FLOAT
typedef float Real;
typedef float complex Complex;
#define M(name) name##f
static const double tolerance = 2e-5;
#else
typedef double Real;
typedef double complex Complex;
#define M(name) name
static const double tolerance = 1e-13;
#endif

// clang-format off
#define EXPRESSIONS(X) \
  X(M(acos)(x / 9)) X(M(acosh)(y + 1)) X(M(asin)(x / 9)) X(M(asinh)(x)) X(M(atan)(x)) \
  X(M(atan2)(x, y)) X(M(atanh)(x / 9)) X(M(cbrt)(x)) X(M(ceil)(x)) X(M(copysign)(y, x)) \
  X(M(cos)(x)) X(M(cosh)(x)) X(M(erf)(x)) X(M(erfc)(x)) X(M(exp)(x)) X(M(exp10)(x)) X(M(exp2)(x)) \
  X(M(expm1)(x)) X(M(fabs)(x)) X(M(fdim)(x, y)) X(M(floor)(x)) X(M(fma)(x, y, x)) X(M(fmax)(x, y)) \
  X(M(fmin)(x, y)) X(M(fmod)(x * 0x1p40F, y)) X(M(hypot)(x, y)) X(M(ilogb)(y)) X(M(j0)(x)) \
  X(M(j1)(x)) X(M(jn)(n, x)) X(M(ldexp)(x, n)) X(M(lgamma)(y)) X(M(llrint)(x)) X(M(llround)(x)) \
  X(M(log)(y)) X(M(log10)(y)) X(M(log1p)(y)) X(M(log2)(y)) X(M(logb)(y)) X(M(lrint)(x)) \
  X(M(lround)(x)) X(M(nan)("")) X(M(nearbyint)(x)) X(M(nextafter)(x, y) > x) X(M(pow)(y, x)) \
  X(M(remainder)(x, y)) X(M(rint)(x)) X(M(round)(x)) X(M(roundeven)(x)) X(M(scalbln)(x, n)) \
  X(M(scalbn)(x, n)) X(M(sin)(x)) X(M(sinh)(x)) X(M(sqrt)(y)) X(M(tan)(x)) X(M(tanh)(x)) \
  X(M(tgamma)(y)) X(M(trunc)(x)) X(M(y0)(y)) X(M(y1)(y)) X(M(yn)(n, y)) X(abs(n)) X(labs(n)) \
  X(M(__builtin_powi)(y, n)) X(fpclassify(x)) \
  X(M(frexp)(x, &integer)) X(integer) X(M(modf)(x, &real)) X(real) \
  X(M(remquo)(x, y, &integer)) X(integer % 8) X((M(sincos)(x, &real, &other), real)) X(other) \
  X(z * w) X(z / w) X(z / (w * 0x1p100F) * 0x1p100F) X(isinf(M(cabs)(w / (z - z))) != 0) \
  X(isinf(M(cabs)(M(cproj)(w / (z - z)) * w)) != 0) X(M(cabs)(z)) X(M(carg)(z)) X(M(conj)(z)) \
  X(M(cacos)(z)) X(M(cacosh)(z)) X(M(casin)(z)) X(M(casinh)(z)) X(M(catan)(z)) X(M(catanh)(z)) \
  X(M(ccos)(z)) X(M(ccosh)(z)) X(M(cexp)(z)) X(M(clog)(z)) X(M(cpow)(w, z / 4)) X(M(csin)(z)) \
  X(M(csinh)(z)) X(M(csqrt)(z)) X(M(ctan)(z)) X(M(ctanh)(z))
// clang-format on

#define NAME(expression) #expression,
static const char *const names[] = {EXPRESSIONS(NAME)};
enum { FunctionCount = sizeof names / sizeof names[0], SampleCount = 130 };

static void evaluateFunctions(int sample, Complex *out) {
  const int n = sample % 23 - 11;
  const Real x = (Real)(sample - 65) / 8;
  const Real y = (Real)(sample * 7 % 40 + 1) / 8;
  const Complex z = __builtin_complex(x / 2, (Real)n / 4 + (Real)0.125);
  const Complex w = __builtin_complex(y, x);
  int integer = 0;
  Real real = 0, other = 0;
#define STORE(expression) *out++ = (expression);
  EXPRESSIONS(STORE)
}

static int isClose(double complex actual, double complex expected) {
  return isnan(cabs(expected)) ? isnan(cabs(actual))
                               : cabs(actual - expected) <= tolerance * (cabs(expected) + 0.1);
}

int main(void) {
  static Complex results[SampleCount][FunctionCount];
#pragma acc parallel loop copyout(results)
  for (int sample = 0; sample < SampleCount; sample++)
    evaluateFunctions(sample, results[sample]);

  for (int sample = 0; sample < SampleCount; sample++) {
    Complex host[FunctionCount];
    evaluateFunctions(sample, host);
    for (int f = 0; f < FunctionCount; f++)
      if (!isClose(results[sample][f], host[f]))
        printf("sample %d: %s is %.17g%+.17gi, not %.17g%+.17gi\n", sample, names[f],
               creal(results[sample][f]), cimag(results[sample][f]), creal(host[f]),
               cimag(host[f]));
  }
  printf("%d functions checked\n", FunctionCount);
}
