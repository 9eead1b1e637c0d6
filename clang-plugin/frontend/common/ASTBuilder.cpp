// Creates Clang AST nodes.
#include "frontend/common/ASTBuilder.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace clang;

namespace loopgrid {
namespace {

FunctionDecl *declareNoThrow(ASTContext &context, StringRef symbol, QualType resultType,
                             ArrayRef<QualType> parameters) {
  FunctionDecl *function =
      declareSymbol(context, symbol, context.getFunctionType(resultType, parameters, {}));
  function->addAttr(NoThrowAttr::CreateImplicit(context));
  return function;
}

} // namespace

FunctionDecl *declareFunction(DeclContext &scope, StringRef name, QualType type,
                              StorageClass storage) {
  ASTContext &context = scope.getParentASTContext();
  auto *function = FunctionDecl::Create(context, &scope, {}, {}, &context.Idents.get(name), type,
                                        context.getTrivialTypeSourceInfo(type), storage);
  SmallVector<ParmVarDecl *> parameters;
  for (const QualType parameter : type->castAs<FunctionProtoType>()->getParamTypes()) {
    parameters.push_back(ParmVarDecl::Create(context, function, {}, {}, nullptr, parameter, nullptr,
                                             SC_None, nullptr));
    parameters.back()->setScopeInfo(0, parameters.size() - 1);
  }
  function->setParams(parameters);
  function->setImplicit();
  return function;
}

FunctionDecl *declareSymbol(ASTContext &context, StringRef symbol, QualType type) {
  FunctionDecl *function =
      declareFunction(*context.getTranslationUnitDecl(), symbol, type, SC_Extern);
  function->addAttr(AsmLabelAttr::CreateImplicit(context, symbol));
  return function;
}

/// Clang does not treat a clause's argument as a full-expression, so its temporaries lack cleanups.
Expr *ASTBuilder::wrapInCleanups(Expr *expression) const {
  if (!context.getLangOpts().CPlusPlus || isa<FullExpr>(expression))
    return expression;
  return ExprWithCleanups::Create(context, expression, true, {});
}

void ASTBuilder::addStatement(Stmt *statement) {
  auto *expression = dyn_cast<Expr>(statement);
  statements.push_back(expression ? wrapInCleanups(expression) : statement);
}

void ASTBuilder::addIf(Expr *condition, const ASTBuilder &then) {
  addStatement(IfStmt::Create(context, location, IfStatementKind::Ordinary, nullptr, nullptr,
                              createRValue(condition), location, location, then.createCompound()));
}

void ASTBuilder::addWhile(Expr *condition, const ASTBuilder &body) {
  addStatement(WhileStmt::Create(context, nullptr, createRValue(condition), body.createCompound(),
                                 location, location, location));
}

CompoundStmt *ASTBuilder::createCompound() const {
  return CompoundStmt::Create(context, statements, {}, location, location);
}

Expr *ASTBuilder::declareVariable(QualType type, Expr *initializer) {
  auto *variable =
      VarDecl::Create(context, &function, location, location, &context.Idents.get("clause"), type,
                      context.getTrivialTypeSourceInfo(type, location), SC_None);
  variable->setImplicit();
  variable->addAttr(NoDebugAttr::CreateImplicit(context));
  if (initializer)
    variable->setInit(wrapInCleanups(createRValue(initializer)));
  addStatement(new (context) DeclStmt(DeclGroupRef(variable), location, location));
  return createDeclRef(*variable);
}

Expr *ASTBuilder::declareGuard(StringRef cleanup, Expr *initializer) {
  Expr *guard = declareVariable(context.VoidPtrTy, initializer);
  auto *attribute = CleanupAttr::CreateImplicit(
      context, declareNoThrow(context, cleanup, context.VoidTy, {context.VoidPtrTy}), location);
  cast<DeclRefExpr>(guard)->getDecl()->addAttr(attribute);
  return guard;
}

Expr *ASTBuilder::evaluateOnce(Expr *expression) {
  expression = createRValue(expression);
  const QualType type = expression->getType();
  if (Expr::EvalResult result; (type == context.LongLongTy || type == context.IntTy) &&
                               expression->EvaluateAsInt(result, context))
    return getInteger(result.Val.getInt().getExtValue(), type);
  return createRValue(declareVariable(type, expression));
}

Expr *ASTBuilder::createCall(StringRef symbol, QualType resultType,
                             ArrayRef<Expr *> arguments) const {
  const auto values =
      llvm::map_to_vector(arguments, [&](Expr *argument) { return createRValue(argument); });
  const auto types =
      llvm::map_to_vector(values, [](Expr *argument) { return argument->getType(); });
  Expr *callee = getFunctionPointer(*declareNoThrow(context, symbol, resultType, types));
  return CallExpr::Create(context, callee, values, resultType, VK_PRValue, location, {});
}

Expr *ASTBuilder::getInteger(int64_t number, QualType type) const {
  const llvm::APInt bits = llvm::APInt(64, number, true).trunc(context.getIntWidth(type));
  return IntegerLiteral::Create(context, bits, type, location);
}

Expr *ASTBuilder::getInt64(int64_t number) const { return getInteger(number, context.LongLongTy); }

Expr *ASTBuilder::getString(StringRef text) const {
  const QualType type = context.getStringLiteralArrayType(context.CharTy, text.size());
  return createCast(
      StringLiteral::Create(context, text, StringLiteralKind::Ordinary, false, type, location),
      context.getArrayDecayedType(type), CK_ArrayToPointerDecay);
}

Expr *ASTBuilder::getNull() const {
  return createCast(getInt64(0), context.VoidPtrTy, CK_NullToPointer);
}

Expr *ASTBuilder::createDeclRef(ValueDecl &declaration) const {
  declaration.setIsUsed();
  return DeclRefExpr::Create(context, {}, {}, &declaration, false, location, declaration.getType(),
                             VK_LValue);
}

Expr *ASTBuilder::getFunctionPointer(FunctionDecl &callee) const {
  return createCast(createDeclRef(callee), context.getPointerType(callee.getType()),
                    CK_FunctionToPointerDecay);
}

Expr *ASTBuilder::createSizeOf(QualType type) const {
  return castToInt64(new (context) UnaryExprOrTypeTraitExpr(
      UETT_SizeOf, context.getTrivialTypeSourceInfo(type, location), context.getSizeType(),
      location, location));
}

Expr *ASTBuilder::createCast(Expr *operand, QualType type, CastKind kind) const {
  return ImplicitCastExpr::Create(context, type, kind, operand, nullptr, VK_PRValue, {});
}

Expr *ASTBuilder::createRValue(Expr *operand) const {
  if (operand->isPRValue())
    return operand;
  return createCast(operand, operand->getType().getUnqualifiedType(), CK_LValueToRValue);
}

Expr *ASTBuilder::castToInt64(Expr *integer) const {
  return createCast(createRValue(integer), context.LongLongTy, CK_IntegralCast);
}

Expr *ASTBuilder::castInteger(Expr *integer, QualType type) const {
  if (type->isBooleanType())
    return createCast(createRValue(integer), type, CK_IntegralToBoolean);
  return createCast(createRValue(integer), type,
                    type->isRealFloatingType() ? CK_IntegralToFloating : CK_IntegralCast);
}

Expr *ASTBuilder::castToVoidPointer(Expr *pointer) const {
  return createCast(createRValue(pointer), context.VoidPtrTy, CK_BitCast);
}

Expr *ASTBuilder::createAddressOf(Expr *lvalue) const {
  return UnaryOperator::Create(context, lvalue, UO_AddrOf,
                               context.getPointerType(lvalue->getType()), VK_PRValue, OK_Ordinary,
                               location, false, {});
}

Expr *ASTBuilder::createDeref(Expr *pointer) const {
  return UnaryOperator::Create(context, createRValue(pointer), UO_Deref,
                               pointer->getType()->getPointeeType(), VK_LValue, OK_Ordinary,
                               location, false, {});
}

Expr *ASTBuilder::createBinary(Expr *left, BinaryOperatorKind op, Expr *right) const {
  return BinaryOperator::Create(context, op == BO_Assign ? left : createRValue(left),
                                createRValue(right), op, left->getType().getUnqualifiedType(),
                                VK_PRValue, OK_Ordinary, location, {});
}

Expr *ASTBuilder::createCompare(Expr *left, BinaryOperatorKind op, Expr *right) const {
  return BinaryOperator::Create(context, createRValue(left), createRValue(right), op, context.IntTy,
                                VK_PRValue, OK_Ordinary, location, {});
}

Expr *ASTBuilder::createSelect(Expr *condition, Expr *ifTrue, Expr *ifFalse) const {
  return new (context)
      ConditionalOperator(createRValue(condition), location, createRValue(ifTrue), location,
                          createRValue(ifFalse), ifTrue->getType(), VK_PRValue, OK_Ordinary);
}

} // namespace loopgrid
