#include "host/launch/AddressTables.h"

namespace loopgrid {
namespace {

/// Where ranges overlap, the one that was added first applies.
class TableBuilder {
public:
  void addRange(Range range, Address offset) {
    RangeSet gaps;
    covered.findGaps(range, gaps);
    for (const Range gap : gaps)
      if (offset != 0)
        table.push_back({gap.begin, gap.size(), offset});
    covered.addRange(range);
  }

  std::vector<abi::AddressRange> takeTable() && {
    std::ranges::sort(table, {}, &abi::AddressRange::begin);
    return std::move(table);
  }

private:
  std::vector<abi::AddressRange> table;
  RangeSet covered;
};

/// A kernel looks up an indirect array by its pointer, which may lie outside the accessed bytes.
/// Consecutive pointers into one buffer share an entry.
bool addIndirectArrays(std::span<const Operand> indirectArrays, TableBuilder &builder) {
  std::vector<const Operand *> sorted;
  for (const Operand &operand : indirectArrays)
    if (!operand.getExtent().empty())
      sorted.push_back(&operand);
  std::ranges::sort(sorted, {}, &Operand::pointer);
  const auto isNearExtent = [](const Operand &operand) {
    return operand.pointer + maxIndirectGapBytes >= operand.getExtent().begin &&
           operand.pointer <= operand.getExtent().end + maxIndirectGapBytes;
  };
  for (auto next = sorted.begin(); next != sorted.end();) {
    const Operand &first = **next, *last = &first;
    for (; next != sorted.end(); last = *next++) {
      const Operand &operand = **next;
      if (operand.pointer == last->pointer && operand.deviceOffset != first.deviceOffset)
        return false;
      if (operand.pointer != last->pointer && (operand.deviceOffset != first.deviceOffset ||
                                               !isNearExtent(first) || !isNearExtent(operand)))
        break;
    }
    builder.addRange({first.pointer, last->pointer + 1}, first.deviceOffset);
  }
  return true;
}

/// A pointer that a kernel computed is usually inside its allocation. Otherwise it is the
/// allocation's end, or lies between the allocation and its base.
void addAllocations(std::span<const Allocation> allocations, TableBuilder &builder) {
  for (const Allocation &allocation : allocations)
    builder.addRange(allocation.range, allocation.deviceOffset);
  for (const Allocation &allocation : allocations)
    for (const Address pointer : {allocation.range.end, allocation.base})
      builder.addRange(Range::fromSize(pointer, 1), allocation.deviceOffset);
  for (const Allocation &allocation : allocations)
    builder.addRange(allocation.range | Range::fromSize(allocation.base, 1),
                     allocation.deviceOffset);
}

} // namespace

std::optional<AddressTables> buildAddressTables(const LaunchContext &context, const abi::Nest &nest,
                                                const Operands &operands) {
  const DataEnvironment &data = context.getData();
  AddressTables tables;
  if (nest.toDeviceTableSlot != 0) {
    TableBuilder builder;
    if (!addIndirectArrays(operands.getIndirectArrays(), builder))
      return std::nullopt;
    std::vector<Allocation> allocations;
    if (data.mayHoldHostPointers())
      allocations = data.listAllocations();
    if ((nest.flags & abi::StoresPointers) != 0)
      for (const Operand &operand : operands.getAll())
        if (!operand.hasFlag(abi::ReadByHost) && !operand.getExtent().empty())
          allocations.push_back({operand.getExtent(), operand.pointer, operand.deviceOffset});
    std::ranges::sort(allocations, {},
                      [](const Allocation &element) { return element.range.begin; });
    addAllocations(allocations, builder);
    tables.toDevice = std::move(builder).takeTable();
  }
  // If a `deviceptr` aliases present data, attached pointers keep their device addresses.
  const auto isAliasOfPresentData = [&](const LaunchContext *enclosing) {
    return data.getHostAddress(enclosing->clauses.getLowestDevicePointer()) != 0;
  };
  if (nest.toHostTableSlot != 0 && std::ranges::none_of(context.scope, isAliasOfPresentData))
    tables.toHost = data.listAttachedAddresses();
  return tables;
}

} // namespace loopgrid
