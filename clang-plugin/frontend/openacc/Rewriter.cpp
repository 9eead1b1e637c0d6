#include "frontend/openacc/Rewriter.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"
#include "frontend/common/DirectiveEmitter.h"
#include "frontend/openacc/Atomics.h"
#include "frontend/openacc/Checks.h"
#include "frontend/openacc/DirectiveReader.h"
#include "frontend/openacc/Gangs.h"
#include "frontend/openacc/ImplicitPrivates.h"
#include "frontend/openacc/MissingRanges.h"
#include "frontend/openacc/Routines.h"

#include <clang/AST/Attr.h>

#include <map>

using namespace clang;

namespace loopgrid {
namespace {

template <typename Kind>
Kind *getFirstDecl(Stmt &statement) {
  auto *declarations = dyn_cast<DeclStmt>(&statement);
  return declarations ? dyn_cast<Kind>(*declarations->decl_begin()) : nullptr;
}

class Rewriter final : public DirectiveEmitter {
public:
  Rewriter(FunctionDecl &function, const CandidateLoops &candidates)
      : DirectiveEmitter(function), candidates(llvm::from_range, candidates) {}

private:
  Stmt *rewriteNode(Stmt &node, const Scope &scope) override {
    if (candidates.erase(&node))
      return rewriteCandidate(node, scope);
    if (const auto work = partitionedWork.extract(&node))
      return work.mapped()->restrictToLastGang(*rewriteNode(node, scope));
    if (isa<OpenACCConstructStmt>(node) && !implicitPrivates)
      analyzeFunction();
    if (auto *atomic = dyn_cast<OpenACCAtomicConstruct>(&node))
      return rewriteAtomic(*atomic, scope);
    if (auto *construct = dyn_cast<OpenACCConstructStmt>(&node))
      return rewriteConstruct(*construct, scope);
    if (auto *declare = getFirstDecl<OpenACCDeclareDecl>(node))
      return rewriteDeclare(*declare);
    if (auto *routine = getFirstDecl<OpenACCRoutineDecl>(node))
      attachRoutine(*routine);
    Stmt *result = DirectiveEmitter::rewriteNode(node, scope);
    auto *call = scope.compute ? dyn_cast<CallExpr>(result) : nullptr;
    return call ? bindCall(ASTBuilder(function, call->getExprLoc()), *call) : result;
  }

  /// Runs at the first directive, before the body is modified.
  void analyzeFunction() {
    checkDirectivePlacement(function);
    checkMissingRanges(function);
    implicitPrivates = std::make_unique<ImplicitPrivates>(function);
  }

  /// Caches the result of `readDirective`, so that its errors are reported once.
  const Directive &getDirective(OpenACCConstructStmt &construct) {
    const auto [entry, isNew] = directives.try_emplace(&construct);
    if (isNew)
      entry->second = readDirective(ASTBuilder(function, construct.getBeginLoc()), construct);
    return entry->second;
  }

  Stmt *rewriteAtomic(OpenACCAtomicConstruct &atomic, const Scope &scope) {
    ASTBuilder builder(function, atomic.getAssociatedStmt()->getBeginLoc());
    // An atomic operation is correct for either value of an `if` clause.
    if (Expr *condition = readDirective(builder, atomic).condition)
      builder.addStatement(condition);
    emitAtomic(builder, atomic.getAtomicKind(), *rewriteNode(*atomic.getAssociatedStmt(), scope));
    return builder.createCompound();
  }

  /// The data stays mapped until the end of the enclosing block, so the result is a `DeclStmt`.
  Stmt *rewriteDeclare(OpenACCDeclareDecl &declare) {
    ASTBuilder calls(function, declare.getBeginLoc());
    calls.addStatement(emitConstructEntry(calls, readDirective(calls, declare)));
    ASTBuilder guard = calls.createNested();
    emitConstructCleanup(guard, new (context) StmtExpr(calls.createCompound(), context.VoidPtrTy,
                                                       calls.location, calls.location, 0));
    return guard.createCompound()->body_front();
  }

  Stmt *rewriteConstruct(OpenACCConstructStmt &construct, Scope scope) {
    ASTBuilder builder(function, construct.getBeginLoc());
    Directive directive = getDirective(construct);
    Stmt *statement = getAssociatedStatement(construct);
    if (directive.defaultData == DefaultData::Implicit)
      directive.defaultData = scope.defaultData;
    scope.constructs.push_back(&construct);
    if (statement)
      checkDirective(directive, *statement, scope);

    if (directive.kind && !scope.compute)
      addConstruct(builder, directive, statement, scope);
    else if (directive.isLoop && directive.dataClauses.empty() && directive.settings.empty() &&
             !directive.condition && (!directive.kind || directive.hasSerialSemantics))
      addLoop(builder, directive, *statement, scope);
    else if (directive.kind)
      reportError(context.getDiagnostics(), directive.location,
                  "'" + directive.name + "' inside a compute construct is not implemented");
    return builder.createCompound();
  }

