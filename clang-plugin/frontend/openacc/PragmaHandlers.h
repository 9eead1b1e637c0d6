// Reads `#pragma acc` and `#pragma loopgrid` from the preprocessor, and passes them to the parser.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <functional>

namespace clang {
class CompilerInstance;
class Token;
} // namespace clang

namespace loopgrid {

/// Receives each pragma's tokens, starting at its name. Returns true to hide it from the parser.
using PragmaFilter = std::function<bool(llvm::ArrayRef<clang::Token>)>;

/// Must be called before the parser is constructed.
void installPragmaHandlers(clang::CompilerInstance &compiler, const PragmaFilter &onPragma);

} // namespace loopgrid
