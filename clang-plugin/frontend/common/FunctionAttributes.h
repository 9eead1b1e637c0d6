// Sets attributes on IR functions by symbol, for facts that are known only after Clang may have
// emitted the function.
#pragma once

#include <llvm/ADT/StringSet.h>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace loopgrid {

/// Adds a pass, before all of Loopgrid's others, that sets `attribute` on the functions `symbols`.
void markFunctions(clang::CompilerInstance &compiler, llvm::StringRef attribute,
                   llvm::StringSet<> symbols);

/// Sets `userFunctionAttribute` on each function that has a libm name, and that is neither declared
/// in a system header nor a Clang builtin. Call it when parsing is complete.
void markUserFunctions(clang::CompilerInstance &compiler);

} // namespace loopgrid
