// The host's polling loop for GPU completion.
#pragma once

#include <chrono>
#include <thread>

namespace loopgrid {

/// Spins, then yields, then sleeps until `isDone()`. On an H100 a sleep adds 15 to 350 µs of
/// latency, so sleeping starts only when that is under 1% of the elapsed time.
template <class Predicate>
void pollUntil(Predicate isDone) {
  using namespace std::chrono_literals;
  constexpr auto spinDuration = 500us;
  constexpr auto yieldDuration = 50ms;
  constexpr auto sleepDuration = 100us;

  if (isDone())
    return;
  const auto start = std::chrono::steady_clock::now();
  while (!isDone()) {
    const auto elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed > yieldDuration)
      std::this_thread::sleep_for(sleepDuration);
    else if (elapsed > spinDuration)
      std::this_thread::yield();
  }
}

} // namespace loopgrid
