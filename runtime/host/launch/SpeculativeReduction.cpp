// Chooses the window, and merges its partial results into the array.
#include "host/launch/SpeculativeReduction.h"

#include "host/launch/Coherence.h"

#include <cstring>

namespace loopgrid {
namespace {

/// Fits in any GPU's shared memory, and in a CPU's L1 cache.
constexpr uint64_t initialWindowBytes = 32 << 10;
/// No device privatizes a larger array.
constexpr uint64_t maxWindowBytes = 1 << 20;
constexpr uint64_t windowGranularity = 256;

enum class Outcome : uint8_t { Succeeded, OutOfBounds, NotApplicable };

bool canRunTwice(const abi::Launch &launch, const Operands &operands, const Operand &target) {
  return (launch.nest->flags & abi::MayReport) == 0 &&
         !operands.findOperand([&](const Operand &other) {
           return other.hasFlag(abi::HoldsPointers) ||
                  (&other != &target && other.hasFlag(abi::Writes) &&
                   !other.hasFlag(abi::ReadByHost));
         });
}

class SpeculativeReduction {
public:
  SpeculativeReduction(LaunchContext &context, const abi::Launch &launch, Operands &operands)
      : context(context), operands(operands), reduction(*launch.nest->arrayReduction),
        target(operands.getArrays()[launch.nest->reductionArray]) {}

  Outcome tryWindow(uint64_t bytes, const std::function<bool(Range)> &launchVariant) {
    chooseWindow(bytes);
    if (window.empty())
      return Outcome::NotApplicable;
    assumeFootprint(window);
    if (operands.getOverlap().isPossible)
      return Outcome::NotApplicable;
    memory.assign(abi::speculationFlagBytes + window.size(), 0);
    for (Address element = window.begin; element < window.end; element += reduction.elementBytes)
      std::memcpy(getPartial(element), reduction.identity, reduction.elementBytes);
    if (!launchVariant(Range::fromSize(memory.data(), memory.size())))
      return Outcome::NotApplicable;
    return std::ranges::count(std::span(memory).first(abi::speculationFlagBytes), 0) ==
                   abi::speculationFlagBytes
               ? Outcome::Succeeded
               : Outcome::OutOfBounds;
  }

  /// Returns the offset of the end of the last modified element in the window.
  uint64_t mergeWindow() {
    Range changed = window;
    while (!changed.empty() && isUnchanged(changed.end - reduction.elementBytes))
      changed.end -= reduction.elementBytes;
    assumeFootprint(changed);
    syncOperandToHost(context, target, false);
    recordHostWrite(context, target, false);
    reduction.mergePartials(changed.data(), getPartial(changed.begin), changed.size());
    return changed.size();
  }

private:
  /// The window ends where other data begins, so updates inside it alias nothing.
  void chooseWindow(uint64_t bytes) {
    window =
        Range::fromSize(target.pointer / reduction.elementBytes * reduction.elementBytes, bytes);
    const auto excludeRange = [&](Range other) {
      if (other.overlapsRange(window))
        window.end = other.begin / reduction.elementBytes * reduction.elementBytes;
    };
    for (const Operand &other : operands.getAll())
      if (&other != &target)
        excludeRange(other.getExtent());
    if (context.accelerator != nullptr)
      if (const std::optional<MappingInfo> present = context.getData().findMapping(window))
        excludeRange(present->range);
  }

  void assumeFootprint(Range range) {
    target.isKnown = target.isCopyable = target.isBounded = target.isSpeculative = true;
    target.read = target.written.hull = range;
  }

  char *getPartial(Address element) {
    return memory.data() + abi::speculationFlagBytes + (element - window.begin);
  }
  bool isUnchanged(Address element) {
    return std::memcmp(getPartial(element), reduction.identity, reduction.elementBytes) == 0;
  }

  LaunchContext &context;
  const Operands &operands;
  const abi::ArrayReduction &reduction;
  Operand &target;
  Range window;
  std::vector<char> memory;
};

} // namespace

bool runSpeculatively(LaunchContext &context, const abi::Launch &launch, Operands &operands,
                      const std::function<bool(Range)> &launchVariant) {
  const abi::Nest &nest = *launch.nest;
  const Operand &target = operands.getArrays()[nest.reductionArray];
  const std::atomic_ref observedBytes(nest.arrayReduction->observedBytes);
  const uint64_t previousBytes = observedBytes.load(std::memory_order_relaxed);
  if (target.isCopyable || !target.isOnHost() || previousBytes > maxWindowBytes ||
      !canRunTwice(launch, operands, target))
    return false;

  SpeculativeReduction speculation(context, launch, operands);
  uint64_t minBytes =
      (previousBytes + windowGranularity - 1) / windowGranularity * windowGranularity;
  Outcome outcome =
      speculation.tryWindow(minBytes != 0 ? minBytes : initialWindowBytes, launchVariant);
  if (outcome == Outcome::OutOfBounds && minBytes != 0 && minBytes < initialWindowBytes) {
    minBytes *= 2;
    outcome = speculation.tryWindow(initialWindowBytes, launchVariant);
  }
  if (outcome == Outcome::Succeeded)
    observedBytes.store(std::max(speculation.mergeWindow(), minBytes), std::memory_order_relaxed);
  else
    operands.resolveOperands();
  return outcome == Outcome::Succeeded;
}

void recordReductionFootprint(const abi::Nest &nest, const Operand &target) {
  if (!target.isKnown || target.getExtent().empty())
    return;
  const Range extent = target.getExtent();
  std::atomic_ref(nest.arrayReduction->observedBytes)
      .store(extent.begin >= target.pointer ? extent.end - target.pointer : UINT64_MAX,
             std::memory_order_relaxed);
}

} // namespace loopgrid
