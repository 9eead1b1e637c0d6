// Times a call by the wall clock.
#pragma timeOneCall

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <vector>

/// Returns the sorted times of repeated calls, in microseconds, after a warm-up. With BENCH_ONCE
/// set, for profilers, it makes only one call.
inline std::vector<double> timeCalls(const std::function<void()> &call, double warmUp = 2e4) {
  constexpr double minDuration = 6e4, maxDuration = 3e5;
  auto timeOneCall = [&] {
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  };
  const double first = timeOneCall();
  if (getenv("BENCH_ONCE"))
    return {first};
  // A first call that loads code can take the whole warm-up while the device sits idle.
  for (double elapsed = first < maxDuration ? 0 : first; elapsed < warmUp;)
    elapsed += timeOneCall();
  std::vector<double> times;
  for (double elapsed = 0; elapsed < (times.size() < 9 ? maxDuration : minDuration);)
    elapsed += times.emplace_back(timeOneCall());
  std::ranges::sort(times);
  return times;
}
