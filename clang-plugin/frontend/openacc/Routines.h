// Kernels inline the functions that they call, so `acc routine` matters only for `bind`, and for
// calls across translation units.
#pragma once

#include "frontend/common/ASTBuilder.h"

#include <llvm/ADT/StringSet.h>

namespace clang {
class OpenACCRoutineDecl;
class Sema;
class Token;
} // namespace clang

namespace loopgrid {

/// Attaches the clauses of `routine(NAME)` to the function, as Clang does for the unnamed form.
void attachRoutine(clang::OpenACCRoutineDecl &routine);

/// Clang rejects `routine(NAME)` for a template or an overloaded name, such as C++'s `fmin`. If
/// `pragma` has that form, marks each overload as a routine and returns true.
bool markOverloads(clang::Sema &sema, llvm::ArrayRef<clang::Token> pragma);

bool isRoutine(const clang::FunctionDecl &function);
bool isGangRoutine(const clang::FunctionDecl &function);

/// Returns a call of the `bind` target of the callee, or `call` if the callee has no `bind` clause.
clang::Expr *bindCall(const ASTBuilder &builder, clang::CallExpr &call);

/// Adds the mangled names of `function` to `symbols` if it is a routine.
void addRoutineSymbols(const clang::FunctionDecl &function, llvm::StringSet<> &symbols);

} // namespace loopgrid
