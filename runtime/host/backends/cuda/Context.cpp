// Retains a primary context and makes it current.
#include "host/backends/cuda/Context.h"

#include "host/support/ProcessState.h"

namespace loopgrid::cuda {

Context::~Context() {
  if (retained)
    driver.primaryCtxRelease.callUnchecked(device);
}

ContextHandle Context::getHandle() {
  if (!retained) {
    const std::scoped_lock lock(initMutex);
    if (!retained) {
      const SignalBlocker signalBlocker; // the driver starts threads for a context
      ContextHandle primary = nullptr;
      driver.primaryCtxRetain(&primary, device);
      retained = primary;
    }
  }
  return retained;
}

void Context::bindToThread(bool replacesCurrent) {
  ContextHandle current = nullptr;
  driver.ctxGetCurrent(&current);
  if (current == nullptr || replacesCurrent)
    driver.ctxSetCurrent(getHandle());
}

Context::Scope::Scope(Context &context) : driver(context.driver) {
  ContextHandle required = context.getHandle();
  driver.ctxGetCurrent(&previous);
  hasSwitched = previous != required;
  if (hasSwitched)
    driver.ctxSetCurrent(required);
}

Context::Scope::~Scope() {
  if (hasSwitched)
    driver.ctxSetCurrent.callUnchecked(previous);
}

} // namespace loopgrid::cuda
