// Semantic checks on a directive's associated statement that Clang does not perform.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace clang {
class Expr;
class FunctionDecl;
class OpenACCClause;
class Stmt;
class ValueDecl;
} // namespace clang

namespace loopgrid {

/// The variables and sections that `clauses` list.
llvm::SmallVector<clang::Expr *>
getClauseVariables(llvm::ArrayRef<const clang::OpenACCClause *> clauses);

/// Whether a `declare` directive in `function`, or in a scope that declares `variable`, lists it.
bool isNamedInDeclare(const clang::FunctionDecl &function, const clang::ValueDecl &variable);

/// Reports each standalone directive or declaration that Clang parsed as the body of a construct or
/// of a control statement. The body of `function` must not have been rewritten yet.
void checkDirectivePlacement(clang::FunctionDecl &function);

/// Reports the arrays, pointers and structs in `statement` that are listed by no clause in it, on
/// the `enclosing` directives or on a `declare`. Arithmetic scalars need no clause.
void checkDefaultNone(clang::FunctionDecl &function, clang::Stmt &statement,
                      llvm::ArrayRef<clang::Stmt *> enclosing);

/// Reports each jump into `statement`, which would bypass the directive's runtime calls.
void checkNoJumpInto(clang::FunctionDecl &function, clang::Stmt &statement);

/// The `goto`s that enter `statement`, and its `case` labels that belong to an enclosing `switch`.
llvm::SmallVector<const clang::Stmt *> findJumpsInto(clang::FunctionDecl &function,
                                                     clang::Stmt &statement);

} // namespace loopgrid
