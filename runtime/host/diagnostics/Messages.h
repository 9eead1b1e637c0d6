// Everything that the runtime writes to stderr: errors, warnings and the trace.
#pragma once

#include "host/support/DeviceKind.h"
#include "host/support/Error.h"
#include "host/support/GeometryTypes.h"
#include "host/support/ProcessState.h"

#include <cstring>
#include <string>

namespace loopgrid {

/// The directive or library routine that this thread is executing. A routine has line 0.
inline constinit thread_local Site currentSite;

/// The value of `errno` when this thread entered the runtime.
inline constinit thread_local int programErrno = 0;

inline const char *getFileName(Site site) {
  const char *slash = std::strrchr(site.file, '/');
  return slash != nullptr ? slash + 1 : site.file;
}

/// An error whose message starts with its own source location.
struct LocatedError : Error {
  using Error::Error;
};

void printError(const std::exception &error);

/// Prints the error and ends the program, without running exit handlers that may use a device.
/// A `KernelFailure` ends it as the kernel's call would have.
[[noreturn]] void reportFatalError(const std::exception &error) noexcept;

/// Wraps the body of every exported function.
template <class Body>
auto enterRuntime(Site site, Body body) noexcept {
  const ErrnoGuard errnoGuard;
  programErrno = errnoGuard.getSavedErrno();
  currentSite = site;
  try {
    const ForkGuard forkGuard(ForkGuard::Mode::RuntimeCode);
    return body();
  } catch (const std::exception &error) {
    reportFatalError(error);
  }
}

/// Prints a warning unless one with the same text has been printed.
void warnOnce(const std::string &text);

// These print only under LOOPGRID_TRACE=1. `reason` says why a nest fell back to a slower target.
void traceLaunch(DeviceKind device, uint32_t deviceNumber, const Geometry &geometry,
                 const char *reason);
void traceSerial(const char *reason);
void traceCopy(const char *destination, size_t bytes);

} // namespace loopgrid
