// Complex multiplication and division, and the functions of <complex.h>. The two operators treat
// infinities as C's Annex G says; the functions are meant for finite arguments.
#include "device/Real.h"

namespace loopgrid::device {
namespace {

template <typename T>
struct Complex {
  T re, im;

  [[nodiscard]] bool isNan() const { return __builtin_isnan(re) && __builtin_isnan(im); }
  [[nodiscard]] bool isInfinite() const { return __builtin_isinf(re) || __builtin_isinf(im); }
  [[nodiscard]] bool isFinite() const { return __builtin_isfinite(re) && __builtin_isfinite(im); }
  [[nodiscard]] Complex getConjugate() const { return {re, -im}; }
  [[nodiscard]] Complex multiplyByI() const { return {-im, re}; }
  [[nodiscard]] Complex divideByI() const { return {im, -re}; }
  Complex operator*(T k) const { return {re * k, im * k}; }
  Complex operator*(Complex w) const { return {re * w.re - im * w.im, re * w.im + im * w.re}; }

  /// Replaces infinite parts by ±1, and NaNs and the finite part of an infinity by ±0.
  [[nodiscard]] Complex getDirection() const {
    const auto normalizePart = [this](T x) {
      if (isInfinite())
        return copysign(T(__builtin_isinf(x) ? 1 : 0), x);
      return __builtin_isnan(x) ? copysign(T{0}, x) : x;
    };
    return {normalizePart(re), normalizePart(im)};
  }
};

template <typename T>
constexpr T infinity = __builtin_inff();

template <typename T>
Complex<T> multiplyComplex(Complex<T> z, Complex<T> w) {
  const Complex<T> product = z * w;
  if (product.isNan() && (z.isInfinite() || w.isInfinite()))
    return z.getDirection() * w.getDirection() * infinity<T>;
  return product;
}

/// The square of any `float` fits a `double`.
Complex<float> divideFinite(Complex<float> z, Complex<float> w) {
  const Complex<double> divisor{w.re, w.im};
  const Complex<double> numerator = Complex<double>{z.re, z.im} * divisor.getConjugate();
  const double norm = divisor.re * divisor.re + divisor.im * divisor.im;
  return {static_cast<float>(numerator.re / norm), static_cast<float>(numerator.im / norm)};
}

/// Smith's method, which never squares the divisor.
Complex<double> divideFinite(Complex<double> z, Complex<double> w) {
  if (fabs(w.re) < fabs(w.im)) {
    z = z.divideByI();
    w = w.divideByI();
  }
  const double scale = fabs(w.re) > __DBL_MAX__ / 2 ? 0.5 : 1;
  z = z * scale;
  w = w * scale;
  const double ratio = w.im / w.re;
  const double denominator = w.im * ratio + w.re;
  return {(z.im * ratio + z.re) / denominator, (z.im - z.re * ratio) / denominator};
}

template <typename T>
Complex<T> divideComplex(Complex<T> z, Complex<T> w) {
  const Complex<T> quotient = divideFinite(z, w);
  if (!quotient.isNan())
    return quotient;
  if (w.re == 0 && w.im == 0)
    return z * copysign(infinity<T>, w.re);
  if (z.isInfinite() && w.isFinite())
    return z.getDirection() * w.getConjugate() * infinity<T>;
  if (w.isInfinite() && z.isFinite())
    return z * w.getDirection().getConjugate() * T{0};
  return quotient;
}

template <typename T>
Complex<T> cproj(Complex<T> z) {
  return z.isInfinite() ? Complex<T>{infinity<T>, copysign(T{0}, z.im)} : z;
}

template <typename T>
Complex<T> cexp(Complex<T> z) {
  const T modulus = exp(z.re);
  return {modulus * cos(z.im), z.im == 0 ? z.im : modulus * sin(z.im)};
}

template <typename T>
Complex<T> clog(Complex<T> z) {
  const T modulus = hypot(z.re, z.im);
  const bool isRealLarger = fabs(z.re) > fabs(z.im);
  const T major = isRealLarger ? z.re : z.im;
  const T minor = isRealLarger ? z.im : z.re;
  // Near the unit circle `log(modulus)` loses precision, so `modulus² - 1` goes to `log1p`.
  const bool isNearOne = modulus > T(0.75) && modulus < T(1.5);
  return {isNearOne ? log1p(fma(minor, minor, fma(major, major, T{-1}))) / 2 : log(modulus),
          atan2(z.im, z.re)};
}

template <typename T>
Complex<T> cpow(Complex<T> z, Complex<T> w) {
  if (z.re == 0 && z.im == 0 && w.re > 0)
    return {0, 0};
  return cexp(multiplyComplex(w, clog(z)));
}

template <typename T>
Complex<T> csqrt(Complex<T> z) {
  if (z.re == 0 && z.im == 0)
    return {0, z.im};
  const T major = sqrt(fabs(z.re) / 2 + hypot(z.re / 2, z.im / 2));
  const T minor = fabs(z.im) / (2 * major);
  return {z.re >= 0 ? major : minor, copysign(z.re >= 0 ? minor : major, z.im)};
}

template <typename T>
Complex<T> csinh(Complex<T> z) {
  return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)};
}

