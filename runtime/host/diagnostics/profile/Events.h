// The events that the rest of the runtime reports to the profiler.
#pragma once

#include "abi/Launch.h"
#include "host/support/Error.h"
#include "host/support/Range.h"

#include <optional>

namespace loopgrid::profile {

/// Identifies an open construct. It is never dereferenced.
using ConstructId = const void *;

/// One execution of a nest, on any device or as the serial loop.
struct LaunchEvent {
  const abi::Nest *nest = nullptr;
  Site constructSite;
  const char *reason = nullptr; ///< as in the trace
  double accessedBytes = 0;
  bool hasUnknownFootprint = false; ///< `accessedBytes` omits some operands
  std::vector<Address> pointers;    ///< of its operands
};

/// A host range that is about to get a device copy.
struct MappingEvent {
  const void *arrayId; ///< equal for an array and its indirect arrays
  const char *name;
  Address pointer;
  Range range;
  std::optional<Address> deviceOffset; ///< empty if the copy is not allocated yet
};

} // namespace loopgrid::profile
