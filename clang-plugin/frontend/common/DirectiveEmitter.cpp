#include "frontend/common/DirectiveEmitter.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"

using namespace clang;

namespace loopgrid {

using marker::ParallelismMode;

void DirectiveEmitter::rewriteFunction() {
  if (Stmt *body = function.getBody())
    rewriteNode(*body, {});
  names.annotateThis(function);
}

Stmt *DirectiveEmitter::rewriteNode(Stmt &node, const Scope &scope) {
  // Clang outlines an OpenMP region into a function. Its statement is stored after its children.
  if (auto *region = dyn_cast<CapturedStmt>(&node)) {
    Stmt *body = rewriteNode(*region->getCapturedStmt(), {});
    *region->children().end() = body;
    region->getCapturedDecl()->setBody(body);
  }
  if (scope.marksLoops && getForLoop(&node))
    return rewriteLoop(node, scope);
  if (auto *expression = dyn_cast<Expr>(&node); expression && expression->isGLValue())
    for (const DeviceAlias &alias : llvm::reverse(scope.aliases))
      if (isSameExpression(context, *expression, *alias.host))
        return alias.device;
  if (scope.marksLoops)
    names.recordUse(node);
  return rewriteChildren(node, scope);
}

/// Returns `node`, or a copy if it belongs to the template pattern: instantiations share its
/// non-dependent subtrees. No such subtree contains a directive or a local variable.
Stmt &DirectiveEmitter::getMutableNode(Stmt &node) {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  if (pattern && patternNodes.empty())
    forEachNode(pattern->getBody(), [&](Stmt &patternNode) { patternNodes.insert(&patternNode); });
  if (!patternNodes.contains(&node))
    return node;
  if (Stmt *copy = createShallowCopy(context, node))
    return *copy;
  reportError(context.getDiagnostics(), node.getBeginLoc(),
              "a directive cannot apply to this part of a template, which uses neither the "
              "template's parameters nor a local variable; use a local variable in it");
  return node;
}

Stmt *DirectiveEmitter::rewriteChildren(Stmt &node, const Scope &scope) {
  const auto *lambda = dyn_cast<LambdaExpr>(&node);
  SmallVector<Stmt *> children;
  for (Stmt *child : node.children())
    children.push_back(
        !child || (lambda && child == lambda->getBody()) ? child : rewriteNode(*child, scope));
  if (llvm::equal(children, node.children()))
    return &node;
  Stmt &result = getMutableNode(node);
  llvm::copy(children, result.child_begin());
  return &result;
}

void DirectiveEmitter::addConstruct(ASTBuilder &builder, const Directive &directive,
                                    Stmt *statement, Scope scope) {
  Expr *construct = emitConstructEntry(builder, directive);
  emitConstructCleanup(builder, construct);
  // The aliases of an enclosing `host_data` also apply to the clauses' expressions.
  rewriteChildren(*builder.createCompound(), scope);
  scope.defaultData = directive.defaultData;
  for (Expr *variable : directive.useDeviceVariables)
    if (const auto alias = emitUseDevice(builder, construct, *variable))
      scope.aliases.push_back(*alias);
  if (directive.isCompute())
    addRegion(builder, construct, directive, *statement, scope);
  else if (statement)
    builder.addStatement(rewriteNode(*statement, scope));
}

Stmt *DirectiveEmitter::createRegion(const ASTBuilder &builder, Expr *construct,
                                     const Directive &directive, Stmt &statement,
                                     std::vector<PrivateVariable> privates, Scope scope) {
  ASTBuilder region = builder.createNested();
  Expr *end = region.declareGuard(marker::regionEnd, nullptr);
  Expr *handle = region.evaluateOnce(region.createCall(
      marker::region, context.VoidPtrTy,
      {construct, region.getUInt32(directive.kind.value()), region.createAddressOf(end)}));
  for (const PrivateVariable &variable : privates)
    markPrivate(region, handle, variable);

  llvm::erase_if(privates,
                 [](const PrivateVariable &variable) { return !variable.clause.reduction; });
  scope.compute = &directive;
  scope.reductions = privates;
  scope.marksLoops = true;
  if (directive.isLoop)
    addLoop(region, directive, statement, scope);
  else
    region.addStatement(rewriteNode(statement, scope));
  return region.createCompound();
}

void DirectiveEmitter::addLoop(ASTBuilder &builder, const Directive &directive, Stmt &statement,
                               Scope scope) {
  const AssociatedLoops nest = findAssociatedLoops(context, directive, statement);
  if (nest.loops.empty())
    return;
  LoopMarkers markers;
  markers.location = directive.location;
  const ParallelismMode inheritedMode =
      scope.compute ? scope.compute->defaultParallelism : ParallelismMode::None;
  markers.parallelism = inheritedMode;
  if (inheritedMode != ParallelismMode::Seq)
    markers.parallelism = directive.parallelism.value_or(
        inheritedMode == ParallelismMode::None ? ParallelismMode::Independent : inheritedMode);
  markers.levels = directive.levels;
  std::vector<PrivateVariable> privates;
  for (const PrivateClause &clause : directive.privates)
    if (auto variable = clause.isFirstprivate ? std::nullopt : evaluatePrivate(builder, clause))
      (clause.reduction ? markers.privates : privates).push_back(std::move(*variable));
  if (markers.parallelism != ParallelismMode::Seq)
    for (const PrivateVariable &inherited : std::exchange(scope.reductions, {}))
      if (llvm::none_of(directive.privates, [&](const PrivateClause &clause) {
            return isSameExpression(context, *getSectionRoot(*clause.variable),
                                    *inherited.section.root);
          }))
        markers.privates.push_back(inherited);

  // Reductions apply to every associated loop. A private variable belongs to the innermost
  // perfectly nested loop, and an index to its own loop.
  for (Stmt *loop : nest.loops) {
    loopMarkers[loop] = markers;
    if (directive.hasPrivateIndices() && !(scope.compute && scope.compute->hasSerialSemantics))
      if (auto index = privatizeIndex(builder, directive, *loop, scope))
        loopMarkers[loop].privates.push_back(std::move(*index));
    llvm::erase_if(privates, [&](const PrivateVariable &variable) {
      return getLoopVariable(*loop) &&
             getVarDecl(variable.clause.variable) == getLoopVariable(*loop);
    });
  }
  llvm::append_range(loopMarkers[nest.loops[std::max<size_t>(nest.perfectDepth, 1) - 1]].privates,
                     privates);
  loopMarkers[nest.loops[0]].blockDims = directive.blockDims;
  loopMarkers[nest.loops[0]].threadDims = directive.threadDims;
  scope.marksLoops = true;
  builder.addStatement(rewriteNode(statement, scope));
}

Stmt *DirectiveEmitter::rewriteLoop(Stmt &statement, Scope scope) {
  LoopMarkers markers;
  if (const auto entry = loopMarkers.find(getForLoop(&statement)); entry != loopMarkers.end()) {
    markers = std::move(entry->second);
  } else {
    markers.location = getForLoop(&statement)->getBeginLoc();
    if (scope.compute)
      markers.parallelism = scope.compute->defaultParallelism;
    if (markers.parallelism == ParallelismMode::Auto)
      markers.privates = std::exchange(scope.reductions, {});
  }
  return markLoop(function, *rewriteInsideLoop(statement, scope), markers);
}

/// Attributes such as `#pragma unroll` must stay directly on their loop.
Stmt *DirectiveEmitter::rewriteInsideLoop(Stmt &statement, const Scope &scope) {
  Stmt &node = getMutableNode(statement);
  if (isa<AttributedStmt>(node))
    *node.child_begin() = rewriteInsideLoop(**node.child_begin(), scope);
  else
    rewriteChildren(node, scope);
  return &node;
}

} // namespace loopgrid
