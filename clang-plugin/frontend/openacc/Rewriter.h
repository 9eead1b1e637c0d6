// Replaces the OpenACC and `#pragma loopgrid` directives in Clang's AST, with `DirectiveEmitter`.
#pragma once

#include <vector>

namespace clang {
class FunctionDecl;
class OpenACCDeclareDecl;
class Stmt;
} // namespace clang

namespace loopgrid {

/// Loops that `loopgrid-scan` analyzes as if they had `#pragma loopgrid`. Each becomes a region
/// whose construct is null, so it cannot be executed.
using CandidateLoops = std::vector<const clang::Stmt *>;

/// Rewrites the body of `function`, except for the lambdas and classes that are defined in it.
void rewriteDirectives(clang::FunctionDecl &function, const CandidateLoops &candidates);

/// Creates a static constructor that executes a `declare` directive at file or class scope.
clang::FunctionDecl *createDeclareInitializer(clang::OpenACCDeclareDecl &declare);

} // namespace loopgrid
