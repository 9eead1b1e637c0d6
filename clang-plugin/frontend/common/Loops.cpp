// Inspects loops syntactically. The IR stages compute their trip counts.
#include "frontend/common/Loops.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace loopgrid {
namespace {

Stmt *getLoopBody(Stmt &loop) {
  auto *forLoop = dyn_cast<ForStmt>(&loop);
  return forLoop ? forLoop->getBody() : cast<CXXForRangeStmt>(loop).getBody();
}

/// The operand that a loop's initialization or increment modifies first, or null.
Expr *getFirstOperand(Stmt *clause) {
  auto *expression = dyn_cast_or_null<Expr>(clause);
  if (!expression)
    return nullptr;
  expression = expression->IgnoreParenCasts()->IgnoreImplicit();
  if (auto *unary = dyn_cast<UnaryOperator>(expression))
    return unary->getSubExpr();
  if (auto *binary = dyn_cast<BinaryOperator>(expression))
    return binary->isCommaOp() ? getFirstOperand(binary->getLHS()) : binary->getLHS();
  auto *overloaded = dyn_cast<CXXOperatorCallExpr>(expression);
  return overloaded ? overloaded->getArg(0) : nullptr;
}

/// The first variable that `clause`, a loop's initialization or increment, declares or modifies.
VarDecl *getUpdatedVariable(Stmt *clause) {
  if (auto *declaration = dyn_cast_or_null<DeclStmt>(clause))
    return dyn_cast<VarDecl>(*declaration->decl_begin());
  return getVarDecl(getFirstOperand(clause));
}

/// Reports the first use of an index of `outer` in the header of `loop`.
void checkRectangularBounds(ASTContext &context, Stmt &loop, ArrayRef<Stmt *> outer) {
  bool reported = false;
  const auto checkNode = [&](Stmt &node) {
    const auto *reference = dyn_cast<DeclRefExpr>(&node);
    if (!reference || reported)
      return;
    reported = llvm::any_of(
        outer, [&](Stmt *parent) { return getLoopVariable(*parent) == reference->getDecl(); });
    if (reported)
      reportError(context.getDiagnostics(), reference->getLocation(),
                  "a bound of this loop depends on '" + reference->getDecl()->getName() +
                      "', but the bounds of loops that 'blocks' and 'threads' map must be set "
                      "outside the nest");
  };
  for (Stmt *child : loop.children())
    if (child != getLoopBody(loop))
      forEachNode(child, checkNode);
}

void checkExplicitMapping(ASTContext &context, const Directive &directive,
                          const AssociatedLoops &nest, const Stmt *intervening) {
  const size_t loopCount = nest.loops.size();
  if (loopCount < directive.depth)
    return reportError(context.getDiagnostics(), directive.location,
                       "too few loops: 'blocks(" + Twine(directive.blockDims) + ") threads(" +
                           Twine(directive.threadDims) + ")' needs " + Twine(directive.depth) +
                           " nested 'for' loops, but found " + Twine(loopCount));
  if (intervening)
    return reportError(context.getDiagnostics(), intervening->getBeginLoc(),
                       "the loops that 'blocks' and 'threads' map must be perfectly nested, but "
                       "this statement lies between them");
  for (size_t depth = 1; depth < loopCount; ++depth)
    checkRectangularBounds(context, *nest.loops[depth], ArrayRef(nest.loops).take_front(depth));
}

/// The first `for` loop among `statements`, or else the first that is nested in one of them.
Stmt *findFirstLoop(ArrayRef<Stmt *> statements) {
  if (const auto *direct = llvm::find_if(statements, getForLoop); direct != statements.end())
    return getForLoop(*direct);
  Stmt *first = nullptr;
  for (Stmt *statement : statements)
    forEachNode(statement, [&](Stmt &node) { first = first ? first : getForLoop(&node); });
  return first;
}

} // namespace

Stmt *getForLoop(Stmt *statement) {
  while (auto *attributed = dyn_cast<AttributedStmt>(statement))
    statement = attributed->getSubStmt();
  return isa<ForStmt, CXXForRangeStmt>(statement) ? statement : nullptr;
}

VarDecl *getLoopVariable(Stmt &loop) {
  if (auto *range = dyn_cast<CXXForRangeStmt>(&loop))
    return range->getLoopVariable();
  auto &forLoop = cast<ForStmt>(loop);
  VarDecl *incremented = getUpdatedVariable(forLoop.getInc());
  return incremented ? incremented : getUpdatedVariable(forLoop.getInit());
}

DeclRefExpr *findExternalIndex(Stmt &loop) {
  auto *forLoop = dyn_cast<ForStmt>(&loop);
  const VarDecl *index = getLoopVariable(loop);
  if (!forLoop || !index || index == forLoop->getConditionVariable() ||
      !referencesVariable(forLoop->getCond(), *index->getCanonicalDecl()))
    return nullptr;
  if (const auto *declarations = dyn_cast_or_null<DeclStmt>(forLoop->getInit());
      declarations && llvm::is_contained(declarations->decls(), index))
    return nullptr;
  Stmt *clause = getUpdatedVariable(forLoop->getInc()) ? forLoop->getInc() : forLoop->getInit();
  return cast<DeclRefExpr>(getFirstOperand(clause)->IgnoreParenImpCasts());
}

AssociatedLoops findAssociatedLoops(ASTContext &context, const Directive &directive,
                                    Stmt &statement) {
  AssociatedLoops nest;
  const Stmt *intervening = nullptr;
  for (Stmt *body = &statement; nest.loops.size() < directive.depth;) {
    SmallVector<Stmt *> statements;
    flattenStatement(body, statements);
    Stmt *loop = findFirstLoop(statements);
    if (!loop)
      break;
    for (Stmt *other : statements)
      if (!intervening && getForLoop(other) != loop)
        intervening = other;
    nest.loops.push_back(loop);
    if (!intervening)
      ++nest.perfectDepth;
    body = getLoopBody(*loop);
  }
  if (directive.blockDims != 0)
    checkExplicitMapping(context, directive, nest, intervening);
  return nest;
}

Stmt *markLoop(FunctionDecl &function, Stmt &statement, const LoopMarkers &markers) {
  Stmt &loop = *getForLoop(&statement);
  const VarDecl *index = getLoopVariable(loop);
  ASTBuilder builder(function, markers.location);
  Expr *handle = builder.evaluateOnce(builder.createCall(
      marker::loop, builder.context.VoidPtrTy,
      {builder.getUInt32(markers.parallelism), builder.getUInt32(markers.levels),
       builder.getUInt32(markers.blockDims), builder.getUInt32(markers.threadDims),
       builder.getString(index ? index->getName() : "")}));
  for (const PrivateVariable &variable : markers.privates)
    markPrivate(builder, handle, variable);

  ASTBuilder body(function, loop.getBeginLoc());
  body.addCall(marker::iteration, {handle});
  body.addStatement(getLoopBody(loop));
  if (auto *forLoop = dyn_cast<ForStmt>(&loop))
    forLoop->setBody(body.createCompound());
  else
    cast<CXXForRangeStmt>(loop).setBody(body.createCompound());
  builder.addStatement(&statement);
  return builder.createCompound();
}

} // namespace loopgrid
