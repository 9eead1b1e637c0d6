// A launch on a GPU or a simulator.
#include "host/launch/Dispatch.h"

#include "host/diagnostics/Messages.h"
#include "host/diagnostics/profile/Profiler.h"
#include "host/launch/AddressTables.h"
#include "host/launch/Coherence.h"
#include "host/launch/Geometry.h"
#include "host/launch/SpeculativeReduction.h"
#include "host/support/Settings.h"

namespace loopgrid {
namespace {

bool isImplicit(const Operand &operand) {
  return operand.needsCopy() && !operand.isSpeculative && !operand.getExtent().empty();
}

GeometryRequest getGeometryRequest(const LaunchOptions &options, const DeviceLimits &limits,
                                   const abi::Launch &launch) {
  GeometryRequest request = getSettings().geometry;
  if (options.gangCount != 0)
    request.blockCount = options.gangCount;
  request.isGangPerIteration =
      launch.outerTripCount != 0 && options.gangCount >= launch.outerTripCount;
  if (options.workerCount != 0 || options.vectorLength != 0)
    request.blockSize = std::max<uint64_t>(options.workerCount, 1) *
                        (options.vectorLength != 0 ? options.vectorLength : limits.waveSize);
  return request;
}

/// Indirect arrays that are close on the host share a buffer, and so a transfer. So do those with
/// the same pointer, which a kernel cannot distinguish.
void reserveIndirectArrays(LaunchContext &context, std::span<const Operand> indirectArrays) {
  std::vector<std::pair<Address, Range>> extents;
  for (const Operand &operand : indirectArrays)
    if (isImplicit(operand))
      extents.emplace_back(operand.pointer, operand.getExtent());
  std::ranges::sort(extents, {}, &std::pair<Address, Range>::first);
  for (size_t index = 1; index < extents.size(); ++index)
    if (auto &[pointer, extent] = extents[index]; pointer == extents[index - 1].first)
      extent = extent | extents[index - 1].second;
  std::ranges::sort(extents, {}, [](const auto &entry) { return entry.second.begin; });
  for (auto next = extents.begin(); next != extents.end();) {
    Range cluster = next->second;
    for (; next != extents.end() && next->second.begin <= cluster.end + maxIndirectGapBytes; ++next)
      cluster = cluster | next->second;
    context.implicitData.reserveBuffer(context.getStream(), context.accelerator->allocator,
                                       cluster);
  }
}

/// Sets each implicit operand's `deviceOffset`, and fills `context.accesses`.
void reserveImplicitData(LaunchContext &context, const Operands &operands) {
  context.accesses.clear();
  if (operands.findOperand(isImplicit) == nullptr)
    return;
  ImplicitData &implicitData = context.implicitData;
  for (const Operand &array : operands.getArrays())
    if (isImplicit(array))
      implicitData.reserveBuffer(context.getStream(), context.accelerator->allocator,
                                 array.getExtent());
  reserveIndirectArrays(context, operands.getIndirectArrays());
  std::vector<profile::MappingEvent> events;
  for (Operand &operand : operands.getAll())
    if (isImplicit(operand)) {
      operand.deviceOffset = implicitData.getDeviceOffset(operand.getExtent());
      context.accesses.push_back({operand.read, normalizeBox(operand.written)});
      if (profiler != nullptr)
        events.push_back({operand.array, operand.array->name, operand.pointer, operand.getExtent(),
                          operand.deviceOffset});
    }
  if (profiler != nullptr)
    profiler->recordMappings(events, context.getId(), context.hasPolicy(abi::ImplicitMapping));
  if (!operands.getIndirectArrays().empty())
    std::ranges::sort(context.accesses, {},
                      [](const ImplicitAccess &access) { return access.read.begin; });
}

void recordEffects(LaunchContext &context, const Operands &operands) {
  DataEnvironment &data = context.getData();
  for (const Operand &operand : operands.getAll()) {
    context.inspections.invalidateRange(
        operands.hasUnknownIndirect(operand) ? allMemory : operand.getMayWriteRange());
    if (operand.residency != Residency::Present || operand.hasFlag(abi::ReadByHost))
      continue;
    context.usedMappings.addRange(operand.mapping);
    if (!operand.deviceWritten.contains(operand.written.hull & operand.mapping))
      data.recordDeviceWrite(operand.written.hull);
    if (operand.holdsPointers())
      data.recordIndirectAccess();
  }
  context.implicitData.recordWrites(context.accesses);
}

/// Whether the nest may write device memory from another allocator, such as `hipMallocManaged`.
bool mayWriteExternalMemory(const MemoryPool &pool, const Operands &operands) {
  const auto isExternal = [&](const Operand &operand) {
    if (operand.isOnHost())
      return false;
    const Address address =
        operand.isDeviceOnly() ? operand.pointer : operand.mapping.begin + operand.deviceOffset;
    return operands.hasUnknownIndirect(operand) ||
           (operand.hasFlag(abi::Writes) && pool.findBlock(address).empty());
  };
  return operands.findOperand(isExternal) != nullptr;
}

} // namespace

bool dispatchKernel(LaunchContext &context, const abi::Launch &launch, const Operands &operands,
                    const LoadedNest &loaded, uint32_t preconditions, const char *reason,
                    Range speculationBuffer) {
  const abi::Nest &nest = *launch.nest;
  abi::Launch checked = launch;
  checked.preconditions = preconditions;
  if (operands.findOperand(
          [](const Operand &operand) { return operand.deviceOffset % vectorBytes != 0; }))
    checked.preconditions &= ~abi::Aligned;
  const DeviceLimits &limits = context.accelerator->device->getLimits();
  const Range reductionRange = operands.getReductionRange();
  std::optional<Geometry> geometry = chooseGeometry(
      limits, checked, reductionRange.size(), getGeometryRequest(context.options, limits, launch),
      [&loaded](const abi::Variant &variant) { return loaded.getKernel(variant).resources; });
  if (!geometry || (!speculationBuffer.empty() && !hasPrivatizedReduction(*geometry)))
    return false;
  geometry->mayWriteExternalMemory = context.accelerator->type == DeviceKind::Amd &&
                                     mayWriteExternalMemory(context.accelerator->pool, operands);

  const bool staysResident = (nest.flags & abi::MayLaunchRepeatedly) != 0;
  // An upload shrinks the device-dirty ranges, so the operands' `deviceWritten` become stale.
  if (!context.hostDirty.empty()) {
    flushHostWrites(context);
    for (Operand &operand : operands.getAll())
      operand.deviceWritten = {};
  }
  reserveImplicitData(context, operands);
  const auto isWrittenInPlace = [](const Operand &operand) {
    return !operand.isOnHost() && !operand.getMayWriteRange().empty();
  };
  if ((nest.flags & abi::StoresPointers) != 0 && operands.findOperand(isWrittenInPlace) != nullptr)
    context.getData().recordPointerStores();
  const std::optional<AddressTables> tables = buildAddressTables(context, nest, operands);
  if (!tables)
    return false;
  if (!context.accesses.empty())
    context.implicitData.uploadInputs(context.getStream(), context.accesses, staysResident);

  std::vector<uint64_t> &slots = context.slots;
  slots.assign(launch.slots, launch.slots + nest.slotCount);
  for (const Operand &array : operands.getArrays())
    if (!array.hasFlag(abi::ReadByHost))
      slots[array.array->slot] = launch.slots[array.array->slot] + array.deviceOffset;
  slots[abi::ArrayReductionSlot] =
      reductionRange.empty()
          ? 0
          : reductionRange.begin + operands.getArrays()[nest.reductionArray].deviceOffset;
  slots[abi::ArrayReductionBytesSlot] = reductionRange.size();

  traceLaunch(context.accelerator->type, context.accelerator->deviceNumber, *geometry, reason);
  context.getStream().launchKernel(loaded.getKernel(*geometry->variant), *geometry, launch, slots,
                                   speculationBuffer, context.makeLaunchEvent(nest, reason),
                                   *tables);
  recordEffects(context, operands);
  if (!staysResident)
    releaseImplicitData(context);
  return true;
}

} // namespace loopgrid
