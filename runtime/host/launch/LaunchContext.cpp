#include "host/launch/LaunchContext.h"

#include "host/diagnostics/profile/Profiler.h"

namespace loopgrid {

bool LaunchContext::mayChooseDevice() const {
  if (!selection.isAutomatic() || options.defaultPresent)
    return false;
  return hasPolicy(abi::CostBasedPlacement) ||
         (!selection.hasReportedType &&
          std::ranges::all_of(scope, &DataClauses::empty, &LaunchContext::clauses));
}

bool LaunchContext::isDevicePointer(Address pointer) const {
  return std::ranges::any_of(scope, [&](const LaunchContext *enclosing) {
    return enclosing->options.enabled && enclosing->clauses.isDevicePointer(pointer);
  });
}

Range LaunchContext::getClauseBounds(Address pointer) const {
  Range innermost;
  for (const LaunchContext *enclosing : scope)
    if (const Range bounds = enclosing->clauses.getBounds(pointer); !bounds.empty())
      innermost = bounds;
  return innermost;
}

profile::LaunchEvent LaunchContext::makeLaunchEvent(const abi::Nest &nest,
                                                    const char *reason) const {
  profile::LaunchEvent event{&nest, site, reason, 0, false, {}};
  if (profiler == nullptr)
    return event;
  for (const Operand &operand : operands) {
    if (operand.hasFlag(abi::ReadByHost))
      continue;
    if (operand.isCopyable)
      event.accessedBytes += operand.read.size() + operand.written.countBytes();
    event.hasUnknownFootprint |=
        !operand.isCopyable || (operand.holdsPointers() && operands.size() == nest.arrayCount);
    event.pointers.push_back(operand.pointer);
  }
  return event;
}

Stream &LaunchContext::getStream() {
  if (cachedStream == nullptr)
    cachedStream = &selection.getStream(*accelerator, options.async);
  return *cachedStream;
}

void LaunchContext::enterClauses() {
  clauses.mapSections(*accelerator, getStream(), Lifetime::Structured, progress.hostHasWritten);
  progress.clausesEntered = true;
}

void LaunchContext::resetContext() {
  options = {};
  progress = {};
  clauses.clear();
  inspections.clear();
  usedMappings.clear();
  firstprivateRanges.clear();
  memoryReader.invalidateCache();
  accelerator = nullptr;
  cachedStream = nullptr;
}

} // namespace loopgrid
