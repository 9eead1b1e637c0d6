// A loop's reductions as one aggregate value, which threads initialize, combine and finalize.
#pragma once

#include "lowering/StructuredIRBuilder.h"
#include "nest/Nest.h"

namespace loopgrid {

/// The value is a list of fields, repeated `copyCount` times for interleaved iterations. A
/// reduction's fields are its key, its payload, the ordinal of the iteration that assigned them (or
/// -1) and its `specialValues`, where present.
class Reducer {
public:
  Reducer(StructuredIRBuilder &builder, llvm::ArrayRef<Reduction> reductions,
          unsigned copyCount = 1);

  /// Returns the header phi of each field of one copy, or null for an ordinal.
  llvm::ArrayRef<llvm::PHINode *> getPhis() const { return fields; }
  uint32_t getSize() const;

  /// Returns each thread's start values. `getInitial` gives a phi's value before the loop.
  Values getStartValues(llvm::function_ref<llvm::Value *(llvm::PHINode *)> getInitial) const;
  /// For `Reduction::Ordering::Contiguous`, the iterations of `right` must follow those of `left`.
  Values combineValues(ValueList left, ValueList right) const;
  /// Returns the values of the phis after the loop, given the `totals` of one copy.
  Values getFinalValues(ValueList totals,
                        llvm::function_ref<llvm::Value *(llvm::PHINode *)> getInitial) const;

  /// Creates an alloca for `loadValues` and `storeValues` only, which SROA splits by field.
  llvm::Value *createVariable(ValueList values) const;
  /// Creates an alloca of 32-bit words that holds `values`, to pass to the runtimes.
  llvm::Value *packValues(ValueList values) const;
  /// Like `packValues`, but freezes the poison of out-of-bounds iterations first.
  llvm::Value *packFrozenValues(ValueList values) const;
  void storeValues(ValueList values, llvm::Value *address) const;
  Values loadValues(llvm::Value *address) const;
  /// Returns the `LoopgridCombine` function for this value, creating it on first use.
  llvm::Function *getCombiner();

private:
  Values combineReduction(const Reduction &reduction, ValueList left, ValueList right) const;

  StructuredIRBuilder &builder;
  llvm::ArrayRef<Reduction> reductions;
  llvm::SmallVector<llvm::PHINode *> fields;
  llvm::SmallVector<const Reduction *> fieldReductions;
  llvm::StructType *type;
  llvm::Function *combiner = nullptr;
};

/// Stores `value`, with a wide integer extended to whole bytes: the NVPTX back end cannot store
/// `i129`.
void storeWholeBytes(StructuredIRBuilder &builder, llvm::Value *value, llvm::Value *address);

} // namespace loopgrid
