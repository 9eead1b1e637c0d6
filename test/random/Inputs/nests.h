// Declarations for random nests, in the serial build and in Loopgrid's, which defines `_OPENACC`.
#pragma once

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SizeCount = 16, MaxArrays = 32, MaxLoopDepth = 8 };
/// The size of a vector or span over a whole array. Every element size divides it.
enum { ViewBytes = 48 << 15 };

typedef struct {
  long size[SizeCount];
  void *array[MaxArrays];
  /// The range of elements that the serial build accessed, for data clauses.
  long first[MaxArrays], count[MaxArrays];
  /// For each array, the three pointers of a `std::vector` over it.
  void *vector[MaxArrays][3];
  pthread_t mainThread;
} Input;

typedef struct {
  float x, y, z;
} Point;

#ifdef __cplusplus
extern "C" {
#endif
typedef void Nest(const Input *);
extern Nest *const serialNests[], *const testedNests[];

/// The serial build calls these around a loop that is declared independent.
void enterIndependentLoop(void);
void beginIteration(void);
void exitIndependentLoop(void);
/// The serial build calls these around an operation that rounds identically on every device.
void beginRounding(void);
void endRounding(void);
/// Discards the current run, whose result C leaves unspecified.
void discardUnspecifiedRun(void);

/// Adds 1 to an element of `Input::array[arrayIndex]`. Its body is opaque to Loopgrid.
void incrementElement(int arrayIndex, int elementIndex);
/// While this is positive, another thread calls `incrementElement` with its remainder and quotient
/// by `MaxArrays`, and then clears it.
extern int incrementRequest;
#ifdef __cplusplus
}
#endif

// The serial build reports no access that the C library or an aggregate copy makes.
#ifdef _OPENACC
#define CLEAR(to, count) memset(to, 0, (count) * sizeof *(to))
#define MOVE(to, from, count) memmove(to, from, (count) * sizeof *(to))
#define ASSIGN(to, from) ((to) = (from))
#define PRINT_AND_COUNT(count) printf("ab%n\n", &(count))
#define INCREMENT_IN_THREAD(arrayIndex, elementIndex)                                              \
  __atomic_store_n(&incrementRequest, (elementIndex) * MaxArrays + (arrayIndex),                   \
                   __ATOMIC_SEQ_CST);                                                              \
  while (__atomic_load_n(&incrementRequest, __ATOMIC_SEQ_CST) != 0)
#define SERIAL_ONLY(expression) ((void)0)
/// True only where the multiplication and subtraction fuse, if `product` is `factor * 0.1`.
#define HAS_FMA_RESIDUAL(factor, product) ((factor) * 0.1 - (product) > 0)
#else
#define CLEAR(to, count) moveBytes((char *)(to), NULL, (long)((count) * sizeof *(to)))
#define MOVE(to, from, count)                                                                      \
  moveBytes((char *)(to), (const char *)(from), (long)((count) * sizeof *(to)))
#define ASSIGN(to, from) MOVE(&(to), &(from), 1)
#define PRINT_AND_COUNT(count) (printf("ab\n"), (count) = 2)
#define INCREMENT_IN_THREAD(arrayIndex, elementIndex) incrementElement(arrayIndex, elementIndex)
#define SERIAL_ONLY(expression) (expression)
#define HAS_FMA_RESIDUAL(factor, product) 1
#endif

/// Gives a function's host code no FMA while its kernels have it, as with a GPU and a baseline CPU.
/// Such a function could not call the C++ library's `always_inline` functions.
#if defined(__FMA__) && !defined(__cplusplus)
#define HOST_WITHOUT_FMA __attribute__((target("no-fma,no-avx512f")))
#else
#define HOST_WITHOUT_FMA
#endif

/// Copies `count` bytes like `memmove`, or zeroes them if `from` is null.
static inline void moveBytes(char *to, const char *from, long count) {
  for (long step = 0; step < count; step++) {
    const long index = to < from ? step : count - 1 - step;
    to[index] = (char)(from ? from[index] : 0);
  }
}

static inline long minLong(long a, long b) { return a < b ? a : b; }
static inline long maxLong(long a, long b) { return a > b ? a : b; }

