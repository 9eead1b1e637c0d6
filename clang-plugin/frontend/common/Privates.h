// Emits the markers for `private`, `firstprivate` and `reduction` clauses.
#pragma once

#include "frontend/common/Directive.h"
#include "frontend/common/Section.h"

namespace loopgrid {

/// A clause's variable whose bounds have been evaluated.
struct PrivateVariable {
  PrivateClause clause;
  Section section;
  clang::Expr *source = nullptr; ///< for `firstprivate`, the base of the initial values
};

/// Emits the evaluation of the bounds into `builder`. Returns nullopt after reporting an error.
std::optional<PrivateVariable> evaluatePrivate(ASTBuilder &builder, const PrivateClause &clause);

/// Declares a temporary with the value of `variable` in `builder`, and returns its address.
clang::Expr *copyScalar(ASTBuilder &builder, clang::Expr &variable);

/// The variables of `clauses` that belong to the region of the compute construct `directive`. Each
/// `firstprivate` one starts from its host value, even if it is present on a device.
std::vector<PrivateVariable> evaluateRegionPrivates(ASTBuilder &builder, clang::Expr *construct,
                                                    const Directive &directive,
                                                    llvm::ArrayRef<PrivateClause> clauses);

/// Emits the markers that attach `variable` to `scope`, the handle of a region or loop.
void markPrivate(ASTBuilder &builder, clang::Expr *scope, const PrivateVariable &variable);

} // namespace loopgrid
