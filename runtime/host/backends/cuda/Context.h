// A GPU's primary context, which is shared with the program's CUDA code and libraries.
#pragma once

#include "host/backends/cuda/Driver.h"

#include <atomic>
#include <mutex>

namespace loopgrid::cuda {

/// Initialized lazily by the first `Scope`, since that takes hundreds of milliseconds.
class Context {
public:
  Context(const Driver &driver, int device) : driver(driver), device(device) {}
  ~Context();

  /// Makes the context current in the calling thread, and restores the previous one at its end.
  class Scope {
  public:
    explicit Scope(Context &context);
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

    const Driver *operator->() const { return &driver; }
    const Driver &operator*() const { return driver; }

  private:
    const Driver &driver;
    ContextHandle previous = nullptr;
    bool hasSwitched = false;
  };

  /// `context.makeCurrent()->call(...)` makes one driver call in this context.
  Scope makeCurrent() { return Scope(*this); }

  /// Implements `Device::bindToThread`. A `Scope` in a bound thread does not switch contexts.
  void bindToThread(bool replacesCurrent);

private:
  ContextHandle getHandle();

  const Driver &driver;
  int device;
  std::mutex initMutex;
  std::atomic<ContextHandle> retained = nullptr;
};

} // namespace loopgrid::cuda
