// Recognizes reductions, whose running value is a header phi or an array element in memory.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

/// Returns the operator that the user of `use` applies to that operand, the running value.
std::optional<ReductionOperator> matchOperator(const llvm::Use &use);
/// Returns the operator of an update that assigns if `candidate predicate runningValue`.
std::optional<ReductionOperator> matchOperator(llvm::CmpInst::Predicate predicate);
std::optional<ReductionOperator> matchOperator(const llvm::AtomicRMWInst &update);
/// Returns the `atomicrmw` operation for `op` on `type`, or `BAD_BINOP` if there is none.
llvm::AtomicRMWInst::BinOp getAtomicOperation(ReductionOperator op, const llvm::Type *type);

/// Returns the predicate that holds if `compare` is `isTrue`, with operand `leftIndex` first.
llvm::CmpInst::Predicate getGuardPredicate(const llvm::CmpInst &compare, bool isTrue,
                                           unsigned leftIndex);

/// Classifies the header phis of a normalized `loop` as `reductions` or `recurrences`.
void findReductions(Loop &loop, const llvm::DominatorTree &dominators);

/// Returns the instructions on the def-use cycle of the header phi `phi`.
llvm::SmallVector<llvm::Instruction *> collectChain(llvm::PHINode &phi, const Loop &loop);

/// A load, an operator that has an atomic form, and a store to the same address.
struct ReadModifyWrite {
  const Access *load, *store;
  ReductionOperator op{};
  /// For a minimum or a maximum, the value that is compared with the element.
  llvm::Value *minMaxOperand = nullptr;
  /// The branch of `if (minMaxOperand > element) element = minMaxOperand`.
  llvm::BranchInst *branch = nullptr;
  /// For a minimum or maximum that is not a call: it stores if `minMaxOperand predicate element`.
  std::optional<llvm::CmpInst::Predicate> predicate{};
  bool ignoresZeroSign = false; ///< by the comparison's fast-math flags

  llvm::Type *getType() const { return load->instruction->getType(); }
};

/// Returns the update that `access` is part of, if the loaded value has no other use.
std::optional<ReadModifyWrite> findReadModifyWrite(const Nest &nest, const Access &access);

} // namespace loopgrid