static inline int countHalvings(unsigned value) {
  int count = 0;
  for (value %= 64; value > 1; value /= 2)
    count++;
  return count;
}

/// Does not terminate if `value` is 0.
static inline int countCollatzSteps(unsigned long value) {
  int stepCount = 0;
  for (; value != 1; stepCount++)
    value = value & 1 ? 3 * value + 1 : value / 2;
  return stepCount;
}

/// The sign of a NaN is unspecified, and `printf` would show it.
static inline double replaceNan(double value) { return isnan(value) ? 777 : value; }

#define RETURN_ROUNDED(type, expression)                                                           \
  SERIAL_ONLY(beginRounding());                                                                    \
  const type result = (expression);                                                                \
  SERIAL_ONLY(endRounding());                                                                      \
  return result

static inline float narrowToFloat(double value) { RETURN_ROUNDED(float, (float)value); }
static inline double multiplyByTenth(double value) { RETURN_ROUNDED(double, value * 0.1); }
/// Sets `errno` if `value` is negative.
static inline double floorSquareRoot(double value) { RETURN_ROUNDED(double, floor(sqrt(value))); }
static inline int getGammaSign(int value) {
  RETURN_ROUNDED(int, ((void)lgamma(value % 8 - 4.5), signgam));
}

// User-defined functions whose symbol names collide with libm's.
static const int lookupTable[4] = {3, 1, 4, 1};
static inline double loadDouble(const double *array, int index) __asm__("y1");
static inline double loadDouble(const double *array, int index) { return array[index]; }
static inline float loadFloat(const float *array, int index) __asm__("y1f");
static inline float loadFloat(const float *array, int index) { return array[index]; }
static inline int loadInt(const int *array, int index) __asm__("yn");
static inline int loadInt(const int *array, int index) { return array[index]; }
static inline double addThree(double value) __asm__("y0");
static inline double addThree(double value) { return value + 3; }
static inline int lookUpTable(int index) __asm__("j0");
static inline int lookUpTable(int index) { return lookupTable[index & 3]; }
static inline int countBits(unsigned value) __asm__("j1");
static inline int countBits(unsigned value) { return value ? countBits(value / 2) + 1 : 0; }

#ifdef __cplusplus
#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <list>
#include <numeric>
#include <span>
#include <vector>

template <class T>
std::vector<T> &getVector(const Input *input, int arrayIndex) {
  return *(std::vector<T> *)input->vector[arrayIndex];
}
template <class T>
std::span<T> getSpan(const Input *input, int arrayIndex) {
  return {(T *)input->array[arrayIndex], ViewBytes / sizeof(T)};
}
template <class T>
auto getIterator(const Input *input, int arrayIndex) {
  return getVector<T>(input, arrayIndex).begin();
}
template <class T>
auto getReverseIterator(const Input *input, int arrayIndex) {
  return std::reverse_iterator((T *)input->array[arrayIndex]);
}

// The harness fills these objects word by word.
static_assert(sizeof(std::vector<int>) == 24 && sizeof(std::span<int>) == 16 &&
              sizeof(std::list<int>) == 24 && sizeof(std::reference_wrapper<int>) == 8);
#endif

// C leaves unspecified which of two opposite zeros `fmin` and `fmax` return.
#ifndef _OPENACC
static inline double checkZeros(double a, double b, double result) {
  if (a == 0 && b == 0 && !signbit(a) != !signbit(b))
    discardUnspecifiedRun();
  return result;
}
static inline double computeCheckedMin(double a, double b) { return checkZeros(a, b, fmin(a, b)); }
static inline double computeCheckedMax(double a, double b) { return checkZeros(a, b, fmax(a, b)); }
static inline float computeCheckedMinFloat(float a, float b) {
  return (float)computeCheckedMin(a, b);
}
static inline float computeCheckedMaxFloat(float a, float b) {
  return (float)computeCheckedMax(a, b);
}
// Variadic, because an argument may have a comma between template brackets.
#define fmin(...) computeCheckedMin(__VA_ARGS__)
#define fmax(...) computeCheckedMax(__VA_ARGS__)
#define fminf(...) computeCheckedMinFloat(__VA_ARGS__)
#define fmaxf(...) computeCheckedMaxFloat(__VA_ARGS__)
#endif
