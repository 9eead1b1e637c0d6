// Pointer translation: programs observe host addresses, and only accesses use device addresses.
#pragma once

#include "nest/KernelArguments.h"

namespace loopgrid {

/// Whether the user of `use` observes the pointer's value: it compares, converts, stores or prints
/// it. Comparisons with null and within one allocation do not count, since translation keeps them.
bool observesHostAddress(const llvm::Use &use, const llvm::LoopInfo &loops);

/// Whether `value`, which may be null, is a pointer from which the address of an access is derived.
bool isDereferenced(const llvm::Value *value);

/// The first slots of a launch's two `abi::AddressTable`s, or 0 while no kernel uses one.
struct AddressTableSlots {
  unsigned toDevice = 0, toHost = 0;
};

/// Rewrites `function`, a copy of `nest` whose array slots hold translated addresses, so that it
/// observes host addresses. With `tables`, it also translates the pointers that it loads and
/// dereferences.
void translatePointers(llvm::Function &function, const Nest &nest, KernelArguments &slots,
                       AddressTableSlots *tables);

/// Whether the nest writes a pointer to memory.
bool storesPointers(const Nest &nest);

} // namespace loopgrid
