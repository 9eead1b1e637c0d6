// Privatization of an array that a nest only updates atomically, such as a histogram.
#pragma once

#include "lowering/StructuredIRBuilder.h"
#include "nest/Nest.h"

namespace loopgrid {

/// The private copy of one block or CPU thread.
class PrivatizedReduction {
public:
  /// The values of `abi::ArrayReductionSlot`, `ArrayReductionBytesSlot` and `SpeculationSlot`.
  struct Header {
    llvm::Value *array, *bytes, *speculationBuffer;
  };

  /// `sampleUpdate` is an update of the array, and `copy` points to `header.bytes` bytes.
  PrivatizedReduction(StructuredIRBuilder &builder, const llvm::AtomicRMWInst &sampleUpdate,
                      Header header, llvm::Value *copy)
      : builder(builder), sampleUpdate(sampleUpdate), header(header), copy(copy) {}

  // Both loops are workshared among `laneCount` threads.
  void fillWithIdentity(llvm::Value *lane, llvm::Value *laneCount);
  void mergeIntoArray(llvm::Value *lane, llvm::Value *laneCount);

  /// Replaces `update` of the array at `base`, the last instruction emitted, by one of `copy`.
  void redirectUpdate(llvm::AtomicRMWInst &update, llvm::Value *base, bool onCpu);

private:
  StructuredIRBuilder &builder;
  const llvm::AtomicRMWInst &sampleUpdate;
  Header header;
  llvm::Value *copy;
};

/// Inserts `update`, which has no parent and no uses, guarded by a comparison if it is a
/// `ConditionalUpdate`. Returns the element's previous value.
llvm::Value *insertAtomicUpdate(StructuredIRBuilder &builder, llvm::AtomicRMWInst &update);
/// An atomic load of the element that `update` changes.
llvm::Value *loadElement(llvm::IRBuilderBase &builder, llvm::AtomicRMWInst &update);

/// Returns an update of `array`, which is the result of `findArrayReduction`.
const llvm::AtomicRMWInst &getRepresentativeUpdate(const Array &array, const Nest &nest);
/// Returns the identity element of the operator of `update`.
llvm::Constant *getUpdateIdentity(const llvm::AtomicRMWInst &update);
/// Creates the function for `abi::ArrayReduction::mergePartials`.
llvm::Function *createMergeFunction(const llvm::AtomicRMWInst &update);

} // namespace loopgrid
