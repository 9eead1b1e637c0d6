// Reduces a kernel's debug information to line tables for the user's source file.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <string>

namespace loopgrid {

/// `FILE:LINE` for an instruction. For code inlined from a header, that is the line of the call.
std::string formatSourceLine(const llvm::Instruction &instruction);

/// Replaces the debug information of `module` with one such line per kernel instruction. This also
/// speeds up later passes, and removes metadata that only the host back end can emit.
void reduceToLineTables(llvm::Module &module, llvm::DICompileUnit::DebugEmissionKind kind);

} // namespace loopgrid
