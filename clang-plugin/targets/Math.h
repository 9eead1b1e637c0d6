// Canonicalizes libm in kernels: exact operations are instructions, and all others are calls.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Intrinsics.h>

#include <optional>

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace loopgrid {

/// Returns the `double` libm function for `intrinsic`, unless every GPU has an instruction for it.
std::optional<llvm::StringRef> getLibmFunction(llvm::Intrinsic::ID intrinsic);

/// Whether the first operand is a `float` or a `double`.
bool hasLibmType(const llvm::Instruction &instruction);

/// Lowers those intrinsics and `frem` to libm calls, and declares that libm does not set `errno`.
void lowerMathToCalls(llvm::Module &module);

} // namespace loopgrid
