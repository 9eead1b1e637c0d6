// Finds the blocks that only lead to a failed `assert`, an `abort` or a `throw`.
#pragma once

#include <llvm/ADT/MapVector.h>

namespace llvm {
class BasicBlock;
class CallBase;
class Function;
class Instruction;
} // namespace llvm

namespace loopgrid {

bool isFailure(const llvm::Instruction &instruction);

/// Maps each block that reaches a failure call but no return to one such call.
llvm::MapVector<const llvm::BasicBlock *, const llvm::CallBase *>
findFailingBlocks(const llvm::Function &function);

} // namespace loopgrid
