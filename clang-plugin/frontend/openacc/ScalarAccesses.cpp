#include "frontend/openacc/ScalarAccesses.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Loops.h"
#include "frontend/openacc/Atomics.h"
#include "frontend/openacc/DirectiveReader.h"
#include "frontend/openacc/Gangs.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ParentMap.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace loopgrid {
namespace {

using Kind = ScalarAccess::Kind;

/// Whether `branch` is a minimum or maximum such as `if (x > max) { max = x; index = i; }`:
/// the branch only modifies variables, and one of them is in the condition.
bool isConditionalUpdate(IfStmt &branch) {
  SmallVector<Stmt *> statements;
  flattenStatement(branch.getThen(), statements);
  bool modifiesOperand = false;
  for (const Stmt *statement : statements) {
    const auto *full = dyn_cast<FullExpr>(statement);
    const ValueDecl *variable = getModifiedVariable(full ? *full->getSubExpr() : *statement);
    if (!variable)
      return false;
    modifiesOperand |= referencesVariable(branch.getCond(), *variable);
  }
  return modifiesOperand;
}

bool modifiesVariable(Stmt *root, const ValueDecl &variable) {
  return containsNode(root, [&](Stmt &node) { return getModifiedVariable(node) == &variable; });
}

/// The clauses and statements that enclose a node within the construct.
struct AccessContext {
  SmallVector<const ValueDecl *, 4> privateVariables, reducedVariables;
  Stmt *atomic = nullptr;
  const Stmt *gangLoop = nullptr;
  bool isInLoop = false;
  bool isPartitioned = false;
};

class AccessCollector {
public:
  AccessCollector(ASTContext &context, Stmt &construct, DirectiveLookup getDirective)
      : context(context), parents(&construct), getDirective(getDirective) {}

  void visitNode(Stmt &node, AccessContext enclosing) {
    recordDeclarations(node);
    if (auto *reference = dyn_cast<DeclRefExpr>(&node))
      return addAccess(*reference, enclosing);
    if (isa<OpenACCAtomicConstruct>(node))
      enclosing.atomic = &node;
    else if (getAssociatedStatement(node))
      enterConstruct(cast<OpenACCConstructStmt>(node), enclosing);
    enclosing.isInLoop |= isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(node);
    const auto *lambda = dyn_cast<LambdaExpr>(&node);
    for (Stmt *child : node.children())
      if (lambda && lambda->isGenericLambda() && child == lambda->getBody())
        visitInstances(*lambda, enclosing);
      else if (child)
        visitNode(*child, enclosing);
  }

  llvm::MapVector<const ValueDecl *, SmallVector<ScalarAccess>> accesses;

private:
  /// A generic lambda's pattern lacks the implicit conversions that distinguish reads from writes.
  void visitInstances(const LambdaExpr &lambda, const AccessContext &enclosing) {
    for (const FunctionDecl *instance : lambda.getDependentCallOperator()->specializations())
      if (Stmt *body = instance->getBody()) {
        localLambdas.insert(instance);
        parents.addStmt(body);
        visitNode(*body, enclosing);
      }
  }

  /// The parent of `node`, or the statement expression that it is a statement or initializer of.
  [[nodiscard]] Stmt *getEnclosingExpression(Stmt &node) const {
    Stmt *parent = parents.getParent(&node);
    Stmt *ancestor = parent;
    while (isa_and_nonnull<DeclStmt, CompoundStmt>(ancestor))
      ancestor = parents.getParent(ancestor);
    return isa_and_nonnull<StmtExpr>(ancestor) ? ancestor : parent;
  }

  void recordDeclarations(Stmt &node) {
    if (const auto *statement = dyn_cast<DeclStmt>(&node))
      localDeclarations.insert_range(statement->decls());
    if (const auto *handler = dyn_cast<CXXCatchStmt>(&node))
      localDeclarations.insert(handler->getExceptionDecl());
    if (const auto *lambda = dyn_cast<LambdaExpr>(&node))
      localLambdas.insert(lambda->getCallOperator());
  }

  [[nodiscard]] bool isLocal(const ValueDecl &variable) const {
    const auto *binding = dyn_cast<BindingDecl>(&variable);
    return localDeclarations.contains(binding ? binding->getDecomposedDecl() : &variable) ||
           localLambdas.contains(variable.getDeclContext());
  }

