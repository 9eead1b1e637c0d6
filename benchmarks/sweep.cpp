// Times three nests from 10 to 10^8 elements, with their data on the host. The output has the
// driver's columns, with the size as the variant. Sizes that would take seconds are skipped.
#include "timing.h"

#include <cmath>
#include <cstdio>
#include <string>

static void computeTriad(int n, float *out, const float *a, const float *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    out[i] = a[i] + 3 * b[i];
}

static void computeJacobi(int n, float *out, const float *a, const float *) {
#pragma loopgrid
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      out[i * n + j] =
          (a[i * n + j - n] + a[i * n + j + n] + a[i * n + j - 1] + a[i * n + j + 1]) / 4;
}

static void computeProduct(int n, float *out, const float *a, const float *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      out[i * n + j] = sum;
    }
}

struct Nest {
  const char *name;
  void (*run)(int, float *, const float *, const float *);
  bool isSquare;
  double growth; ///< of the work, from one size to the next
  float (*getExpected)(int n, int p, const float *a, const float *b);
};

static const Nest nests[] = {
    {"triad", computeTriad, false, 10,
     [](int, int p, auto *a, auto *b) { return a[p] + 3 * b[p]; }},
    {"jacobi", computeJacobi, true, 10,
     [](int n, int p, auto *a, auto *) { return (a[p - n] + a[p + n] + a[p - 1] + a[p + 1]) / 4; }},
    {"product", computeProduct, true, 32,
     [](int n, int p, auto *a, auto *b) {
       float sum = 0;
       for (int k = 0; k < n; k++)
         sum += a[p / n * n + k] * b[k * n + p % n];
       return sum;
     }},
};

static void sweepSizes(const Nest &nest, float *out, const float *a, const float *b, int maxSize) {
  constexpr double timeLimitMicroseconds = 2e6;
  for (long size = 10; size <= maxSize; size *= 10) {
    const int n = nest.isSquare ? int(std::sqrt(size)) : int(size);
    // The values are small integers, so every order of summing gives the same bits.
    const int first = nest.isSquare ? n + 1 : 0, last = nest.isSquare ? n * n - n - 2 : n - 1;
    out[first] = out[last] = NAN;
    // Under `auto`, a product runs on the CPU until the savings exceed the GPU's start-up cost.
    const double warmUp = nest.growth > 10 && size >= 100'000 ? 5e5 : 2e4;
    const std::vector<double> times = timeCalls([&] { nest.run(n, out, a, b); }, warmUp);
    const bool isCorrect = out[first] == nest.getExpected(n, first, a, b) &&
                           out[last] == nest.getExpected(n, last, a, b);
    printf("%s\t%ld\t%.2f\t%.2f\t%zu\t-\t%s\n", nest.name, size, times[times.size() / 2], times[0],
           times.size(), isCorrect ? "ok" : "WRONG");
    fflush(stdout);
    if (times[0] * nest.growth > timeLimitMicroseconds)
      return;
  }
}

int main(int argc, char **argv) {
  constexpr int maxSize = 100'000'000;
  if (argc == 1) {
    for (const Nest &nest : nests)
      printf("%s\n", nest.name);
    return 0;
  }
  std::vector<float> out(maxSize), a(maxSize), b(maxSize);
  for (int i = 0; i < maxSize; i++) {
    a[i] = i % 7;
    b[i] = i % 11;
  }
  for (const Nest &nest : nests)
    if (std::find(argv + 1, argv + argc, std::string(nest.name)) != argv + argc)
      sweepSizes(nest, out.data(), a.data(), b.data(), maxSize);
}
