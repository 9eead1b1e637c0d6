// Traversals and queries of Clang's statements and expressions.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace loopgrid {

/// Calls `callback` for `root`, which may be null, and for its descendants in pre-order.
void forEachNode(clang::Stmt *root, llvm::function_ref<void(clang::Stmt &)> callback);

/// Like `forEachNode`, but it enters OpenMP regions and skips lambdas, which are other functions.
void forEachOwnNode(clang::Stmt *root, llvm::function_ref<void(clang::Stmt &)> callback);

/// Whether `predicate` holds for `root`, which may be null, or for a node in it.
bool containsNode(clang::Stmt *root, llvm::function_ref<bool(clang::Stmt &)> predicate);

/// Appends the statements that `statement` consists of, without braces and null statements.
void flattenStatement(clang::Stmt *statement, llvm::SmallVectorImpl<clang::Stmt *> &statements);

/// The canonical declaration of the variable or structured binding that `expression` names. Null if
/// `expression` is anything else, or null.
const clang::ValueDecl *getReferencedVariable(const clang::Expr *expression);

bool referencesVariable(clang::Stmt *root, const clang::ValueDecl &variable);

/// The left operand, without parentheses, if `node` is a built-in simple assignment; or null.
const clang::Expr *getAssignmentTarget(const clang::Stmt &node);

/// Like `getAssignmentTarget`, for any built-in assignment, increment or decrement.
const clang::Expr *getModifiedOperand(const clang::Stmt &node);

/// The variable that `node` itself assigns, increments or decrements; or null.
const clang::ValueDecl *getModifiedVariable(const clang::Stmt &node);

/// Whether `left` and `right` are structurally equal, ignoring outer parentheses and implicit
/// casts.
bool isSameExpression(const clang::ASTContext &context, const clang::Expr &left,
                      const clang::Expr &right);

/// The variable that `expression` names. Null if `expression` is anything else, or null.
clang::VarDecl *getVarDecl(clang::Expr *expression);

/// The spelling of the token that the user wrote at `location`.
std::string getOriginalSpelling(const clang::ASTContext &context, clang::SourceLocation location);

/// A new node with the same children as `node`, or null for an unsupported kind of node.
clang::Stmt *createShallowCopy(clang::ASTContext &context, clang::Stmt &node);

} // namespace loopgrid
