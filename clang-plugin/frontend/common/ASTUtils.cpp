// Traverses, compares and copies AST nodes.
#include "frontend/common/ASTUtils.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopgrid {
namespace {

Expr *copyExpression(ASTContext &context, Expr &node) {
  if (auto *source = dyn_cast<ParenExpr>(&node))
    return new (context) ParenExpr(source->getLParen(), source->getRParen(), source->getSubExpr());
  if (auto *source = dyn_cast<CastExpr>(&node)) {
    const CXXCastPath path(source->path());
    return ImplicitCastExpr::Create(context, source->getType(), source->getCastKind(),
                                    source->getSubExpr(), &path, source->getValueKind(),
                                    source->getFPFeatures());
  }
  if (auto *source = dyn_cast<UnaryOperator>(&node))
    return UnaryOperator::Create(context, source->getSubExpr(), source->getOpcode(),
                                 source->getType(), source->getValueKind(), source->getObjectKind(),
                                 source->getOperatorLoc(), source->canOverflow(),
                                 source->getFPOptionsOverride());
  if (auto *source = dyn_cast<CompoundAssignOperator>(&node))
    return CompoundAssignOperator::Create(
        context, source->getLHS(), source->getRHS(), source->getOpcode(), source->getType(),
        source->getValueKind(), source->getObjectKind(), source->getOperatorLoc(),
        source->getFPFeatures(), source->getComputationLHSType(),
        source->getComputationResultType());
  if (auto *source = dyn_cast<BinaryOperator>(&node))
    return BinaryOperator::Create(context, source->getLHS(), source->getRHS(), source->getOpcode(),
                                  source->getType(), source->getValueKind(),
                                  source->getObjectKind(), source->getOperatorLoc(),
                                  source->getFPFeatures());
  if (auto *source = dyn_cast<ArraySubscriptExpr>(&node))
    return new (context) ArraySubscriptExpr(source->getLHS(), source->getRHS(), source->getType(),
                                            source->getValueKind(), source->getObjectKind(),
                                            source->getRBracketLoc());
  if (auto *source = dyn_cast<ExprWithCleanups>(&node))
    return ExprWithCleanups::Create(context, source->getSubExpr(),
                                    source->cleanupsHaveSideEffects(), source->getObjects());
  if (node.getStmtClass() != Stmt::CallExprClass)
    return nullptr;
  auto &source = cast<CallExpr>(node);
  return CallExpr::Create(context, source.getCallee(), {source.getArgs(), source.getNumArgs()},
                          source.getType(), source.getValueKind(), source.getRParenLoc(),
                          source.getFPFeatures());
}

} // namespace

void forEachNode(Stmt *root, llvm::function_ref<void(Stmt &)> callback) {
  if (!root)
    return;
  callback(*root);
  for (Stmt *child : root->children())
    forEachNode(child, callback);
}

void forEachOwnNode(Stmt *root, llvm::function_ref<void(Stmt &)> callback) {
  if (!root || isa<LambdaExpr>(root))
    return;
  if (auto *region = dyn_cast<CapturedStmt>(root))
    return forEachOwnNode(region->getCapturedStmt(), callback);
  callback(*root);
  for (Stmt *child : root->children())
    forEachOwnNode(child, callback);
}

bool containsNode(Stmt *root, llvm::function_ref<bool(Stmt &)> predicate) {
  if (auto *region = dyn_cast_or_null<CapturedStmt>(root))
    return containsNode(region->getCapturedStmt(), predicate);
  return root && (predicate(*root) || llvm::any_of(root->children(), [&](Stmt *child) {
                    return containsNode(child, predicate);
                  }));
}

void flattenStatement(Stmt *statement, SmallVectorImpl<Stmt *> &statements) {
  if (isa<CompoundStmt>(statement))
    for (Stmt *child : statement->children())
      flattenStatement(child, statements);
  else if (!isa<NullStmt>(statement))
    statements.push_back(statement);
}

