// Downloads data before the host accesses it, and uploads host writes before the device does.
#include "host/launch/Coherence.h"

#include <cstring>

namespace loopgrid {
namespace {

/// False if the device holds no data that host code can need, so no stream has to be created.
bool isDeviceInUse(const LaunchContext &context) {
  return context.hasStream() || (context.accelerator != nullptr && !context.getData().empty());
}

/// `deviceptr` memory from an external allocator is recognized by being unreadable on the host.
bool isDeviceMemory(LaunchContext &context, Range range) {
  if (context.accelerator->pool.findBlock(range.begin).contains(range))
    return true;
  const bool mayBeExternal =
      std::ranges::any_of(context.scope, [&](const LaunchContext *enclosing) {
        const Address lowest = enclosing->clauses.getLowestDevicePointer();
        return lowest <= range.begin && context.accelerator->pool.findBlock(lowest).empty();
      });
  char byte = 0;
  return mayBeExternal && !context.memoryReader.tryRead(&byte, Range::fromSize(range.begin, 1));
}

void syncRangesToHost(LaunchContext &context, const RangeSet &ranges) {
  for (const Range range : ranges)
    context.getData().syncToHost(context.getStream(), range);
  context.getStream().waitForHostRange(allMemory);
}

/// The present data that this construct has used or that an enclosing clause names, transitively.
RangeSet collectPresentData(const LaunchContext &context) {
  RangeSet present;
  const DataEnvironment &data = context.getData();
  if (data.empty())
    return present;
  for (const Range mapping : context.usedMappings)
    data.findReachable(mapping, present);
  for (const LaunchContext *enclosing : context.scope)
    for (const Section &section : enclosing->clauses.getSections())
      if (section.isRetained && !section.isIndirect &&
          enclosing->accelerator == context.accelerator)
        data.findReachable(section.range, present);
  return present;
}

/// The present data that `operand` may access besides its own mapping.
RangeSet collectReachableData(const LaunchContext &context, const Operand &operand,
                              bool includeIndirect) {
  RangeSet reachable;
  if (context.accelerator == nullptr ||
      (!includeIndirect && (operand.isKnown || !operand.isOnHost())))
    return reachable;
  const Range accessed = includeIndirect ? allMemory : operand.getMayAccessRange();
  for (const Range range : collectPresentData(context))
    reachable.addRange(range & accessed);
  if (!operand.isOnHost())
    context.getData().findReachable(operand.getExtent(), reachable);
  return reachable;
}

} // namespace

void readCoherently(LaunchContext &context, char *destination, Range range, bool isSpeculative) {
  std::optional<MappingInfo> present;
  if (context.accelerator != nullptr) {
    present = context.getData().findMapping(range);
    if (!present && isDeviceMemory(context, range)) {
      context.getStream().copyToHost(destination, range);
      context.getStream().waitUntilIdle();
      return;
    }
    if (isDeviceInUse(context))
      context.getStream().waitForHostRange(range);
  }
  if (!isSpeculative || (present && present->range.contains(range))) {
    // Copying an atomic variable onto itself could overwrite another thread's store.
    if (destination != range.data())
      std::memmove(destination, range.data(), range.size());
  } else if (!context.memoryReader.tryRead(destination, range)) {
    std::memset(destination, 0, range.size());
    return;
  }
  if (present && (present->deviceWritten.overlapsRange(range) || !present->range.contains(range))) {
    flushHostWrites(context);
    context.getData().readFromDevice(context.getStream(), destination, range);
  }
  if (!context.implicitData.empty())
    context.implicitData.readFromDevice(context.getStream(), destination, range);
}

void writeCoherently(LaunchContext &context, Range range, const char *source) {
  commitStagedData(context);
  context.progress.hostHasWritten = true;
  context.inspections.invalidateRange(range);
  const std::optional<MappingInfo> present =
      context.accelerator != nullptr ? context.getData().findMapping(range) : std::nullopt;
  if (context.accelerator != nullptr && !present && isDeviceMemory(context, range)) {
    context.getStream().copyToDevice(range, source);
    return;
  }
  // Without `HostVisibleStores`, only an update or a copy-out changes present data's host copy.
  if (present && present->range.contains(range) && !context.hostDirty.overlapsRange(range) &&
      !context.hasPolicy(abi::HostVisibleStores) &&
      context.getData().writeOnDevice(context.getStream(), range, source)) {
    context.usedMappings.addRange(present->range);
    return;
  }
  // A write-back of implicit data may change the bytes at `source`.
  std::vector<char> saved;
  if (context.implicitData.isPartlyResident(range)) {
    if (range.overlapsRange(Range::fromSize(source, range.size()))) {
      saved.assign(source, source + range.size());
      source = saved.data();
    }
    context.implicitData.writeToDevice(context.getStream(), range, source);
  }
  if (isDeviceInUse(context))
    context.getStream().waitForHostRange(range);
  // Skip an unchanged value: the original program might not have stored here.
  if (source != range.data() && std::memcmp(range.data(), source, range.size()) != 0)
    std::memmove(range.data(), source, range.size());
  if (present)
    context.getData().syncToDevice(context.getStream(), range);
}

void flushForHostCall(LaunchContext &context, bool mayWrite) {
  if (mayWrite) {
    context.progress.hostHasWritten = true;
    context.inspections.clear();
    context.memoryReader.invalidateCache();
  }
  if (!isDeviceInUse(context))
    return;
  if (mayWrite)
    releaseImplicitData(context);
  else
    context.implicitData.writeBack(context.getStream(), allMemory);
  const RangeSet present = collectPresentData(context);
  for (const Range range : present)
    if (!context.hostDirty.contains(range)) {
      flushHostWrites(context);
      syncRangesToHost(context, present);
      break;
    }
  // The kernels' output must precede the call's.
  context.getStream().waitUntilIdle();
  if (mayWrite)
    for (const Range range : present)
      context.hostDirty.addRange(range);
}

void awaitKernelOutput(LaunchContext &context) {
  if (context.hasStream())
    context.getStream().waitForReports();
}

void syncOperandToHost(LaunchContext &context, const Operand &operand, bool includeIndirect) {
  if (!isDeviceInUse(context))
    return;
  Stream &stream = context.getStream();
  context.implicitData.writeBack(stream, includeIndirect ? allMemory : operand.getMayAccessRange());
  RangeSet stale;
  for (const Range range : collectReachableData(context, operand, includeIndirect))
    context.hostDirty.findGaps(range, stale);
  if (!operand.isOnHost())
    context.hostDirty.findGaps(operand.getExtent(), stale);
  if (!stale.empty())
    syncRangesToHost(context, stale);
  stream.waitForHostRange(allMemory);
}

void recordHostWrite(LaunchContext &context, const Operand &operand, bool includeIndirect) {
  const Range written = includeIndirect ? allMemory : operand.getMayWriteRange();
  if (written.empty())
    return;
  context.progress.hostHasWritten = true;
  context.inspections.invalidateRange(written);
  if (!context.implicitData.empty())
    context.implicitData.evictRange(context.getStream(), written);
  if (!operand.isOnHost())
    context.hostDirty.addRange(operand.written.hull);
  for (const Range range : collectReachableData(context, operand, includeIndirect))
    context.hostDirty.addRange(range & written);
}

void stagePresentData(LaunchContext &context) {
  if (context.accelerator == nullptr)
    return;
  DataEnvironment &data = context.getData();
  RangeSet unlisted;
  for (const Allocation &allocation : data.listAllocations())
    if (context.memoryReader.canRead(allocation.range))
      context.hostDirty.findGaps(allocation.range, unlisted);
  for (const Range range : unlisted)
    context.stagedData.stageRange(data, context.getStream(), range);
}

void commitStagedData(LaunchContext &context) {
  if (!context.stagedData.empty())
    context.stagedData.commitChanges(context.getData(), context.getStream());
}

void flushHostWrites(LaunchContext &context) {
  commitStagedData(context);
  for (const Range range : context.hostDirty)
    context.getData().syncToDevice(context.getStream(), range);
  context.hostDirty.clear();
}

void releaseImplicitData(LaunchContext &context) {
  if (context.implicitData.empty())
    return;
  context.implicitData.writeBack(context.getStream(), allMemory);
  context.implicitData.releaseBuffers(context.getStream());
}

} // namespace loopgrid
