// Decides whether a program can read the value that a call leaves in `errno`.
#pragma once

#include <llvm/IR/Instructions.h>

namespace loopgrid {

inline constexpr llvm::StringLiteral errnoLocationFunction = "__errno_location";

bool isErrnoAddress(const llvm::Value *value);

/// Returns true if `errno` may be read after one of `calls`, which are in one function, before it
/// is assigned. A read in another function of the module, or by `perror` and the like, counts only
/// up to the next call of an external function, since C lets any library function overwrite
/// `errno`.
bool isErrnoLiveAfter(llvm::ArrayRef<llvm::CallInst *> calls);

} // namespace loopgrid
