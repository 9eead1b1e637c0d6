// OpenACC's implicit data attributes: a scalar that no clause names is firstprivate in `parallel`
// and `serial`, and the index of a `loop` is private.
#pragma once

#include "frontend/common/Privates.h"
#include "frontend/openacc/Liveness.h"
#include "frontend/openacc/ScalarAccesses.h"

namespace loopgrid {

/// Both queries warn if the function may read a value that the private copy discards.
class ImplicitPrivates {
public:
  /// The body of `function` must not have been rewritten yet.
  explicit ImplicitPrivates(clang::FunctionDecl &function);

  /// The scalars that need a firstprivate copy in the last of `constructs`, which are nested.
  /// Implicit reductions and the locations of atomics stay shared.
  std::vector<PrivateClause> findFirstprivateScalars(llvm::ArrayRef<clang::Stmt *> constructs,
                                                     DirectiveLookup getDirective) const;

  /// The private copy of the index of `loop`, an associated loop of `construct`. Empty if the loop
  /// declares its index.
  std::optional<PrivateVariable> privatizeIndex(ASTBuilder &builder, const clang::Stmt &construct,
                                                const Directive &directive,
                                                clang::Stmt &loop) const;

private:
  void warnIfScalarIsLive(const clang::Stmt &construct, const Directive &directive,
                          const clang::ValueDecl &variable,
                          llvm::ArrayRef<ScalarAccess> accesses) const;

  clang::FunctionDecl &function;
  Liveness liveness;
  /// The variables that any clause of the function names. Their device copies may be present.
  llvm::DenseSet<const clang::ValueDecl *> clauseVariables;
};

} // namespace loopgrid
