// Annotates a function's variables with their names, which `registerVariableNames` gives to their
// IR values. A struct's name lists its members, in the format that `nest/SourceNames.h` parses.
#pragma once

#include <clang/AST/ExprCXX.h>

namespace loopgrid {

class NameAnnotator {
public:
  /// Annotates the local variable that `node` references, or those of the function that it calls.
  void recordUse(clang::Stmt &node);
  /// `this` cannot have an attribute, so this declares a variable that is initialized with it.
  void annotateThis(clang::FunctionDecl &function) const;

private:
  void annotateVariable(clang::VarDecl *variable);
  void annotateCallee(clang::Stmt &node);

  llvm::DenseSet<const clang::Decl *> visitedDecls;
  clang::CXXThisExpr *usedThis = nullptr;
};

} // namespace loopgrid