template <typename T>
Complex<T> ccosh(Complex<T> z) {
  return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)};
}

// This and the inverse functions use Kahan's formulas, which keep the branch cuts' signs.
template <typename T>
Complex<T> ctanh(Complex<T> z) {
  if (fabs(z.re) > 20)
    return {copysign(T{1}, z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * fabs(z.re))};
  const T tangent = tan(z.im);
  const T secantSquared = 1 + tangent * tangent;
  const T sine = sinh(z.re);
  const T denominator = 1 + secantSquared * sine * sine;
  return {secantSquared * sqrt(1 + sine * sine) * sine / denominator, tangent / denominator};
}

template <typename T>
Complex<T> casin(Complex<T> z) {
  const Complex<T> minus = csqrt<T>({1 - z.re, -z.im});
  const Complex<T> plus = csqrt<T>({1 + z.re, z.im});
  return {atan2(z.re, (minus * plus).re), asinh((minus.getConjugate() * plus).im)};
}

template <typename T>
Complex<T> cacos(Complex<T> z) {
  const Complex<T> minus = csqrt<T>({1 - z.re, -z.im});
  const Complex<T> plus = csqrt<T>({1 + z.re, z.im});
  return {2 * atan2(minus.re, plus.re), asinh((plus.getConjugate() * minus).im)};
}

template <typename T>
Complex<T> cacosh(Complex<T> z) {
  const Complex<T> angle = cacos(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <typename T>
Complex<T> catanh(Complex<T> z) {
  const T x = fabs(z.re);
  const T distance = hypot(1 - x, z.im);
  return {copysign(log1p(4 * (x / distance) / distance) / 4, z.re),
          atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

template <typename T>
Complex<T> unpackComplex(auto z) {
  return {__real__ z, __imag__ z};
}

template <typename T>
auto packComplex(Complex<T> z) {
  return __builtin_complex(z.re, z.im);
}

} // namespace
} // namespace loopgrid::device

namespace device = loopgrid::device;

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier): types, and the ABI's names
#define FUNCTION(T, name, result)                                                                  \
  _Complex T name(_Complex T argument) {                                                           \
    const auto z = device::unpackComplex<T>(argument);                                             \
    return device::packComplex(result);                                                            \
  }

#define OPERATOR(T, name, function)                                                                \
  _Complex T name(T a, T b, T c, T d) {                                                            \
    return device::packComplex(device::function<T>({a, b}, {c, d}));                               \
  }

#define DEFINE_COMPLEX(T, f, mode)                                                                 \
  OPERATOR(T, __mul##mode##3, multiplyComplex)                                                     \
  OPERATOR(T, __div##mode##3, divideComplex)                                                       \
  FUNCTION(T, cproj##f, cproj(z))                                                                  \
  FUNCTION(T, cexp##f, cexp(z))                                                                    \
  FUNCTION(T, clog##f, clog(z))                                                                    \
  FUNCTION(T, csqrt##f, csqrt(z))                                                                  \
  FUNCTION(T, csinh##f, csinh(z))                                                                  \
  FUNCTION(T, ccosh##f, ccosh(z))                                                                  \
  FUNCTION(T, ctanh##f, ctanh(z))                                                                  \
  FUNCTION(T, csin##f, csinh(z.multiplyByI()).divideByI())                                         \
  FUNCTION(T, ccos##f, ccosh(z.multiplyByI()))                                                     \
  FUNCTION(T, ctan##f, ctanh(z.multiplyByI()).divideByI())                                         \
  FUNCTION(T, casin##f, casin(z))                                                                  \
  FUNCTION(T, cacos##f, cacos(z))                                                                  \
  FUNCTION(T, catan##f, catanh(z.multiplyByI()).divideByI())                                       \
  FUNCTION(T, casinh##f, casin(z.multiplyByI()).divideByI())                                       \
  FUNCTION(T, cacosh##f, cacosh(z))                                                                \
  FUNCTION(T, catanh##f, catanh(z))                                                                \
  T cabs##f(_Complex T z) { return device::hypot(__real__ z, __imag__ z); }                        \
  T carg##f(_Complex T z) { return device::atan2(__imag__ z, __real__ z); }                        \
  _Complex T cpow##f(_Complex T z, _Complex T w) {                                                 \
    return device::packComplex(cpow(device::unpackComplex<T>(z), device::unpackComplex<T>(w)));    \
  }

extern "C" {
DEFINE_COMPLEX(float, f, sc)
DEFINE_COMPLEX(double, , dc)
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)
