// Checks `default(none)`, the placement of directives, and jumps into a construct.
#include "frontend/openacc/Checks.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"
#include "frontend/common/Section.h"
#include "frontend/openacc/DirectiveReader.h"
#include "frontend/openacc/PragmaTranslation.h"

#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>

using namespace clang;

namespace loopgrid {
namespace {

using DeclSet = llvm::SmallPtrSet<const Decl *, 16>;

void collectClauseDecls(ArrayRef<const OpenACCClause *> clauses, DeclSet &listed) {
  for (Expr *variable : getClauseVariables(clauses))
    forEachNode(getSectionRoot(*variable), [&](Stmt &node) {
      if (const auto *reference = dyn_cast<DeclRefExpr>(&node))
        listed.insert(reference->getDecl()->getCanonicalDecl());
    });
}

/// The substatement that ends `statement` and needs no braces, or null.
Stmt *getTrailingStatement(Stmt &statement) {
  if (auto *branch = dyn_cast<IfStmt>(&statement))
    return branch->getElse() ? branch->getElse() : branch->getThen();
  if (!isa<ForStmt, CXXForRangeStmt, WhileStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt>(
          statement))
    return getAssociatedStatement(statement);
  Stmt *last = nullptr;
  for (Stmt *child : statement.children())
    last = child;
  return last;
}

/// Reports a standalone directive that Clang parsed as the trailing substatement of `statement`.
void checkTrailingDirective(const ASTContext &context, Stmt &statement) {
  bool isSubstatement = false;
  Stmt *last = &statement;
  for (; Stmt *trailing = getTrailingStatement(*last); last = trailing)
    isSubstatement |= !isa<SwitchCase, LabelStmt, AttributedStmt>(last);
  if (const auto *directive = dyn_cast<OpenACCConstructStmt>(last); directive && isSubstatement)
    reportError(context.getDiagnostics(), directive->getBeginLoc(),
                "the standalone directive '" +
                    getOriginalSpelling(context, directive->getDirectiveLoc()) +
                    "' cannot be the body of a construct, loop or branch; move it, or add braces "
                    "around the intended body");
}

/// The first reference to each variable that is declared outside `statement`, and is listed by no
/// clause in it, on the `enclosing` directives or on a `declare`.
std::vector<Expr *> findUnlistedVariables(FunctionDecl &function, Stmt &statement,
                                          ArrayRef<Stmt *> enclosing) {
  const SourceManager &sources = function.getASTContext().getSourceManager();
  DeclSet visited;
  for (const Stmt *construct : enclosing)
    collectClauseDecls(cast<OpenACCConstructStmt>(construct)->clauses(), visited);
  std::vector<Expr *> unlisted;
  forEachNode(&statement, [&](Stmt &node) {
    if (const auto *inner = dyn_cast<OpenACCConstructStmt>(&node))
      collectClauseDecls(inner->clauses(), visited);
    auto *reference = dyn_cast<DeclRefExpr>(&node);
    const VarDecl *variable = getVarDecl(reference);
    if (variable && visited.insert(variable->getCanonicalDecl()).second &&
        !sources.isPointWithin(variable->getLocation(), statement.getBeginLoc(),
                               node.getEndLoc()) &&
        !isNamedInDeclare(function, *variable))
      unlisted.push_back(reference);
  });
  return unlisted;
}

} // namespace

SmallVector<Expr *> getClauseVariables(ArrayRef<const OpenACCClause *> clauses) {
  SmallVector<Expr *> variables;
  for (const OpenACCClause *clause : clauses) {
    if (const auto *list = dyn_cast<OpenACCClauseWithVarList>(clause))
      llvm::append_range(variables, list->getVarList());
    if (const auto *self = dyn_cast<OpenACCSelfClause>(clause); self && self->isVarListClause())
      llvm::append_range(variables, self->getVarList());
  }
  for (Expr *&variable : variables)
    variable = unwrapBinding(*variable);
  return variables;
}

bool isNamedInDeclare(const FunctionDecl &function, const ValueDecl &variable) {
  llvm::SmallPtrSet<const DeclContext *, 4> scopes{&function};
  for (const Decl *declaration : variable.redecls())
    scopes.insert_range(std::array{declaration->getLexicalDeclContext(),
                                   declaration->getLexicalDeclContext()->getRedeclContext()});
  DeclSet listed;
  for (const DeclContext *scope : scopes)
    for (const Decl *declaration : scope->decls())
      if (const auto *declare = dyn_cast<OpenACCDeclareDecl>(declaration))
        collectClauseDecls(declare->clauses(), listed);
  return listed.contains(variable.getCanonicalDecl());
}

void checkDirectivePlacement(FunctionDecl &function) {
  const ASTContext &context = function.getASTContext();
  forEachOwnNode(function.getBody(), [&](Stmt &node) {
    if (const auto *declaration = dyn_cast_or_null<DeclStmt>(getAssociatedStatement(node)))
      reportError(context.getDiagnostics(), declaration->getBeginLoc(),
                  "a declaration cannot be the body of a construct; move it, or add braces "
                  "around the intended body");
    // A directive that no statement follows, as in `if (c) _Pragma("acc wait");`, is unambiguous.
    if (auto *block = dyn_cast<CompoundStmt>(&node); block && !block->body_empty())
      for (const auto [statement, next] : llvm::zip(block->body(), llvm::drop_begin(block->body())))
        if (!isa<NullStmt>(next))
          checkTrailingDirective(context, *statement);
  });
}

void checkDefaultNone(FunctionDecl &function, Stmt &statement, ArrayRef<Stmt *> enclosing) {
  const ASTContext &context = function.getASTContext();
  for (Expr *reference : findUnlistedVariables(function, statement, enclosing)) {
    const VarDecl &variable = *getVarDecl(reference);
    const QualType type = variable.getType().getNonReferenceType();
    const bool isConstantTable = variable.hasGlobalStorage() && type.isConstant(context);
    if (!type->isArithmeticType() && !type->isEnumeralType() && !isConstantTable)
      reportError(context.getDiagnostics(), reference->getBeginLoc(),
                  "'" + variable.getName() + "' needs a data clause, because of 'default(none)'");
  }
}

SmallVector<const Stmt *> findJumpsInto(FunctionDecl &function, Stmt &statement) {
  llvm::SmallSetVector<const Stmt *, 4> entries;
  llvm::SmallPtrSet<const Stmt *, 4> innerCases;
  llvm::SmallPtrSet<const Stmt *, 4> innerJumps;
  bool hasLabel = false;
  forEachNode(&statement, [&](Stmt &node) {
    if (const auto *switchStmt = dyn_cast<SwitchStmt>(&node))
      for (const SwitchCase *label = switchStmt->getSwitchCaseList(); label;
           label = label->getNextSwitchCase())
        innerCases.insert(label);
    if (isa<SwitchCase>(node) && !innerCases.contains(&node))
      entries.insert(&node);
    if (isa<GotoStmt, LabelStmt>(node))
      innerJumps.insert(&node);
    hasLabel |= isa<LabelStmt>(node);
  });
  if (hasLabel)
    forEachNode(function.getBody(), [&](Stmt &node) {
      if (const auto *jump = dyn_cast<GotoStmt>(&node);
          jump && !innerJumps.contains(jump) && innerJumps.contains(jump->getLabel()->getStmt()))
        entries.insert(jump);
    });
  return entries.takeVector();
}

void checkNoJumpInto(FunctionDecl &function, Stmt &statement) {
  for (const Stmt *entry : findJumpsInto(function, statement))
    reportError(function.getASTContext().getDiagnostics(), entry->getBeginLoc(),
                "cannot jump into the statement of a directive");
}

} // namespace loopgrid
