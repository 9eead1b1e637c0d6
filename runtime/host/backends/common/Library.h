// A vendor's library, opened at run time so that one binary runs on machines with and without it.
#pragma once

#include <string>

namespace loopgrid {

inline constexpr const char *amdDriver = "libhsa-runtime64.so.1";
inline constexpr const char *nvidiaDriver = "libcuda.so.1";

/// It is never unloaded: vendor libraries keep threads and exit handlers.
class DriverLibrary {
public:
  /// Throws `Error` if the library is not installed.
  explicit DriverLibrary(const char *soname);
  DriverLibrary(const DriverLibrary &) = delete;
  DriverLibrary &operator=(const DriverLibrary &) = delete;
  virtual ~DriverLibrary() = default;

  template <class Signature>
  Signature *findFunction(const char *name) const {
    return reinterpret_cast<Signature *>(findSymbol(name));
  }

  /// Returns the library's message for `status`.
  virtual std::string describeStatus(int status) const = 0;

  /// Throws an `Error` that names the call and the cause.
  [[noreturn]] void throwError(const char *call, int status, const std::string &detail = {}) const;

private:
  void *findSymbol(const char *name) const;

  void *handle;
};

/// An entry point that returns a status, which is zero for success.
template <class Signature>
class DriverCall;

template <class Status, class... Args>
class DriverCall<Status(Args...)> {
public:
  DriverCall(const DriverLibrary &library, const char *name)
      : library(library), name(name), function(library.findFunction<Status(Args...)>(name)) {}

  void operator()(Args... args) const { checkStatus(function(args...)); }

  /// For callers that expect some failures, and for destructors.
  Status callUnchecked(Args... args) const { return function(args...); }

  void checkStatus(Status status) const {
    if (status != Status{})
      throwError(status);
  }
  [[noreturn]] void throwError(Status status, const std::string &detail = {}) const {
    library.throwError(name, static_cast<int>(status), detail);
  }

private:
  const DriverLibrary &library;
  const char *name;
  Status (*function)(Args...);
};

} // namespace loopgrid
