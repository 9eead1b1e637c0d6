// Decides whether to offload a nest whose data is on the host. It uses estimates, never timings, so
// a program makes the same decisions on every run.
#pragma once

#include <atomic>
#include <cstdint>

namespace loopgrid {

/// Below this much `abi::Launch::work`, the serial loop takes less time than planning a launch.
inline constexpr double trivialWork = 16000;

struct WorkEstimate {
  double work = 0;          ///< as in `abi::Launch`
  double touchedBytes = 0;  ///< the size of its footprints
  double transferBytes = 0; ///< uploads and downloads, if it ran on the GPU
  uint32_t transferCount = 0;
  uint32_t hostThreads = 1;
  bool needsInspection = false; ///< before its data can be copied
};

/// The break-even (ski-rental) algorithm. Work stays on the host until the time that the GPU would
/// have saved exceeds the one-time costs: a construct's transfers, and the process's GPU start-up.
/// That takes at most twice the time of the optimal offline decision.
class BreakEvenTracker {
public:
  /// `processSavings` accumulates all constructs' estimated savings, net of their transfer times.
  bool shouldOffload(const WorkEstimate &estimate, bool gpuStarted,
                     std::atomic<double> &processSavings);

private:
  double savedSeconds = 0;    ///< by this construct's launches, before transfers
  double reportedSeconds = 0; ///< already added to `processSavings`
};

} // namespace loopgrid
