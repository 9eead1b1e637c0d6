// Directives in constexpr functions. Clang neither allows nor evaluates an OpenACC statement there,
// but it does not check a statement expression that constant evaluation does not reach:
//
//   { if (__builtin_is_constant_evaluated()) { STATEMENT } else ({ DIRECTIVE STATEMENT }); }
//
// The first copy of the statement has no pragmas.
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace clang {
class Sema;
} // namespace clang

namespace loopgrid {

/// Whether the parser is reading, or caching, the body of a constexpr function.
bool isInConstexprFunction(const clang::Sema &sema);

/// Reads the statement of `directive`, whose tokens include its annotations, from the preprocessor.
/// Returns the tokens that replace both, followed by any that were read ahead.
std::vector<clang::Token> guardConstantEvaluation(clang::Sema &sema,
                                                  llvm::ArrayRef<clang::Token> directive);

} // namespace loopgrid
