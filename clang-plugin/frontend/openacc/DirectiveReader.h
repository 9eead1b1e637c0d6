// Reads a directive from Clang's OpenACC AST.
#pragma once

#include "frontend/common/Directive.h"

#include <clang/AST/DeclOpenACC.h>
#include <clang/AST/StmtOpenACC.h>

namespace loopgrid {

/// Reports unsupported clauses. `builder` is used only to create expressions.
Directive readDirective(const ASTBuilder &builder, clang::OpenACCConstructStmt &construct);
Directive readDirective(const ASTBuilder &builder, clang::OpenACCConstructDecl &declare);

/// The statement of `node` if that is a compute, `loop` or `data` construct; otherwise null.
clang::Stmt *getAssociatedStatement(clang::Stmt &node);

} // namespace loopgrid
