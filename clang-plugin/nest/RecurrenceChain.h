// The def-use cycles of a loop's header phis, and the matchers for reductions with control flow.
#pragma once

#include "nest/Guards.h"
#include "nest/Reductions.h"

#include <llvm/ADT/SetVector.h>

namespace loopgrid {

/// Returns true if `use` is an incoming value of a phi, or the true or false value of a select.
bool isSelectOrPhiInput(const llvm::Use &use);

using ForwardSlice = llvm::SmallSetVector<llvm::Instruction *, 16>;

/// Returns the instructions of `slice` in `loop` that may fault or fail to terminate.
llvm::SmallVector<const llvm::Instruction *, 0> findUnsafeToSpeculate(const ForwardSlice &slice,
                                                                      const Loop &loop);

/// The def-use cycle through which one header phi gets its value for the next iteration.
struct RecurrenceChain {
  RecurrenceChain(llvm::PHINode &phi, const Loop &loop, const llvm::DominatorTree &dominators);

  bool hasMember(llvm::Value *value) const;
  bool hasOnlyAssignments() const;
  /// Whether the running value is rounded to a type that is narrower than the variable's.
  bool losesPrecision() const;
  /// `position` is a block, or an input of a select or phi.
  template <class Position>
  Guards getGuards(const Position &position) const {
    return collectGuards(position, phi->getParent(), *dominators);
  }
  /// Returns the instructions of one iteration that are data or control dependent on `sources`,
  /// stopping at `isBoundary`. Fails if they include a side effect or another header phi.
  std::optional<ForwardSlice>
  computeForwardSlice(llvm::ArrayRef<llvm::Instruction *> sources,
                      llvm::function_ref<bool(llvm::Instruction *)> isBoundary) const;

  llvm::PHINode *phi;
  const Loop *loop;
  const llvm::DominatorTree *dominators;
  llvm::SmallSetVector<llvm::Instruction *, 8> members;
  llvm::SmallSetVector<llvm::Instruction *, 4> readers;
  llvm::SmallVector<llvm::Use *> assignments; ///< inputs that come from outside the chain
  llvm::SmallVector<llvm::Use *> operations;  ///< its uses as the operand of a reduction
  std::optional<ReductionOperator> op;
  bool isWellFormed = true; ///< every member is a select, a phi, or an operation of `op`

private:
  void classifyMember(llvm::Instruction &member);
};

/// Matches a minimum or maximum that is written with comparisons. `chains` supplies its payload.
std::optional<Reduction> matchMinMaxReduction(const RecurrenceChain &key,
                                              llvm::ArrayRef<RecurrenceChain> chains);
/// Sets `orderDependence` for a floating-point minimum or maximum, and `updatesOnEqual` if it has
/// no payload.
void findOrderDependence(const RecurrenceChain &chain, Reduction &reduction);
bool mayBeNegativeZero(const llvm::Value &value, const llvm::DataLayout &layout);
/// Matches `&&` and `||`: only the variable's truth value is used, and one value is absorbing.
std::optional<Reduction> matchLogicalReduction(const RecurrenceChain &chain);

} // namespace loopgrid