  Stmt *rewriteCandidate(Stmt &loop, const Scope &scope) {
    ASTBuilder builder(function, loop.getBeginLoc());
    Directive directive;
    directive.location = builder.location;
    directive.kind = abi::Directive::Loopgrid;
    directive.defaultParallelism = marker::ParallelismMode::Auto;
    directive.hasSerialSemantics = true;
    addRegion(builder, builder.getNull(), directive, loop, scope);
    return builder.createCompound();
  }

  void checkDirective(const Directive &directive, Stmt &statement, const Scope &scope) {
    if (directive.kind == abi::Directive::Loopgrid && !directive.isLoop &&
        !isa<CompoundStmt, WhileStmt, DoStmt, AttributedStmt, OpenACCLoopConstruct>(statement))
      reportError(context.getDiagnostics(), directive.location,
                  "'#pragma loopgrid' must be followed by a loop or a block");
    if (directive.isCompute() && directive.defaultData == DefaultData::None)
      checkDefaultNone(function, statement, scope.constructs);
    if (directive.kind)
      checkNoJumpInto(function, statement);
  }

  void addRegion(ASTBuilder &builder, Expr *construct, const Directive &directive, Stmt &statement,
                 const Scope &scope) override {
    std::vector<PrivateClause> clauses = directive.privates;
    const auto lookUpDirective = std::bind_front(&Rewriter::getDirective, this);
    if (directive.name == "parallel" || directive.name == "serial")
      llvm::append_range(
          clauses, implicitPrivates->findFirstprivateScalars(scope.constructs, lookUpDirective));
    auto privates = evaluateRegionPrivates(builder, construct, directive, clauses);
    const GangExecution gangs = analyzeGangExecution(context, directive, statement);
    if (!gangs.isRedundant)
      return builder.addStatement(
          createRegion(builder, construct, directive, statement, privates, scope));

    const GangLoop gangLoop(builder, construct);
    Stmt &body = combineGangReductions(builder, directive, statement);
    if (gangs.partitionedWork.empty()) {
      Stmt &loop = gangLoop.createLoop(body);
      loopMarkers[&loop] = {.location = directive.location,
                            .parallelism = marker::ParallelismMode::Independent,
                            .privates = std::move(privates)};
      return builder.addStatement(createRegion(builder, construct, directive, loop, {}, scope));
    }
    // The gangs run sequentially on the host, so that each gang loop is an ordinary launch.
    for (const Stmt *work : gangs.partitionedWork)
      partitionedWork[work] = &gangLoop;
    builder.addStatement(
        &gangLoop.createLoop(*createRegion(builder, construct, directive, body, privates, scope)));
  }

  std::optional<PrivateVariable> privatizeIndex(ASTBuilder &builder, const Directive &directive,
                                                Stmt &loop, const Scope &scope) override {
    return implicitPrivates->privatizeIndex(builder, *scope.constructs.back(), directive, loop);
  }

  llvm::DenseSet<const Stmt *> candidates;
  std::map<const OpenACCConstructStmt *, Directive> directives;
  std::unique_ptr<ImplicitPrivates> implicitPrivates;
  /// The statements that only the last iteration of a `GangLoop` executes.
  std::map<const Stmt *, const GangLoop *> partitionedWork;
};

} // namespace

void rewriteDirectives(FunctionDecl &function, const CandidateLoops &candidates) {
  Rewriter(function, candidates).rewriteFunction();
}

FunctionDecl *createDeclareInitializer(OpenACCDeclareDecl &declare) {
  ASTContext &context = declare.getASTContext();
  const std::string name =
      "loopgrid.declare." + std::to_string(declare.getLocation().getRawEncoding());
  FunctionDecl *function =
      declareFunction(*context.getTranslationUnitDecl(), name,
                      context.getFunctionType(context.VoidTy, {}, {}), SC_Static);
  ASTBuilder builder(*function, declare.getBeginLoc());
  emitConstructEntry(builder, readDirective(builder, declare));
  function->setLocation(builder.location);
  function->setBody(builder.createCompound());
  function->addAttr(ConstructorAttr::CreateImplicit(context, nullptr));
  // A precompiled header serializes only the declarations of the translation unit.
  context.getTranslationUnitDecl()->addHiddenDecl(function);
  return function;
}

} // namespace loopgrid
