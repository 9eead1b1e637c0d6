// Recognizes the instructions through which a program orders its accesses with another thread's.
#pragma once

namespace llvm {
class Instruction;
} // namespace llvm

namespace loopgrid {

/// Returns true for a fence, a volatile access, and an atomic access that is stronger than relaxed.
bool isSynchronization(const llvm::Instruction &instruction);

/// Returns true for an atomic update with the default ordering and an unused result, such as
/// `count++`. Iterations may apply such updates in any order.
bool isAtomicAccumulation(const llvm::Instruction &instruction);

} // namespace loopgrid
