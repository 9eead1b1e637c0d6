// Keeps the serial host code between a region's launches coherent with device-resident data.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class BasicBlock;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace loopgrid {

/// `isSpeculative` is an `i1`; see `loopgrid_read`.
llvm::Value *emitCoherentLoad(llvm::Instruction &insertBefore, llvm::Value *construct,
                              llvm::Value *address, llvm::Type *type, llvm::Value *isSpeculative);
void emitCoherentStore(llvm::Instruction &insertBefore, llvm::Value *construct,
                       llvm::Value *address, llvm::Value *value);

/// Emits a call that writes the data that `construct` mapped implicitly back to the host.
void emitFlush(llvm::Instruction &insertBefore, llvm::Value *construct);

/// Replaces the memory accesses of `blocks` by runtime calls, and flushes before unknown calls and
/// before synchronization with other threads.
void makeCoherent(llvm::ArrayRef<llvm::BasicBlock *> blocks, llvm::Value *construct);

} // namespace loopgrid