  void enterConstruct(OpenACCConstructStmt &construct, AccessContext &enclosing) const {
    const Directive &directive = getDirective(construct);
    for (const PrivateClause &clause : directive.privates)
      (clause.reduction ? enclosing.reducedVariables : enclosing.privateVariables)
          .push_back(getReferencedVariable(clause.variable));
    if (directive.hasPrivateIndices())
      for (Stmt *loop :
           findAssociatedLoops(context, directive, *getAssociatedStatement(construct)).loops)
        enclosing.privateVariables.push_back(getReferencedVariable(findExternalIndex(*loop)));
    const Partitioning partitioning = getPartitioning(context, construct);
    if (partitioning == Partitioning::Gang && !enclosing.isPartitioned)
      enclosing.gangLoop = &construct;
    enclosing.isPartitioned |= partitioning != Partitioning::None;
  }

  [[nodiscard]] Kind classifyUse(const Expr &operand) const {
    const Stmt *user = parents.getParent(&operand);
    const QualType type =
        operand.isGLValue() ? operand.getType() : operand.getType()->getPointeeType();
    if (type.isNull() || type.isConstQualified())
      return Kind::Read;
    if (isa<LambdaExpr>(user))
      return Kind::Capture;
    if (getModifiedOperand(*user) == operand.IgnoreParens())
      return getAssignmentTarget(*user) ? Kind::Assignment : Kind::Update;
    if (const auto *conversion = dyn_cast<CastExpr>(user);
        conversion && llvm::is_contained({CK_LValueToRValue, CK_ToVoid}, conversion->getCastKind()))
      return Kind::Read;
    const auto *unary = dyn_cast<UnaryOperator>(user);
    if (isa<ParenExpr, CastExpr, ConditionalOperator>(user) ||
        (unary && llvm::is_contained({UO_AddrOf, UO_Real, UO_Imag}, unary->getOpcode())))
      return classifyUse(*cast<Expr>(user));
    return Kind::Escape;
  }

  /// Whether the value of `variable` at `reference` is used only to compute its next value.
  [[nodiscard]] bool isSelfUpdate(DeclRefExpr &reference, const ValueDecl &variable) const {
    Stmt *node = &reference;
    while (isa<Expr>(node) && getModifiedVariable(*node) != &variable) {
      Stmt *parent = getEnclosingExpression(*node);
      if (auto *branch = dyn_cast<IfStmt>(parent); branch && branch->getCond() == node)
        return isConditionalUpdate(*branch) && modifiesVariable(branch->getThen(), variable);
      node = parent;
    }
    if (!isa<Expr>(node) || parents.isConsumedExpr(cast<Expr>(node)))
      return false;
    if (!getAssignmentTarget(*node) ||
        referencesVariable(cast<BinaryOperator>(node)->getRHS(), variable))
      return true;
    while (isa_and_nonnull<Expr, CompoundStmt>(parents.getParent(node)))
      node = parents.getParent(node);
    auto *branch = dyn_cast_or_null<IfStmt>(parents.getParent(node));
    return branch && branch->getThen() == node && isConditionalUpdate(*branch);
  }

  [[nodiscard]] bool isAtomicLocation(Stmt &construct, const ValueDecl &variable) const {
    auto &atomic = cast<OpenACCAtomicConstruct>(construct);
    return atomic.getAtomicKind() != OpenACCAtomicKind::Read &&
           getReferencedVariable(getAtomicLocation(context, atomic.getAtomicKind(),
                                                   *atomic.getAssociatedStmt())) == &variable;
  }

  void addAccess(DeclRefExpr &reference, const AccessContext &enclosing) {
    const ValueDecl *variable = getReferencedVariable(&reference);
    if (!variable || reference.isNonOdrUse() || !reference.getType()->isScalarType() ||
        isLocal(*reference.getDecl()) || llvm::is_contained(enclosing.privateVariables, variable))
      return;
    accesses[variable].push_back(
        {.reference = &reference,
         .kind = classifyUse(reference),
         .isAccumulation = llvm::is_contained(enclosing.reducedVariables, variable) ||
                           (enclosing.isInLoop && isSelfUpdate(reference, *variable)),
         .isAtomic = enclosing.atomic && isAtomicLocation(*enclosing.atomic, *variable),
         .gangLoop = enclosing.gangLoop});
  }

  ASTContext &context;
  ParentMap parents;
  DirectiveLookup getDirective;
  llvm::DenseSet<const Decl *> localDeclarations;
  llvm::DenseSet<const DeclContext *> localLambdas;
};

} // namespace

llvm::MapVector<const ValueDecl *, SmallVector<ScalarAccess>>
collectScalarAccesses(ASTContext &context, OpenACCConstructStmt &construct,
                      DirectiveLookup getDirective) {
  AccessCollector collector(context, construct, getDirective);
  collector.visitNode(construct, {});
  return std::move(collector.accesses);
}

} // namespace loopgrid
