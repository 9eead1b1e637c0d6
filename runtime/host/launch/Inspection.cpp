// Collects footprints and indirect arrays from a nest's inspector.
#include "host/launch/Inspection.h"

#include "host/support/Threads.h"

#include <cstring>
#include <unordered_map>

namespace loopgrid {
namespace {

/// Enough for several nests, each with a few permutations of swapped pointers.
constexpr size_t maxResultCount = 32;

struct IndirectArrayCollector {
  const abi::Nest &nest;
  std::vector<Operand> &indirectArrays;
  std::unordered_map<Address, size_t> indexByPointerAddress;
  bool exitsNormally = false;
};
constinit thread_local IndirectArrayCollector *collector = nullptr;

std::span<const uint64_t> getArguments(const abi::Launch &launch) {
  return std::span(launch.slots, launch.nest->slotCount).subspan(abi::HeaderSlotCount);
}

RangeSet findInputs(const Inspection &inspection) {
  std::vector<Range> inputs;
  for (uint32_t index = 0; index < inspection.nest->arrayCount; ++index) {
    const abi::Footprint &footprint = inspection.footprints[index];
    if ((inspection.nest->arrays[index].flags & abi::Inspected) != 0)
      inputs.push_back(footprint.isKnown != 0
                           ? getSpanRange(toAddress(footprint.pointer), footprint.read)
                           : allMemory);
  }
  for (const Operand &operand : inspection.indirectArrays) {
    inputs.push_back(Range::fromSize(operand.pointerAddress, sizeof(Address)));
    if (operand.hasFlag(abi::IndirectInspected))
      inputs.push_back(operand.read);
  }
  std::ranges::sort(inputs, {}, &Range::begin);
  RangeSet set;
  for (const Range input : inputs)
    set.addRange(input);
  return set;
}

abi::Span uniteSpans(abi::Span left, abi::Span right) {
  if (left.begin >= left.end || right.begin >= right.end)
    return left.begin >= left.end ? right : left;
  return {std::min(left.begin, right.begin), std::max(left.end, right.end)};
}

/// Part 0 runs on the calling thread, which collects the indirect arrays.
void inspectInParts(const abi::Launch &launch, const uint64_t *slots,
                    std::vector<abi::Footprint> &footprints) {
  constexpr double workPerThread = 65536;
  constexpr size_t partsPerThread = 8; // balances the load of triangular loops
  const auto threadCount =
      static_cast<int>(std::min<double>(launch.work / workPerThread, getAvailableThreadCount()));
  if (threadCount <= 1)
    return launch.nest->inspector(slots, footprints.data(), 0, 1);
  std::vector parts(threadCount * partsPerThread, footprints);
  forkThreads(threadCount, [&](uint32_t thread, uint32_t teamSize) {
    for (size_t part = thread; part < parts.size(); part += teamSize)
      launch.nest->inspector(slots, parts[part].data(), part, parts.size());
  });

  footprints = parts.front();
  for (const std::vector<abi::Footprint> &part : parts)
    for (size_t index = 0; index < part.size(); ++index)
      if (part[index].isKnown != 0) {
        footprints[index].read = uniteSpans(footprints[index].read, part[index].read);
        footprints[index].written = uniteSpans(footprints[index].written, part[index].written);
      }
}

} // namespace

void recordIndirectArray(uint32_t array, Address pointerAddress, abi::Span span, bool written) {
  const abi::Array &source = collector->nest.arrays[array];
  const auto [entry, isNew] = collector->indexByPointerAddress.try_emplace(
      pointerAddress, collector->indirectArrays.size());
  if (isNew) {
    Operand &operand = collector->indirectArrays.emplace_back();
    operand.array = &source;
    operand.pointerAddress = pointerAddress;
    operand.isForCpuOnly = operand.hasFlag(abi::DeviceDependent);
    operand.isKnown = operand.isCopyable = operand.isBounded = true;
    std::memcpy(&operand.pointer, toPointer(pointerAddress), sizeof operand.pointer);
  }
  Operand &operand = collector->indirectArrays[entry->second];
  if (operand.array != &source &&
      (source.inPlaceGroup == 0 || source.inPlaceGroup != operand.array->inPlaceGroup))
    operand.isAliased = true;
  // A written indirect array is also uploaded, since its write set is never exact.
  const Range range = getSpanRange(operand.pointer, span);
  operand.read = operand.read | range;
  if (written)
    operand.written.hull = operand.written.hull | range;
}

void recordNormalExit() { collector->exitsNormally = true; }

const Inspection *InspectionCache::findResult(const abi::Launch &launch) const {
  for (const Inspection &result : results)
    if (result.nest == launch.nest && std::ranges::equal(result.arguments, getArguments(launch)))
      return &result;
  return nullptr;
}

const Inspection &InspectionCache::runInspector(const abi::Launch &launch, const uint64_t *slots) {
  if (results.size() == maxResultCount)
    results.erase(results.begin());
  const abi::Nest &nest = *launch.nest;
  Inspection &result = results.emplace_back();
  result.nest = &nest;
  result.arguments.assign(getArguments(launch).begin(), getArguments(launch).end());
  result.footprints.assign(launch.footprints, launch.footprints + nest.arrayCount);

  IndirectArrayCollector threadCollector{nest, result.indirectArrays, {}};
  collector = &threadCollector;
  inspectInParts(launch, slots, result.footprints);
  collector = nullptr;
  result.exitsNormally = threadCollector.exitsNormally;

  std::ranges::sort(result.indirectArrays, {}, &Operand::pointerAddress);
  result.inputs = findInputs(result);
  return result;
}

void InspectionCache::invalidateRange(Range written) {
  std::erase_if(results,
                [&](const Inspection &result) { return result.inputs.overlapsRange(written); });
}

} // namespace loopgrid
