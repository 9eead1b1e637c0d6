// The backward slice of a nest's addresses, if it can be executed before the nest.
#pragma once

#include "nest/Nest.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

namespace loopgrid {

/// Returns the array from which the base of `indirect` is loaded, or null if it is not unique.
const Array *getParentArray(const Array &indirect, const Nest &nest);
/// Returns the outermost ancestor of `array` under `getParentArray`, or `array` itself.
const Array &getRootArray(const Array &array, const Nest &nest);
/// Indirect arrays of equal depth under one root may alias. The launch checks other aliasing.
bool mayBeSameArray(const Array *a, const Array *b, const Nest &nest);

class AddressSlice {
public:
  explicit AddressSlice(const Nest &nest);

  /// Adds the data dependences of `values` and the control dependences of `blocks`. Returns false,
  /// and changes nothing, if one has a side effect or may read memory that the nest has written.
  bool tryAdd(llvm::ArrayRef<const llvm::Value *> values,
              llvm::ArrayRef<const llvm::BasicBlock *> blocks);

  bool contains(const llvm::Instruction *instruction) const {
    return sliceInstructions.contains(instruction);
  }
  llvm::ArrayRef<const llvm::Instruction *> getInstructions() const {
    return sliceInstructions.getArrayRef();
  }
  /// Returns true if a write to another array of its in-place group may precede `read`.
  bool mayFollowGroupWrite(const Access &read) const;
  /// The immediate post-dominator of `block`, or null: the target of a branch outside the slice.
  const llvm::BasicBlock *getBypassTarget(const llvm::BasicBlock *block) const;

private:
  void addValue(const llvm::Value *value);
  void addControlDependences(const llvm::BasicBlock *block);
  bool addDependences(const llvm::Instruction &instruction);
  bool readsLiveInData(const Access &read) const;
  bool mayReadFrom(const Access &read, const Access &write) const;

  const Nest &nest;
  llvm::PostDominatorTree postDominators;
  /// For each block, the branches on which it is control-dependent.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<const llvm::Instruction *, 2>>
      controlDependences;
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<const Access *, 1>> accesses;
  llvm::SetVector<const llvm::Instruction *> sliceInstructions;
};

} // namespace loopgrid
