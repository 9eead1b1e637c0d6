// Lowers `acc atomic` to Clang's atomic expressions.
#pragma once

#include "frontend/common/ASTBuilder.h"

#include <clang/Basic/OpenACCKinds.h>

namespace loopgrid {

/// The operand that `statement` accesses atomically. Clang's `getAssociatedStmtInfo` is undefined
/// for a statement that has temporaries.
const clang::Expr *getAtomicLocation(const clang::ASTContext &context,
                                     clang::OpenACCAtomicKind kind, clang::Stmt &statement);

/// Appends the relaxed atomic form of `statement`, which Clang has validated, to `builder`.
void emitAtomic(ASTBuilder &builder, clang::OpenACCAtomicKind kind, clang::Stmt &statement);

} // namespace loopgrid
