#include "frontend/openacc/Gangs.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Section.h"
#include "frontend/openacc/Routines.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenACC.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace loopgrid {
namespace {

bool hasClause(const ASTContext &context, const OpenACCConstructStmt &loop,
               std::initializer_list<StringRef> names) {
  return llvm::any_of(loop.clauses(), [&](const OpenACCClause *clause) {
    return llvm::is_contained(names, getOriginalSpelling(context, clause->getBeginLoc()));
  });
}

/// The call of `marker::loop` that starts `node`, if that is a loop of a rewritten function.
const CallExpr *getLoopMarker(const Stmt &node) {
  const auto *compound = dyn_cast<CompoundStmt>(&node);
  const auto *first = compound ? dyn_cast_or_null<DeclStmt>(compound->body_front()) : nullptr;
  const auto *handle = first ? dyn_cast<VarDecl>(*first->decl_begin()) : nullptr;
  const auto *call = handle && handle->hasInit()
                         ? dyn_cast<CallExpr>(handle->getInit()->IgnoreImplicit())
                         : nullptr;
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && callee->getName() == marker::loop ? call : nullptr;
}

/// The properties of the code that a gang executes outside partitioned loops.
struct GangSummary {
  bool hasEffect = false;
  bool hasGangWork = false;
};

class GangAnalysis {
public:
  GangAnalysis(const ASTContext &context, const Directive &directive)
      : context(context), directive(directive) {}

  /// `partitionedWork` is null in a callee.
  void scanStatement(Stmt &node, GangSummary &summary,
                     SmallVectorImpl<const Stmt *> *partitionedWork) {
    const auto *call = dyn_cast<CallExpr>(&node);
    const GangSummary callee = call ? summarizeCall(*call) : GangSummary();
    const Partitioning partitioning =
        callee.hasGangWork ? Partitioning::Gang : getPartitioning(context, node);
    if (partitioning != Partitioning::None) {
      summary.hasGangWork |= partitioning == Partitioning::Gang;
      if (partitionedWork)
        partitionedWork->push_back(&node);
      return;
    }
    summary.hasEffect |= callee.hasEffect || isa<OpenACCAtomicConstruct, AtomicExpr>(node) ||
                         isReductionVariable(node);
    for (Stmt *child : node.children())
      if (child)
        scanStatement(*child, summary, partitionedWork);
  }

private:
  [[nodiscard]] bool isReductionVariable(const Stmt &node) const {
    const auto *expression = dyn_cast<Expr>(&node);
    return expression && llvm::any_of(directive.privates, [&](const PrivateClause &clause) {
             return clause.reduction &&
                    isSameExpression(context, *expression, *getSectionRoot(*clause.variable));
           });
  }

  GangSummary summarizeCall(const CallExpr &call) {
    const FunctionDecl *callee = call.getDirectCallee();
    if (!callee)
      return {};
    if (const unsigned builtin = callee->getBuiltinID())
      return {.hasEffect = builtin == Builtin::BIprintf || builtin == Builtin::BI__builtin_printf ||
                           callee->getName().starts_with("__sync_")};
    if (const auto [cached, isNew] = summaries.try_emplace(callee->getCanonicalDecl()); !isNew)
      return cached->second;
    const FunctionDecl *pattern = callee->getTemplateInstantiationPattern();
    Stmt *body = callee->hasBody() || !pattern ? callee->getBody() : pattern->getBody();
    GangSummary summary;
    if (body)
      scanStatement(*body, summary, nullptr);
    else // It is defined in another file, or later in this one.
      summary.hasEffect =
          isRoutine(*callee) && !callee->hasAttr<ConstAttr>() && !callee->hasAttr<PureAttr>();
    summary.hasGangWork |= isGangRoutine(*callee);
    return summaries[callee->getCanonicalDecl()] = summary;
  }

  const ASTContext &context;
  const Directive &directive;
  llvm::DenseMap<const FunctionDecl *, GangSummary> summaries;
};

/// The result of `op` on `left` and `right`, which have the same type and no side effects.
Expr *createReductionOp(const ASTBuilder &builder, ReductionOperator op, Expr *left, Expr *right) {
  using enum ReductionOperator;
  const QualType type = left->getType().getUnqualifiedType();
  switch (op) {
  case Add:
    return builder.createBinary(left, BO_Add, right);
  case Mul:
    return builder.createBinary(left, BO_Mul, right);
  case And:
    return builder.createBinary(left, BO_And, right);
  case Or:
    return builder.createBinary(left, BO_Or, right);
  case Xor:
    return builder.createBinary(left, BO_Xor, right);
  case Min:
    return builder.createSelect(builder.createCompare(right, BO_LT, left),
                                builder.createRValue(right), left);
  case Max:
    return builder.createSelect(builder.createCompare(right, BO_GT, left),
                                builder.createRValue(right), left);
  default:
    return builder.castInteger(
        builder.createCompare(left, op == LogicalAnd ? BO_LAnd : BO_LOr, right), type);
  }
}

} // namespace

