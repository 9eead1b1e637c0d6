// Translates pragmas that Clang's OpenACC parser would reject: `#pragma loopgrid`, and forms that
// existing OpenACC programs use.
//
// A rejected directive or clause is replaced by a substitute that takes the same arguments and has
// weaker semantic checks. The substitute has the source location of the original token, so
// `getOriginalSpelling` recovers it from the AST, also in templates and precompiled headers.
//
//   loopgrid                      data
//   loopgrid blocks(B) threads(T) parallel num_workers(B) vector_length(T)
//   reduction(OP: VARS)           private(VARS), with its parenthesis located at OP
//   private(VARS)                 present(VARS), on a directive that takes no `private`
//   loop                          loop seq, whose header may have any form
//   seq, auto, independent        device_type(*), at the end
//   gang, worker, vector          the same; their sizes are ignored hints
//   tile(SIZES)                   tile(*, ...), likewise
//   host_data use_device(VARS)    data present(VARS), and `wait` for `if_present`
//   cache(VARS)                   nothing, so that it is never the body of a construct or loop
//   routine                       routine seq, if it names no level
//   a[LOWER:]                     a[LOWER:0], so that `a` may have a variable length
//   f()[LOWER:LENGTH]             ((STRUCT *)(f()))->member[LOWER:LENGTH], likewise `(*p)[...]`
//   a structured binding x        ((STRUCT *)__builtin_addressof(x))->member
#pragma once

#include "support/Markers.h"

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <vector>

namespace clang {
class Expr;
class Preprocessor;
class Sema;
} // namespace clang

namespace loopgrid {

/// The OpenACC directive for `pragma`, which starts with `acc` or `loopgrid`; nullopt after an
/// error, or if it has no effect. `sema` is null if there is no parser.
std::optional<std::vector<clang::Token>> translatePragma(clang::Preprocessor &preprocessor,
                                                         clang::Sema *sema,
                                                         llvm::ArrayRef<clang::Token> pragma);

/// Appends the space-separated identifiers, keywords and punctuators of `text` to `output`.
void appendTokens(clang::Preprocessor &preprocessor, llvm::StringRef text,
                  clang::SourceLocation location, std::vector<clang::Token> &output);

/// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
int getNestingChange(const clang::Token &token);

/// The structured binding that `variable` is a substitute for, or else `variable`.
clang::Expr *unwrapBinding(clang::Expr &variable);

} // namespace loopgrid
