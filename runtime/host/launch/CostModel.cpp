// The cost model's estimates, in seconds.
#include "host/launch/CostModel.h"

#include <algorithm>

namespace loopgrid {
namespace {

// Approximate figures for a server core with SIMD, and for a data-center GPU on PCIe.
constexpr double coreWorkRate = 12e9;
constexpr double coreByteRate = 12e9;
constexpr double socketByteRate = 100e9;
constexpr double forkTime = 3e-6;
constexpr double inspectionRate = 4e9;

constexpr double gpuWorkRate = 10e12;
constexpr double gpuByteRate = 1.5e12;
constexpr double launchTime = 8.5e-6;
constexpr double copyTime = 8e-6;
constexpr double busByteRate = 22e9;
constexpr double gpuStartTime = 0.2;

double estimateHostTime(const WorkEstimate &estimate) {
  const auto estimateTime = [&](double threadCount) {
    return std::max(estimate.work / (coreWorkRate * threadCount),
                    estimate.touchedBytes / std::min(coreByteRate * threadCount, socketByteRate));
  };
  return std::min(estimateTime(1), forkTime + estimateTime(estimate.hostThreads));
}

double estimateKernelTime(const WorkEstimate &estimate) {
  return launchTime + std::max(estimate.work / gpuWorkRate, estimate.touchedBytes / gpuByteRate);
}

double estimateTransferTime(const WorkEstimate &estimate) {
  return estimate.transferCount * copyTime + estimate.transferBytes / busByteRate +
         (estimate.needsInspection ? estimate.work / inspectionRate : 0);
}

} // namespace

bool BreakEvenTracker::shouldOffload(const WorkEstimate &estimate, bool gpuStarted,
                                     std::atomic<double> &processSavings) {
  savedSeconds =
      std::max(0.0, savedSeconds + estimateHostTime(estimate) - estimateKernelTime(estimate));
  const double netSavings = savedSeconds - estimateTransferTime(estimate);
  if (netSavings <= 0 || gpuStarted)
    return netSavings > 0;
  const double increment = std::max(0.0, netSavings - reportedSeconds);
  reportedSeconds += increment;
  return processSavings.fetch_add(increment) + increment >= gpuStartTime;
}

} // namespace loopgrid