const ValueDecl *getReferencedVariable(const Expr *expression) {
  const auto *reference =
      expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  return reference && isa<VarDecl, BindingDecl>(reference->getDecl())
             ? cast<ValueDecl>(reference->getDecl()->getCanonicalDecl())
             : nullptr;
}

bool referencesVariable(Stmt *root, const ValueDecl &variable) {
  return containsNode(root, [&](Stmt &node) {
    return getReferencedVariable(dyn_cast<DeclRefExpr>(&node)) == &variable;
  });
}

const Expr *getAssignmentTarget(const Stmt &node) {
  const auto *binary = dyn_cast<BinaryOperator>(&node);
  return binary && binary->getOpcode() == BO_Assign ? binary->getLHS()->IgnoreParens() : nullptr;
}

const Expr *getModifiedOperand(const Stmt &node) {
  if (const auto *unary = dyn_cast<UnaryOperator>(&node); unary && unary->isIncrementDecrementOp())
    return unary->getSubExpr()->IgnoreParens();
  const auto *binary = dyn_cast<BinaryOperator>(&node);
  return binary && binary->isAssignmentOp() ? binary->getLHS()->IgnoreParens() : nullptr;
}

const ValueDecl *getModifiedVariable(const Stmt &node) {
  return getReferencedVariable(getModifiedOperand(node));
}

bool isSameExpression(const ASTContext &context, const Expr &left, const Expr &right) {
  const auto computeProfile = [&](const Expr &expression) {
    llvm::FoldingSetNodeID id;
    expression.IgnoreParenImpCasts()->Profile(id, context, /*Canonical=*/true);
    return id;
  };
  return left.IgnoreParenImpCasts()->getStmtClass() ==
             right.IgnoreParenImpCasts()->getStmtClass() &&
         computeProfile(left) == computeProfile(right);
}

VarDecl *getVarDecl(Expr *expression) {
  auto *reference = expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

std::string getOriginalSpelling(const ASTContext &context, SourceLocation location) {
  const SourceManager &sources = context.getSourceManager();
  SmallString<32> buffer;
  return Lexer::getSpelling(sources.getSpellingLoc(location), buffer, sources,
                            context.getLangOpts())
      .str();
}

Stmt *createShallowCopy(ASTContext &context, Stmt &node) {
  if (auto *source = dyn_cast<Expr>(&node))
    return copyExpression(context, *source);
  if (auto *source = dyn_cast<CompoundStmt>(&node))
    return CompoundStmt::Create(context, {source->body_begin(), source->body_end()},
                                source->getStoredFPFeaturesOrDefault(), source->getLBracLoc(),
                                source->getRBracLoc());
  if (auto *source = dyn_cast<AttributedStmt>(&node))
    return AttributedStmt::Create(context, source->getAttrLoc(), source->getAttrs(),
                                  source->getSubStmt());
  if (auto *source = dyn_cast<IfStmt>(&node))
    return IfStmt::Create(context, source->getIfLoc(), source->getStatementKind(),
                          source->getInit(), source->getConditionVariable(), source->getCond(),
                          source->getLParenLoc(), source->getRParenLoc(), source->getThen(),
                          source->getElseLoc(), source->getElse());
  if (auto *source = dyn_cast<WhileStmt>(&node))
    return WhileStmt::Create(context, source->getConditionVariable(), source->getCond(),
                             source->getBody(), source->getWhileLoc(), source->getLParenLoc(),
                             source->getRParenLoc());
  if (auto *source = dyn_cast<DoStmt>(&node))
    return new (context) DoStmt(source->getBody(), source->getCond(), source->getDoLoc(),
                                source->getWhileLoc(), source->getRParenLoc());
  if (auto *source = dyn_cast<ForStmt>(&node))
    return new (context)
        ForStmt(context, source->getInit(), source->getCond(), source->getConditionVariable(),
                source->getInc(), source->getBody(), source->getForLoc(), source->getLParenLoc(),
                source->getRParenLoc());
  return nullptr;
}

} // namespace loopgrid
