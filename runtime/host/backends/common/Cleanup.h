// Driver calls made from destructors.
#pragma once

#include "host/support/Error.h"

namespace loopgrid {

/// Calls `cleanup`, and returns false if it throws `Error`. In a destructor the driver may be
/// deinitialized or the GPU may have faulted, and no caller can handle the error.
template <class Function>
bool tryCleanup(Function cleanup) noexcept {
  try {
    cleanup();
    return true;
  } catch (const Error &) {
    return false;
  }
}

} // namespace loopgrid
