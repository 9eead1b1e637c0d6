// Hoists loop-invariant code from an outlined body to its prologue.
#pragma once

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace loopgrid {

/// Hoists the invariant arithmetic of the blocks that are reachable from `entry`.
void hoistInvariants(llvm::BasicBlock &entry);

/// Replaces loads of scalars (globals, members, captures, a container's pointers) by
/// `PseudoOp::Read`s. A scalar that the body also writes gets an alloca, and a `PseudoOp::Write` in
/// `epilogue`.
void hoistScalars(llvm::BasicBlock &entry, llvm::BasicBlock &epilogue);

/// An argument attribute: the number of bytes that are dereferenceable on the host.
inline constexpr const char *readableAttribute = "loopgrid-readable";

} // namespace loopgrid
