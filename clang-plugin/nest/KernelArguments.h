// Kernel arguments: the loop invariants that a nest's body uses, passed in 8-byte slots.
#pragma once

#include "nest/Nest.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace loopgrid {

class KernelArguments {
public:
  KernelArguments();

  /// Returns the first slot of the invariant `value`, and assigns slots on the first call.
  unsigned getOrAssignSlot(llvm::Value *value);
  unsigned getSlotCount() const { return nextSlot; }
  const llvm::MapVector<llvm::Value *, unsigned> &getValues() const { return slots; }

private:
  llvm::MapVector<llvm::Value *, unsigned> slots;
  unsigned nextSlot;
};

/// Loads a slot in a function whose first argument points to the slots.
llvm::Value *loadSlot(llvm::IRBuilderBase &builder, unsigned slot, llvm::Type *type);

/// Materializes invariants in a function whose first argument points to the slots. Addresses are
/// recomputed from their array's base, since only bases are translated for a device.
class KernelArgumentLoader {
public:
  /// The copies are inserted before the terminator of the entry block of `function`.
  KernelArgumentLoader(KernelArguments &slots, llvm::Function &function);

  /// A private array becomes an alloca unless `setCopy` gave it other storage.
  llvm::Value *getCopy(llvm::Value *invariant);
  void setCopy(llvm::Value *invariant, llvm::Value *copy) { copies[invariant] = copy; }
  llvm::Value *loadInEntry(unsigned slot, llvm::Type *type);

private:
  KernelArguments &slots;
  llvm::Function &function;
  llvm::DenseMap<llvm::Value *, llvm::Value *> copies;
};

/// Appends a copy of the body, without meta instructions, and moves `builder` to the copy of the
/// exit block. `map` receives the copy of each block and instruction.
void cloneBody(const Nest &nest, llvm::IRBuilderBase &builder, KernelArgumentLoader &loader,
               llvm::ValueToValueMapTy &map);

} // namespace loopgrid
