// `errno` and `signgam` have their serial values in and after a parallel nest.
// RUN: %execute %s -O2 -D_GNU_SOURCE
#include "check.h"

#include <complex.h>
#include <errno.h>
#include <math.h>

enum { count = 2000, special_count = 16, pair_count = special_count * special_count };
static double x[count], y[count];
static int error_numbers[pair_count][14];

static void compute_logarithms(void) {
#pragma loopgrid
  for (int i = 0; i < count; i++)
    y[i] = log(x[i]);
}

static void test_last_error(int negative_index, int zero_index) {
  for (int i = 0; i < count; i++)
    x[i] = i == negative_index ? -1 : i != zero_index;
  errno = EINTR;
  compute_logarithms();
  printf("errno in the caller: %d\n", errno);

  errno = 0;
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < count / 100; i++)
    for (int j = 0; j < 100; j++)
      sum += x[i * 100 + j] < 1 ? isnan(sqrt(x[i * 100 + j])) : 0;
  printf("NaN count: %g\n", sum);
  printf("errno after a call: %d\n", errno);
}

static void test_skipped_call(double argument) {
  errno = 0;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    y[i] = x[i] > 5 ? log(argument) : 0;
  printf("errno without a call: %d\n", errno);
}

#define RECORD(column, call) (errno = 0, y[i] = (call), error_numbers[i][column] = errno)

static void test_special_values(void) {
  const double special[special_count] = {0,    -0.0,  1,     -1,     0.5,      -2.5,      2,   -3,
                                         2000, -2000, 1e300, 1e-300, INFINITY, -INFINITY, NAN, 90};
#pragma loopgrid
  for (int i = 0; i < pair_count; i++) {
    const double first = special[i / special_count], second = special[i % special_count];
    RECORD(0, acos(first));
    RECORD(1, atanh(first));
    RECORD(2, exp(first));
    RECORD(3, expf((float)first));
    RECORD(4, pow(first, second));
    RECORD(5, fmod(first, second));
    RECORD(6, atan2(first, second));
    RECORD(7, cosh(first));
    RECORD(8, ilogb(first));
    RECORD(9, nextafter(first, second));
    RECORD(10, log1p(first));
    RECORD(11, sqrt(first));
    RECORD(12, carg(__builtin_complex(first, second)));
    RECORD(13, crealf(cexpf(__builtin_complex((float)first, (float)second))));
  }
  PRINT_HASH("special values", error_numbers, pair_count);
}

static void test_signgam(void) {
  for (int i = 0; i < count; i++)
    x[i] = (count / 2.0 - i) * 0.25;
#pragma loopgrid
  for (int i = 0; i < count; i++) {
    const double logarithm = lgamma(x[i]);
    y[i] = isfinite(logarithm) ? signgam : 2 * signgam;
  }
  printf("signgam: %d\n", signgam);
  PRINT_HASH("signs", y, count);
}

int main(void) {
  test_last_error(-1, -1);
  test_last_error(count - 1, 5);
  test_last_error(5, 1200);
  test_skipped_call(x[5]);
  test_special_values();
  test_signgam();
}
