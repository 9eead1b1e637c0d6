// Code outside the gang loops of `acc parallel` is gang-redundant: it runs in every gang. One
// execution is equivalent and much cheaper, unless `num_gangs` is given and it has side effects.
#pragma once

#include "frontend/common/Directive.h"

namespace loopgrid {

enum class Partitioning : uint8_t { None, WithinGang, Gang };

/// How the iterations are distributed if `node` is a `loop` construct that no other one encloses.
Partitioning getPartitioning(const clang::ASTContext &context, const clang::Stmt &node);

struct GangExecution {
  /// Whether the statement must run once for each gang.
  bool isRedundant = false;
  /// The loops and the calls of gang routines whose work is done once for all gangs.
  llvm::SmallVector<const clang::Stmt *> partitionedWork;
};

/// Searches the gang-redundant code of `statement`, and its callees, for an atomic operation,
/// output or an access to a reduction variable.
GangExecution analyzeGangExecution(const clang::ASTContext &context, const Directive &directive,
                                   clang::Stmt &statement);

/// A loop with one iteration for each gang of a construct.
class GangLoop {
public:
  /// Declares the loop's variables in `parent`.
  GangLoop(ASTBuilder &parent, clang::Expr *construct);

  [[nodiscard]] clang::Stmt &createLoop(clang::Stmt &body) const;
  /// Returns `work`, restricted to the last gang. OpenACC does not specify the distribution of
  /// iterations, and this one launches each gang loop once, after the other gangs' initializations.
  [[nodiscard]] clang::Stmt *restrictToLastGang(clang::Stmt &work) const;

private:
  ASTBuilder builder;
  clang::Expr *gangCount;
  clang::Expr *gangIndex;
};

/// `statement`, with the scalar reduction variables that it assigns starting from their operator's
/// identity and combined with their previous values at its end.
clang::Stmt &combineGangReductions(const ASTBuilder &builder, const Directive &directive,
                                   clang::Stmt &statement);

} // namespace loopgrid
