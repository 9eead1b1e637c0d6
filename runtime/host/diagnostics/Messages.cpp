// Formats errors, warnings and the trace. Each line is one call, so threads do not interleave.
#include "host/diagnostics/Messages.h"

#include "host/diagnostics/KernelFailure.h"
#include "host/support/Settings.h"

#include <cstdio>
#include <cstdlib>
#include <format>
#include <mutex>
#include <set>

namespace loopgrid {
namespace {

void printDiagnostic(const char *severity, Site site, const char *text) {
  if (site.file == nullptr)
    std::fprintf(stderr, "loopgrid: %s: %s\n", severity, text);
  else if (site.line == 0)
    std::fprintf(stderr, "loopgrid: %s: %s: %s\n", severity, site.file, text);
  else
    std::fprintf(stderr, "loopgrid: %s: %s:%u: %s\n", severity, site.file, site.line, text);
}

/// Indexed by `abi::ScheduleKind`.
constexpr std::array scheduleNames{"serial",       "map",  "explicit", "row-teams",
                                   "column-teams", "tile", "cpu"};
static_assert(scheduleNames.size() == static_cast<size_t>(abi::ScheduleKind::Cpu) + 1);

} // namespace

void printError(const std::exception &error) {
  const bool isLocated = dynamic_cast<const LocatedError *>(&error) != nullptr;
  printDiagnostic("error", isLocated ? Site{} : currentSite, error.what());
}

void reportFatalError(const std::exception &error) noexcept {
  if (const auto *failure = dynamic_cast<const KernelFailure *>(&error))
    failure->repeatOnHost();
  static std::mutex exitMutex;
  exitMutex.lock(); // other failing threads block here until the process exits
  std::fflush(stdout);
  printError(error);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

void warnOnce(const std::string &text) {
  static std::mutex mutex;
  static auto &printed = *new std::set<std::string>; // outlives the program's static destructors
  const std::lock_guard lock(mutex);
  if (printed.insert(text).second)
    printDiagnostic("warning", currentSite, text.c_str());
}

void traceLaunch(DeviceKind device, uint32_t deviceNumber, const Geometry &geometry,
                 const char *reason) {
  if (!getSettings().trace)
    return;
  const Dim3 &grid = geometry.grid, &block = geometry.block;
  std::string line = std::format(
      "loopgrid: launch {}:{} device={} grid={},{},{} block={},{},{} variant={}{}",
      getFileName(currentSite), currentSite.line, getDeviceName(device), grid[0], grid[1], grid[2],
      block[0], block[1], block[2], scheduleNames[static_cast<size_t>(geometry.variant->info.kind)],
      geometry.isClamped ? " clamped=1" : "");
  if (reason != nullptr)
    line += std::format(" reason={}", reason);
  if (deviceNumber != 0)
    line += std::format(" number={}", deviceNumber);
  if (geometry.phaseCount > 1)
    line += std::format(" phases={}", geometry.phaseCount);
  if (getSettings().geometry.variant != 0)
    line += std::format(" variants={}", geometry.usableVariantCount);
  std::fprintf(stderr, "%s\n", line.c_str());
}

void traceSerial(const char *reason) {
  if (getSettings().trace)
    std::fprintf(stderr, "loopgrid: serial %s:%u reason=%s\n", getFileName(currentSite),
                 currentSite.line, reason);
}

void traceCopy(const char *destination, size_t bytes) {
  if (getSettings().trace)
    std::fprintf(stderr, "loopgrid: copy %s:%u to=%s bytes=%zu\n", getFileName(currentSite),
                 currentSite.line, destination, bytes);
}

} // namespace loopgrid
