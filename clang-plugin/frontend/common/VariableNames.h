// Propagates the names of source variables to the IR, for remarks and traces. Clang decides to
// discard value names before a plugin runs, so the names are passed as annotations.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace loopgrid {

/// The prefix of the `annotate` attribute that holds a local variable's name.
inline constexpr llvm::StringLiteral nameAnnotation = "loopgrid.name ";

/// Registers a pass that converts the annotations to value names. It must run first.
void registerVariableNames(llvm::PassBuilder &builder);

/// Registers a pass that discards value names. A function that was created without names has no
/// symbol table to keep them unique, so its textual IR could not be parsed.
void registerDiscardNames(llvm::PassBuilder &builder);

} // namespace loopgrid
