// Compares arrays pairwise, and indirect arrays in one sorted sweep.
#include "host/launch/Overlap.h"

namespace loopgrid {
namespace {

/// Present data may also be accessed by its device address, so device addresses are compared.
Range getDeviceRange(const Operand &operand, Range range) {
  return operand.residency == Residency::Present ? range.applyOffset(operand.deviceOffset) : range;
}

bool mayWriteInto(const Operand &writer, const Operand &other) {
  if (writer.getMayWriteRange().empty() || other.getMayAccessRange().empty())
    return false;
  const auto isEither = [&](Residency residency) {
    return writer.residency == residency || other.residency == residency;
  };
  if (isEither(Residency::DeviceOnly) && isEither(Residency::Host))
    return false;
  if (!writer.isBounded || !other.isBounded)
    return true;
  if (!isEither(Residency::DeviceOnly))
    return writer.written.hull.overlapsRange(other.getExtent());
  return getDeviceRange(writer, writer.written.hull)
      .overlapsRange(getDeviceRange(other, other.getExtent()));
}

/// The footprint if it is known, and otherwise the one byte that the pointer addresses.
Range getExpectedRange(const Operand &operand, Range footprint) {
  return operand.isKnown ? footprint : Range::fromSize(operand.pointer, 1);
}

bool mayConflict(const Operand &operand, const Operand &other) {
  return mayWriteInto(operand, other) || mayWriteInto(other, operand);
}

bool mustWriteHostRead(const Operand &writer, const Operand &value) {
  return value.hasFlag(abi::ReadByHost) && writer.written.isExact() &&
         writer.written.isContiguous() && writer.written.hull.overlapsRange(value.read);
}

bool isAliasingAllowed(const Operand &operand, const Operand &other) {
  return operand.array->isNoAlias != 0 || other.array->isNoAlias != 0 ||
         (operand.array->inPlaceGroup != 0 &&
          operand.array->inPlaceGroup == other.array->inPlaceGroup &&
          operand.pointer == other.pointer);
}

bool hasIndirectConflict(std::span<const Operand> indirectArrays) {
  std::vector<const Operand *> sorted;
  for (const Operand &operand : indirectArrays)
    if (!operand.getExtent().empty())
      sorted.push_back(&operand);
  std::ranges::sort(sorted, {}, [](const Operand *operand) { return operand->getExtent().begin; });
  Address accessedEnd = 0;
  Address writtenEnd = 0;
  for (const Operand *operand : sorted) {
    const Range extent = operand->getExtent();
    const bool writes = !operand->written.hull.empty();
    if (extent.begin < (writes ? accessedEnd : writtenEnd) || (writes && operand->isAliased))
      return true;
    accessedEnd = std::max(accessedEnd, extent.end);
    if (writes)
      writtenEnd = std::max(writtenEnd, extent.end);
  }
  return false;
}

} // namespace

Overlap findOverlap(std::span<const Operand> operands, size_t arrayCount, bool areIndirectKnown) {
  Overlap overlap;
  for (size_t first = 0; first < arrayCount; ++first) {
    const Operand &operand = operands[first];
    if (operand.holdsPointers() && !areIndirectKnown)
      overlap.isPossible = overlap.isUncertain = true;
    for (const Operand &other : operands.subspan(first + 1)) {
      if ((other.pointerAddress == 0 && isAliasingAllowed(operand, other)) ||
          !mayConflict(operand, other))
        continue;
      overlap.isPossible = true;
      overlap.involvesHostRead |=
          operand.hasFlag(abi::ReadByHost) || other.hasFlag(abi::ReadByHost);
      overlap.mustWriteHostRead |=
          mustWriteHostRead(operand, other) || mustWriteHostRead(other, operand);
      overlap.isUncertain |= !operand.isKnown || !other.isKnown;
    }
  }
  if (operands.size() > arrayCount && hasIndirectConflict(operands.subspan(arrayCount)))
    overlap.isPossible = true;
  return overlap;
}

bool invalidatesInspection(std::span<const Operand> operands, size_t arrayCount,
                           bool onlyExpected) {
  const auto invalidatesInput = [&](const Operand &writer, const Operand &input) {
    const bool isAllowed = writer.pointerAddress == 0 && input.pointerAddress == 0 &&
                           isAliasingAllowed(writer, input) &&
                           !input.hasFlag(abi::InspectedAfterWrite);
    const bool isExpected = (writer.isKnown && input.isKnown) ||
                            getExpectedRange(writer, writer.written.hull)
                                .overlapsRange(getExpectedRange(input, input.getExtent()));
    return input.isInspected() && writer.array != input.array && !isAllowed &&
           (!onlyExpected || isExpected) && mayWriteInto(writer, input);
  };
  for (const Operand &array : operands.first(arrayCount))
    for (const Operand &other : operands)
      if (invalidatesInput(array, other) || invalidatesInput(other, array))
        return true;
  const std::span indirectArrays = operands.subspan(arrayCount);
  return std::ranges::any_of(indirectArrays, &Operand::isInspected) &&
         hasIndirectConflict(indirectArrays);
}

} // namespace loopgrid