Partitioning getPartitioning(const ASTContext &context, const Stmt &node) {
  if (const CallExpr *call = getLoopMarker(node)) {
    const auto getArgument = [&](unsigned index) {
      return call->getArg(index)->EvaluateKnownConstInt(context).getZExtValue();
    };
    if (static_cast<marker::ParallelismMode>(getArgument(0)) !=
        marker::ParallelismMode::Independent)
      return Partitioning::None;
    return getArgument(1) == 0 || (getArgument(1) & marker::Gang) != 0 ? Partitioning::Gang
                                                                       : Partitioning::WithinGang;
  }
  // A nested `#pragma loopgrid` is parsed as a data construct.
  if (!isa<OpenACCLoopConstruct, OpenACCCombinedConstruct, OpenACCDataConstruct>(node))
    return Partitioning::None;
  const auto &loop = cast<OpenACCConstructStmt>(node);
  if (hasClause(context, loop, {"seq"}))
    return Partitioning::None;
  return hasClause(context, loop, {"gang"}) || !hasClause(context, loop, {"worker", "vector"})
             ? Partitioning::Gang
             : Partitioning::WithinGang;
}

GangExecution analyzeGangExecution(const ASTContext &context, const Directive &directive,
                                   Stmt &statement) {
  if (directive.kind != abi::Directive::Parallel || directive.isLoop ||
      llvm::none_of(directive.settings, [](const SettingClause &clause) {
        return clause.setting == abi::Setting::NumGangs;
      }))
    return {};
  GangSummary summary;
  GangExecution execution;
  GangAnalysis(context, directive).scanStatement(statement, summary, &execution.partitionedWork);
  if (!summary.hasEffect)
    return {};
  execution.isRedundant = true;
  if (!summary.hasGangWork)
    execution.partitionedWork.clear();
  return execution;
}

GangLoop::GangLoop(ASTBuilder &parent, Expr *construct)
    : builder(parent.createNested()),
      gangCount(parent.evaluateOnce(
          parent.createCall("loopgrid_gangs", parent.context.LongLongTy, {construct}))),
      gangIndex(parent.declareVariable(parent.context.LongLongTy, parent.getInt64(0))) {
  cast<DeclRefExpr>(gangIndex)->getDecl()->setDeclName(&parent.context.Idents.get("gang"));
}

Stmt &GangLoop::createLoop(Stmt &body) const {
  Expr *increment = builder.createBinary(
      gangIndex, BO_Assign, builder.createBinary(gangIndex, BO_Add, builder.getInt64(1)));
  return *new (builder.context)
      ForStmt(builder.context, nullptr, builder.createBinary(gangIndex, BO_LT, gangCount), nullptr,
              increment, &body, builder.location, builder.location, builder.location);
}

Stmt *GangLoop::restrictToLastGang(Stmt &work) const {
  Expr *isLastGang = builder.createCompare(
      builder.createBinary(gangIndex, BO_Add, builder.getInt64(1)), BO_EQ, gangCount);
  if (auto *call = dyn_cast<Expr>(&work)) {
    // In the other gangs the routine has no iterations, so a partial result is zero.
    const QualType type = call->getType();
    if (type->isVoidType())
      return builder.createSelect(isLastGang, call,
                                  builder.createCast(builder.getInt64(0), type, CK_ToVoid));
    return call->isPRValue() && type->isScalarType()
               ? builder.createSelect(isLastGang, call,
                                      new (builder.context) ImplicitValueInitExpr(type))
               : call;
  }
  ASTBuilder guarded = builder.createNested();
  guarded.addStatement(&work);
  ASTBuilder result = builder.createNested();
  result.addIf(isLastGang, guarded);
  return result.createCompound();
}

Stmt &combineGangReductions(const ASTBuilder &builder, const Directive &directive,
                            Stmt &statement) {
  using enum ReductionOperator;
  ASTBuilder result = builder.createNested();
  SmallVector<Expr *> combiners;
  for (const PrivateClause &clause : directive.privates) {
    Expr *variable = clause.variable;
    const QualType type = variable->getType().getUnqualifiedType();
    if (!clause.reduction || !type->isRealType() || !containsNode(&statement, [&](Stmt &node) {
          const Expr *target = getAssignmentTarget(node);
          return target && isSameExpression(builder.context, *target, *variable);
        }))
      continue;
    // Addition saturates in `bool`.
    const ReductionOperator op =
        type->isBooleanType() && clause.reduction == Add ? Or : *clause.reduction;
    Expr *previous = result.declareVariable(type, variable);
    if (!isIdempotent(op))
      result.addStatement(result.createBinary(
          variable, BO_Assign, result.castInteger(result.getInt64(op == Mul ? 1 : 0), type)));
    combiners.push_back(result.createBinary(variable, BO_Assign,
                                            createReductionOp(result, op, previous, variable)));
  }
  result.addStatement(&statement);
  for (Expr *combiner : combiners)
    result.addStatement(combiner);
  return *result.createCompound();
}

} // namespace loopgrid
