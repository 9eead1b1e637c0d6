// Computes the minimum and maximum of a polynomial in a nest, as values of the prologue.
#pragma once

#include "analysis/affine/CheckedArithmeticBuilder.h"
#include "nest/Nest.h"

#include <memory>

namespace loopgrid {

struct Domain;
class IterationDomains;

/// A range whose bounds and flags are values of the prologue.
struct SymbolicRange {
  llvm::Value *min, *max; ///< `i64`, inclusive; undefined if `isEmpty`
  llvm::Value *isEmpty;   ///< `i1`: the block provably never executes
  /// `i1`: false after overflow, or if a bound or guard wraps. The other fields are then undefined.
  llvm::Value *isValid;
  /// The serial nest attains both bounds, unless `isEmpty`. Otherwise they are conservative.
  bool isTight;
};

/// An `i1`: `range` is valid and free of overflow. The bounds of an empty range are ignored.
llvm::Value *emitValidityCheck(const SymbolicRange &range, CheckedArithmeticBuilder &math);
/// The smallest range that contains `a` and `b`.
SymbolicRange uniteRanges(const SymbolicRange &a, const SymbolicRange &b,
                          CheckedArithmeticBuilder &math);

/// Uses the bounds of the counted loops that enclose a block, rectangular or not, and the guards on
/// their induction variables. Any other varying value is expanded through min, max and select, or
/// else bounded by its type and known bits. A change to the body invalidates the analysis.
class RangeAnalysis {
public:
  explicit RangeAnalysis(const Nest &nest);
  ~RangeAnalysis();

  /// The range of `value` over all executions of `block`, or nullopt if a variable is unbounded.
  std::optional<SymbolicRange> getRange(const Polynomial &value, const llvm::BasicBlock *block);
  /// An `i1` that is true only if `conditions` hold at every execution of `block`.
  llvm::Value *emitNoWrapCheck(llvm::ArrayRef<NoWrapCondition> conditions,
                               const llvm::BasicBlock *block);
  /// The range of 0 over the edge `from` -> `to`. Its `isEmpty` is true if the edge is never taken.
  std::optional<SymbolicRange> getEdgeRange(const llvm::BasicBlock *from,
                                            const llvm::BasicBlock *to);
  /// Whether the domain of `block` is exactly a product of one interval per induction variable.
  bool isRectangular(const llvm::BasicBlock *block);
  /// See `IterationDomains::mustReachBlocks`.
  bool mustReachBlocks(const llvm::BasicBlock *from,
                       llvm::ArrayRef<const llvm::BasicBlock *> blocks) const;

  /// For further arithmetic on the results. Pass a final condition to `math.requireNoOverflow`.
  CheckedArithmeticBuilder math;

private:
  std::optional<SymbolicRange> computeRange(const Polynomial &value, const llvm::BasicBlock *block,
                                            Domain domain);
  std::optional<SymbolicRange> estimateRange(const Polynomial &value,
                                             const llvm::BasicBlock *block);
  std::optional<SymbolicRange> estimateRange(const Variable &variable,
                                             const llvm::BasicBlock *block);

  const Nest &nest;
  std::unique_ptr<IterationDomains> domains;
  std::map<std::pair<const llvm::BasicBlock *, Polynomial>, std::optional<SymbolicRange>> cache;
};

} // namespace loopgrid
