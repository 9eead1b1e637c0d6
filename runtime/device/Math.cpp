// The part of libm that needs no vendor's library, and the part that some vendor's library lacks.
#include "device/Real.h"

#include <limits.h>

namespace device = loopgrid::device;

extern "C" double j0(double), j1(double), y0(double), y1(double);

namespace {

template <typename T>
T splitFraction(T x, T *integralPart) {
  *integralPart = device::trunc(x);
  return device::copysign(__builtin_isinf(x) ? T{0} : x - *integralPart, x);
}

/// Stores the quotient's sign and low three bits, as C requires.
template <typename T>
T divideWithQuotient(T x, T y, int *quotient) {
  const T remainder = device::remainder(x, y);
  const T divisor = device::fabs(y);
  const T ratio = device::fmod(device::fabs(x), 8 * divisor) / divisor;
  const T rounded = device::rint(ratio - (x < 0 ? -remainder : remainder) / divisor);
  const int magnitude = __builtin_isnan(rounded) ? 0 : static_cast<int>(rounded);
  *quotient = (x < 0) == (y < 0) ? magnitude : -magnitude;
  return remainder;
}

int clampToInt(long n) {
  return n < INT_MIN ? INT_MIN : n > INT_MAX ? INT_MAX : static_cast<int>(n);
}

/// Computes the Bessel function of `order` by recurrence from those of orders 0 and 1.
double recurUpward(double current, double next, unsigned order, double x) {
  for (unsigned k = 1; k < order && !__builtin_isinf(next); ++k) {
    const double following = 2.0 * k / x * next - current;
    current = next;
    next = following;
  }
  return order == 0 ? current : next;
}

/// Computes J for `order > x`, where the upward recurrence is unstable. The ratios of successive
/// orders form a continued fraction, and their product scales the value at a stable order.
double computeBesselAboveArgument(unsigned order, double x) {
  const auto stable = static_cast<unsigned>(x);
  double ratio = 0;
  double product = 1;
  for (unsigned k = order + 16 + static_cast<unsigned>(device::sqrt(40.0 * order)); k > stable;
       --k) {
    ratio = x / (2.0 * k - x * ratio);
    product *= k <= order ? ratio : 1;
  }
  return product * recurUpward(j0(x), j1(x), stable, x);
}

unsigned getMagnitude(int n) { return n < 0 ? 0U - n : n; }

double computeBesselJ(int n, double x) {
  const unsigned order = getMagnitude(n);
  const double absX = device::fabs(x);
  const double value = absX < order ? computeBesselAboveArgument(order, absX)
                                    : recurUpward(j0(absX), j1(absX), order, absX);
  return order % 2 == 1 && (n < 0) != (x < 0) ? -value : value;
}

double computeBesselY(int n, double x) {
  const double value = recurUpward(y0(x), y1(x), getMagnitude(n), x);
  return n < 0 && n % 2 != 0 ? -value : value;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTRUCTION(T, name)                                                                       \
  T name(T x) { return __builtin_##name(x); }
#define INSTRUCTION_OF_TWO(T, name)                                                                \
  T name(T x, T y) { return __builtin_##name(x, y); }
#define TO_INTEGER(T, name)                                                                        \
  long l##name(T x) { return static_cast<long>(__builtin_##name(x)); }                             \
  long long ll##name(T x) { return static_cast<long long>(__builtin_##name(x)); }

#define DEFINE_MATH(T, f)                                                                          \
  INSTRUCTION(T, ceil##f)                                                                          \
  INSTRUCTION(T, fabs##f)                                                                          \
  INSTRUCTION(T, floor##f)                                                                         \
  INSTRUCTION(T, nearbyint##f)                                                                     \
  INSTRUCTION(T, rint##f)                                                                          \
  INSTRUCTION(T, round##f)                                                                         \
  INSTRUCTION(T, roundeven##f)                                                                     \
  INSTRUCTION(T, sqrt##f)                                                                          \
  INSTRUCTION(T, trunc##f)                                                                         \
  INSTRUCTION_OF_TWO(T, copysign##f)                                                               \
  INSTRUCTION_OF_TWO(T, fmax##f)                                                                   \
  INSTRUCTION_OF_TWO(T, fmin##f)                                                                   \
  TO_INTEGER(T, rint##f)                                                                           \
  TO_INTEGER(T, round##f)                                                                          \
  T fma##f(T x, T y, T z) { return device::fma(x, y, z); }                                         \
  T fdim##f(T x, T y) { return x <= y ? 0 : x - y; }                                               \
  int __fpclassify##f(T x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); /* as in glibc */ }    \
  T nan##f(const char *) { return __builtin_nan##f(""); }                                          \
  T frexp##f(T x, int *exponent) { return __builtin_frexp##f(x, exponent); }                       \
  T ldexp##f(T x, int n) { return __builtin_ldexp##f(x, n); }                                      \
  T scalbn##f(T x, int n) { return ldexp##f(x, n); }                                               \
  T scalbln##f(T x, long n) { return ldexp##f(x, clampToInt(n)); }                                 \
  T modf##f(T x, T *integralPart) { return splitFraction(x, integralPart); }                       \
  T remquo##f(T x, T y, int *quotient) { return divideWithQuotient(x, y, quotient); }              \
  T jn##f(int n, T x) { return static_cast<T>(computeBesselJ(n, x)); }                             \
  T yn##f(int n, T x) { return static_cast<T>(computeBesselY(n, x)); }                             \
  void sincos##f(T x, T *sine, T *cosine) {                                                        \
    *sine = device::sin(x);                                                                        \
    *cosine = device::cos(x);                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
DEFINE_MATH(float, f)
DEFINE_MATH(double, )

int abs(int n) { return __builtin_abs(n); }
long labs(long n) { return __builtin_labs(n); }
long long llabs(long long n) { return __builtin_llabs(n); }
}
