// The building blocks of a suite's cases: random inputs, a timed call, and a check of its result.
#pragma once

#include "bench.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

struct Case {
  double tolerance;
  std::function<double(const entry &)> run; ///< returns the relative error
};

/// Returns the suite's cases by name. Each suite defines it.
std::map<std::string, Case> getCases();

/// Times repeated calls of `function`. Each case calls it once.
void measureCalls(const std::function<void()> &function);

template <class Result = void, class... Arguments>
Result callEntry(const entry &e, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(e.fn)(arguments...);
}

constexpr int threadCount = 16;

/// Calls `body(index, thread)` for `n` indices.
template <class Body>
void runInParallel(long n, Body body) {
  std::vector<std::jthread> pool(threadCount);
  for (int t = 0; t < threadCount; t++)
    pool[t] = std::jthread([=] {
      for (long i = n * t / threadCount, end = n * (t + 1) / threadCount; i < end; i++)
        body(i, t);
    });
}

/// Returns element `index` of the pseudorandom sequence `stream`, uniform in [0, 1).
inline double sampleUniform(uint64_t stream, uint64_t index) {
  uint64_t x = index + (stream << 40) + (1ULL << 44);
  for (int round = 0; round < 3; round++)
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  return (x >> 11) * 0x1p-53;
}

/// An array with the same values on the host and on the device, which is never freed.
template <class T>
struct Array {
  template <class Value>
  Array(long n, Value value)
      : host(new T[n]), device(static_cast<T *>(allocate_on_device(n * sizeof(T)))) {
    runInParallel(n, [&](long i, int) { host[i] = value(i); });
    copy_to_device(device, host, n * sizeof(T));
  }
  T *host, *device;
};

/// Returns a buffer that is large enough for any case's output.
inline Array<double> &getOutputBuffer() {
  static Array<double> array(1 << 27, [](long) { return 0; });
  return array;
}

/// Fills `n` outputs with NaN, times `produce(outputs)`, and returns the maximum absolute error
/// relative to the largest expected value. `getExpected(i)` is NaN where nothing may be written. It
/// is called only at multiples of `step`; the other elements only have to be written.
template <class T, class Produce, class GetExpected>
double measureAndCheck(long n, Produce produce, GetExpected getExpected, int step = 1) {
  T *actual = reinterpret_cast<T *>(getOutputBuffer().host),
    *device = reinterpret_cast<T *>(getOutputBuffer().device);
  runInParallel(n, [=](long i, int) { actual[i] = NAN; });
  copy_to_device(device, actual, n * sizeof(T));
  measureCalls([&] { produce(device); });
  copy_to_host(actual, device, n * sizeof(T));

  struct alignas(64) Largest {
    double error = 0, value = 0;
  } largest[threadCount];
  runInParallel(n, [&](long i, int t) {
    const double unchecked = std::isnan(actual[i]) ? 0 : actual[i];
    const double expected = step == 1 || i % step == 0 ? getExpected(i) : unchecked;
    if (std::isnan(expected) != std::isnan(actual[i]))
      largest[t].error = INFINITY;
    else if (!std::isnan(expected))
      largest[t] = {std::max(largest[t].error, std::abs(actual[i] - expected)),
                    std::max(largest[t].value, std::abs(expected))};
  });
  return std::ranges::max(largest, {}, &Largest::error).error /
         std::ranges::max(largest, {}, &Largest::value).value;
}
