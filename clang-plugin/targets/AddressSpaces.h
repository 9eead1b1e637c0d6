// Assigns address spaces to pointers, since GPU accesses through generic pointers are slow.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace loopgrid {

/// AMD and NVIDIA use the same numbers.
inline constexpr unsigned globalAddressSpace = 1;
inline constexpr unsigned sharedAddressSpace = 3;

/// Moves constants and allocas to the target's address spaces, and casts each pointer to device
/// memory to the global address space and back. `infer-address-spaces` must run next.
void assignAddressSpaces(llvm::Module &module);

} // namespace loopgrid
