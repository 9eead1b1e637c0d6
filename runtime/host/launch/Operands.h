// Resolves, for one launch, each array's footprint and residency.
#pragma once

#include "host/launch/LaunchContext.h"
#include "host/launch/Overlap.h"

namespace loopgrid {

/// A view of `LaunchContext::operands`: the nest's arrays, then any known indirect arrays.
class Operands {
public:
  /// Uses a cached inspector result, if it is still valid.
  Operands(LaunchContext &context, const abi::Launch &launch);

  /// Recomputes the operands. Call it after the data environment has changed.
  void resolveOperands();
  /// Runs the nest's inspector, unless it has run already or cannot run.
  void runInspector();

  std::span<Operand> getAll() const { return context.operands; }
  std::span<Operand> getArrays() const { return getAll().first(launch.nest->arrayCount); }
  std::span<Operand> getIndirectArrays() const { return getAll().subspan(launch.nest->arrayCount); }
  /// See `abi::Launch::unaliasedScalarCount`. They are not among `getAll()`.
  std::vector<Operand> resolveUnaliasedScalars() const;
  /// The first that satisfies `predicate`, or null.
  template <class Predicate>
  const Operand *findOperand(Predicate predicate) const {
    const auto found = std::ranges::find_if(getAll(), predicate);
    return found == getAll().end() ? nullptr : &*found;
  }

  /// True for an array of pointers whose indirect arrays are unknown.
  bool hasUnknownIndirect(const Operand &operand) const {
    return operand.holdsPointers() && !areIndirectKnown;
  }
  /// A host array that cannot be copied because its footprint is unknown, or null.
  const Operand *findUnknownFootprint() const;
  /// A host array that cannot be copied because its footprint spans an unreadable page, or null.
  const Operand *findUnreadable() const;
  /// Whether threads could fault on a `Speculated` array.
  bool hasUnsafeSpeculation() const { return isSpeculationUnsafe; }
  bool isAnyOnDevice() const;
  Overlap getOverlap() const {
    return findOverlap(getAll(), launch.nest->arrayCount, areIndirectKnown);
  }
  /// The host addresses for `abi::ArrayReductionSlot`; empty if they are unknown.
  Range getReductionRange() const;

private:
  Operand createOperand(const abi::Array &array, const abi::Footprint &footprint) const;
  std::optional<Operand> resolveFromBounds(const abi::Array &array,
                                           const abi::Footprint &footprint) const;
  void resolveResidency(Operand &operand) const;
  std::optional<MappingInfo> findMapping(const Operand &operand) const;
  void applyMapping(Operand &operand, const MappingInfo &mapping) const;

  LaunchContext &context;
  const abi::Launch &launch;
  bool isInspected = false;
  bool isInspectionInvalid = false; ///< the nest may overwrite the inspector's inputs
  bool areIndirectKnown = false;
  bool isSpeculationUnsafe = false;
};

} // namespace loopgrid
