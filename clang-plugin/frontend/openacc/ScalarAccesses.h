// Classifies the accesses that a compute construct makes to scalars declared outside it.
#pragma once

#include "frontend/common/Directive.h"

#include <clang/AST/StmtOpenACC.h>
#include <llvm/ADT/MapVector.h>

namespace loopgrid {

struct ScalarAccess {
  enum class Kind : uint8_t {
    Read,
    Assignment,
    Update,  ///< a compound assignment, an increment or a decrement
    Escape,  ///< a pointer or reference to non-const is taken
    Capture, ///< by a lambda, whose body contains the accesses
  };

  clang::DeclRefExpr *reference;
  Kind kind;
  /// It is part of a reduction's update in a loop, or is under a `reduction` clause.
  bool isAccumulation = false;
  /// It is in the storage location that an `atomic` construct modifies.
  bool isAtomic = false;
  /// The outermost partitioned `loop` construct around it, if that is a gang loop.
  const clang::Stmt *gangLoop = nullptr;
};

using DirectiveLookup = llvm::function_ref<const Directive &(clang::OpenACCConstructStmt &)>;

/// The accesses to each variable in source order, without those to a `loop`'s private copy.
llvm::MapVector<const clang::ValueDecl *, llvm::SmallVector<ScalarAccess>>
collectScalarAccesses(clang::ASTContext &context, clang::OpenACCConstructStmt &construct,
                      DirectiveLookup getDirective);

} // namespace loopgrid
