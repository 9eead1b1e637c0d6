#include "host/launch/Operands.h"

#include "host/devices/HostBlocks.h"
#include "host/launch/Coherence.h"
#include "host/launch/SpeculativeReduction.h"

namespace loopgrid {
namespace {

/// Restricts an `operand` with an unknown footprint to `bounds`.
void applyBounds(Operand &operand, Range bounds) {
  if (operand.isKnown || bounds.empty())
    return;
  if (!operand.isBounded) {
    operand.read = allMemory;
    operand.written.hull = operand.getMayWriteRange();
  }
  operand.read = operand.read & bounds;
  operand.written.hull = operand.written.hull & bounds;
  operand.isBounded = true;
}

/// The same, for `bounds` that may be copied instead of the footprint.
void applyCopyableBounds(Operand &operand, Range bounds) {
  applyBounds(operand, bounds);
  operand.isCopyable |= !bounds.empty();
}

/// Downloads the read range of a device-only `operand` to `copy`. Returns its host base pointer.
Address downloadOperand(Stream &stream, const Operand &operand, std::unique_ptr<char[]> &copy) {
  constexpr size_t alignment = 256; // the maximum alignment that code may assume
  const Range read = operand.read;
  copy = std::make_unique_for_overwrite<char[]>(read.size() + alignment);
  const Address begin = toAddress(copy.get()) + (read.begin - toAddress(copy.get())) % alignment;
  stream.copyToHost(Range::fromSize(begin, read.size()), read.begin);
  stream.waitUntilIdle();
  return operand.pointer + (begin - read.begin);
}

} // namespace

Operands::Operands(LaunchContext &context, const abi::Launch &launch)
    : context(context), launch(launch) {
  resolveOperands();
}

void Operands::resolveOperands() {
  const abi::Nest &nest = *launch.nest;
  const Inspection *inspection = context.inspections.findResult(launch);
  std::vector<Operand> &operands = context.operands;
  operands.clear();
  isInspected = areIndirectKnown = inspection != nullptr;
  isSpeculationUnsafe = false;
  for (uint32_t index = 0; index < nest.arrayCount; ++index) {
    const abi::Array &array = nest.arrays[index];
    const abi::Footprint &footprint = launch.footprints[index];
    const bool isUnknown = footprint.isKnown == 0;
    const bool isComputed = isInspected && inspection->footprints[index].isKnown != 0;
    const bool isSpeculated = isUnknown && (array.flags & abi::Speculated) != 0;
    const bool isDeviceDependent = isUnknown && (array.flags & abi::DeviceDependent) != 0 &&
                                   (array.flags & abi::HoldsPointers) == 0;
    if (const std::optional<Operand> fromBounds = isSpeculated || isDeviceDependent
                                                      ? resolveFromBounds(array, footprint)
                                                      : std::nullopt) {
      operands.push_back(*fromBounds);
    } else {
      isSpeculationUnsafe |= isSpeculated;
      Operand &operand = operands.emplace_back(createOperand(array, footprint));
      if (isDeviceDependent)
        resolveResidency(operand);
      if (!isDeviceDependent || !operand.isCopyable) {
        operand = createOperand(array, isUnknown && isComputed ? inspection->footprints[index]
                                                               : footprint);
        resolveResidency(operand);
        operand.isForCpuOnly = isUnknown && operand.hasFlag(abi::DeviceDependent);
      }
    }
    if (isInspected && operands.back().holdsPointers() && !isComputed)
      areIndirectKnown = false;
  }
  if (areIndirectKnown)
    for (const Operand &indirect : inspection->indirectArrays)
      resolveResidency(operands.emplace_back(indirect));
}

std::vector<Operand> Operands::resolveUnaliasedScalars() const {
  static constexpr abi::Array scalar{.name = "(scalar)", .flags = abi::ReadByHost};
  std::vector<Operand> scalars;
  for (const abi::Footprint &footprint :
       std::span(launch.footprints + launch.nest->arrayCount, launch.unaliasedScalarCount))
    resolveResidency(scalars.emplace_back(createOperand(scalar, footprint)));
  return scalars;
}

/// Returns an operand whose footprint is its bounds, if all bytes within them are readable.
std::optional<Operand> Operands::resolveFromBounds(const abi::Array &array,
                                                   const abi::Footprint &footprint) const {
  Operand operand = createOperand(array, footprint);
  const Range bounds = operand.getExtent();
  if (!operand.isBounded)
    return std::nullopt;
  resolveResidency(operand);
  if (operand.isOnHost() ? !context.memoryReader.canRead(bounds) : operand.getExtent() != bounds)
    return std::nullopt;
  operand.isCopyable = true;
  return operand;
}

Operand Operands::createOperand(const abi::Array &array, const abi::Footprint &footprint) const {
  Operand operand;
  operand.array = &array;
  operand.pointer = toAddress(footprint.pointer);
  operand.isKnown = operand.isCopyable = footprint.isKnown != 0 || footprint.pointer == nullptr;
  operand.isBounded = operand.isKnown || footprint.isBounded != 0;
  if (!operand.isBounded || footprint.pointer == nullptr)
    return operand;
  operand.read = getSpanRange(operand.pointer, footprint.read);
  operand.written.hull = getSpanRange(operand.pointer, footprint.written);
  if (operand.isKnown && !operand.written.hull.empty()) {
    operand.written.runBytes = footprint.runBytes;
    operand.written.count = footprint.count;
    operand.written.pitch = footprint.pitch;
  }
  return operand;
}

void Operands::resolveResidency(Operand &operand) const {
  if (operand.isKnown && operand.getExtent().empty())
    return;
  if (const Accelerator *accelerator = context.accelerator) {
    const bool isDevicePointer =
        operand.pointerAddress == 0 && context.isDevicePointer(operand.pointer);
    if (!isDevicePointer)
      if (const std::optional<MappingInfo> mapping = findMapping(operand))
        return applyMapping(operand, *mapping);
    const Address start = operand.isKnown ? operand.getExtent().begin : operand.pointer;
    const Range allocation =
        isDevicePointer && operand.isKnown ? Range{} : accelerator->pool.findBlock(start);
    if (isDevicePointer || !allocation.empty()) {
      operand.residency = Residency::DeviceOnly;
      return applyCopyableBounds(operand, allocation);
    }
  }
  if (operand.isKnown)
    return;
  applyCopyableBounds(operand, context.getClauseBounds(operand.pointer));
  if (!operand.isCopyable)
    applyBounds(operand, findHostBlock(operand.pointer));
}

std::optional<MappingInfo> Operands::findMapping(const Operand &operand) const {
  const DataEnvironment &data = context.getData();
  if (operand.isKnown)
    return data.findMapping(operand.getExtent());
  // A clause's section may have been present already, under another pointer.
  const Range clauseBounds = context.getClauseBounds(operand.pointer);
  const std::optional<MappingInfo> mapping =
      clauseBounds.empty() ? std::nullopt : data.findMapping(clauseBounds);
  return mapping ? mapping : data.findByPointer(operand.pointer);
}

void Operands::applyMapping(Operand &operand, const MappingInfo &mapping) const {
  operand.mapping = mapping.range;
  operand.deviceWritten = mapping.deviceWritten;
  operand.deviceOffset = mapping.deviceOffset;
  applyCopyableBounds(operand, mapping.range);
  operand.residency = Residency::Present;
  if (mapping.range.contains(operand.getExtent()))
    return;
  // If the footprint may be an over-approximation, trust the data clause's section.
  const bool isTrusted = operand.pointerAddress == 0 && operand.hasFlag(abi::IsVariable) &&
                         !context.hasPolicy(abi::ImplicitMapping);
  const bool writesOutside =
      operand.written.isExact() && !mapping.range.contains(operand.written.hull);
  const bool spansMappings =
      context.getData().findMapping({mapping.range.end, operand.getExtent().end}).has_value();
  if (!isTrusted || writesOutside || spansMappings)
    operand.residency = Residency::PartlyPresent;
}

void Operands::runInspector() {
  const abi::Nest &nest = *launch.nest;
  if (isInspected || isInspectionInvalid || nest.inspector == nullptr)
    return;
  const auto isUninspectable = [&](const Operand &operand) {
    return operand.isInspected() && operand.isDeviceOnly() &&
           (!operand.isCopyable || operand.hasFlag(abi::HoldsPointers));
  };
  if (findOperand(isUninspectable) != nullptr ||
      invalidatesInspection(getAll(), nest.arrayCount, true))
    return;
  std::vector<uint64_t> slots(launch.slots, launch.slots + nest.slotCount);
  std::vector<std::unique_ptr<char[]>> copies;
  for (const Operand &operand : getArrays()) {
    if (!operand.isInspected())
      continue;
    if (!operand.isDeviceOnly()) {
      syncOperandToHost(context, operand, operand.hasFlag(abi::IndirectInspected));
      continue;
    }
    flushHostWrites(context); // it may be the device address of present data
    slots[operand.array->slot] =
        downloadOperand(context.getStream(), operand, copies.emplace_back());
  }
  context.inspections.runInspector(launch, slots.data());
  resolveOperands();
  isInspectionInvalid = invalidatesInspection(getAll(), nest.arrayCount, false);
  if (isInspectionInvalid) {
    context.inspections.discardNewest();
    resolveOperands();
  } else if (nest.arrayReduction != nullptr)
    recordReductionFootprint(nest, getArrays()[nest.reductionArray]);
}

const Operand *Operands::findUnknownFootprint() const {
  return findOperand([&](const Operand &operand) {
    return operand.needsCopy() && (!operand.isCopyable || operand.isForCpuOnly ||
                                   (hasUnknownIndirect(operand) && !operand.getExtent().empty()));
  });
}

const Operand *Operands::findUnreadable() const {
  return findOperand([&](const Operand &operand) {
    return operand.isOnHost() && !operand.isSpeculative &&
           !context.implicitData.isResident(operand.getExtent()) &&
           context.memoryReader.hasUnreadablePage(operand.getExtent());
  });
}

bool Operands::isAnyOnDevice() const {
  return findOperand([&](const Operand &operand) {
           if (operand.hasFlag(abi::ReadByHost))
             return operand.isDeviceOnly();
           return !operand.isOnHost() ||
                  context.implicitData.isPartlyResident(operand.getMayAccessRange());
         }) != nullptr;
}

Range Operands::getReductionRange() const {
  if (launch.nest->reductionArray == abi::noArray)
    return {};
  const Operand &target = getArrays()[launch.nest->reductionArray];
  // An allocation that contains the reduction array may contain other arrays too.
  const bool isShared = !target.isKnown && findOperand([&](const Operand &other) {
    return &other != &target && other.getExtent().overlapsRange(target.getExtent());
  });
  return target.isCopyable && !isShared ? target.getExtent() : Range{};
}

} // namespace loopgrid
