// The common entry code of the OpenACC library routines.
#pragma once

#include "host/diagnostics/Messages.h"
#include "host/directives/Construct.h"

#include <openacc.h>

namespace loopgrid {

constexpr DeviceKind toDeviceKind(acc_device_t type) { return static_cast<DeviceKind>(type); }
static_assert(toDeviceKind(acc_device_current) == DeviceKind::Current &&
              toDeviceKind(acc_device_nvidia) == DeviceKind::Nvidia &&
              toDeviceKind(acc_device_sim64) == DeviceKind::Sim64);
static_assert(acc_async_noval == asyncNoValue && acc_async_sync == asyncSync &&
              acc_async_default == asyncDefault);

/// One call of a routine. Messages show its `name` instead of a source location.
struct Routine {
  const char *name;

  /// Runs `body` with the calling thread's `DeviceSelection`.
  template <class Body>
  auto runBody(Body body) const noexcept {
    return enterRuntime({name}, [&] { return body(HostThread::getCurrent().selection); });
  }

  /// Executes a standalone directive. `addClauses` adds the clauses to its construct.
  template <class AddClauses>
  void executeDirective(abi::Directive directive, int async, AddClauses addClauses) const noexcept {
    enterRuntime({name}, [&] {
      Construct &construct = Construct::openDirective(directive, {name});
      construct.options.async = async;
      addClauses(construct);
      construct.enterDirective();
      construct.closeDirective();
    });
  }
};

} // namespace loopgrid
