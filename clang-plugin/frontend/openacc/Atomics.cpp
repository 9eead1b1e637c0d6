// Each form is one atomic operation that returns the old value of the storage location. A read or a
// capture then executes the user's statement on a copy of that value.
#include "frontend/openacc/Atomics.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"

#include <llvm/Support/AtomicOrdering.h>

using namespace clang;

namespace loopgrid {
namespace {

/// The components of the expression that reads or modifies the storage location.
struct AtomicAccess {
  Expr *location = nullptr;
  /// Null for a read.
  Expr *update = nullptr;
  /// The value that is stored or combined with the old value. Null for `++` and `--`.
  Expr *operand = nullptr;
  /// Set if the new value is `old op operand`, or `operand op old` for a commutative `op`.
  std::optional<BinaryOperatorKind> op;
  bool isStore = false;
};

Expr *stripCasts(Stmt *statement) { return cast<Expr>(statement)->IgnoreParenImpCasts(); }

Expr *getAssignedValue(Stmt *assignment) {
  return stripCasts(cast<BinaryOperator>(stripCasts(assignment))->getRHS());
}

AtomicAccess matchUpdate(const ASTContext &context, Expr *update, bool isWrite) {
  if (auto *step = dyn_cast<UnaryOperator>(update))
    return {stripCasts(step->getSubExpr()), update, nullptr,
            step->isIncrementOp() ? BO_Add : BO_Sub};
  auto *assignment = cast<BinaryOperator>(update);
  Expr *location = stripCasts(assignment->getLHS());
  if (assignment->isCompoundAssignmentOp())
    return {location, update, assignment->getRHS(),
            BinaryOperator::getOpForCompoundAssignment(assignment->getOpcode())};
  if (auto *combined = dyn_cast<BinaryOperator>(getAssignedValue(update)); combined && !isWrite) {
    const BinaryOperatorKind op = combined->getOpcode();
    if (isSameExpression(context, *location, *combined->getLHS()))
      return {location, update, combined->getRHS(), op};
    if (isSameExpression(context, *location, *combined->getRHS()))
      return {location, update, combined->getLHS(),
              op == BO_Add || combined->isBitwiseOp() ? std::optional(op) : std::nullopt};
  }
  return {location, update, assignment->getRHS(), std::nullopt, true};
}

AtomicAccess matchAccess(const ASTContext &context, OpenACCAtomicKind kind, Stmt &statement) {
  SmallVector<Stmt *> statements{&statement};
  if (auto *compound = dyn_cast<CompoundStmt>(&statement))
    statements.assign(compound->body_begin(), compound->body_end());
  if (kind == OpenACCAtomicKind::Read)
    return {getAssignedValue(statements[0]), nullptr, nullptr, std::nullopt};
  if (kind != OpenACCAtomicKind::Capture)
    return matchUpdate(context, stripCasts(statements[0]), kind == OpenACCAtomicKind::Write);
  if (statements.size() == 1)
    return matchUpdate(context, getAssignedValue(statements[0]), false);
  const AtomicAccess second = matchUpdate(context, stripCasts(statements[1]), false);
  const AtomicAccess first = matchUpdate(context, stripCasts(statements[0]), false);
  const bool firstCaptures =
      first.isStore && isSameExpression(context, *first.operand, *second.location);
  return firstCaptures ? second : first;
}

std::optional<AtomicExpr::AtomicOp> getFetchOp(BinaryOperatorKind op) {
  for (const auto &[binaryOp, fetchOp] : {std::pair(BO_Add, AtomicExpr::AO__atomic_fetch_add),
                                          {BO_Sub, AtomicExpr::AO__atomic_fetch_sub},
                                          {BO_And, AtomicExpr::AO__atomic_fetch_and},
                                          {BO_Or, AtomicExpr::AO__atomic_fetch_or},
                                          {BO_Xor, AtomicExpr::AO__atomic_fetch_xor}})
    if (op == binaryOp)
      return fetchOp;
  return std::nullopt;
}

/// Whether the floating-point `operand` is exactly representable in `type`. Adding such an operand
/// in a type of twice the precision, and rounding, gives the same result as adding it in `type`.
bool isRepresentable(const ASTContext &context, const Expr &operand, QualType type) {
  if (context.hasSameUnqualifiedType(operand.getType(), type) ||
      context.hasSameUnqualifiedType(operand.IgnoreParenImpCasts()->getType(), type))
    return true;
  llvm::APFloat constant(0.0);
  bool losesBits = true;
  if (type->isSpecificBuiltinType(BuiltinType::Float) && operand.EvaluateAsFloat(constant, context))
    constant.convert(llvm::APFloat::IEEEsingle(), llvm::RoundingMode::TowardZero, &losesBits);
  return !losesBits;
}

class AtomicEmitter {
public:
  AtomicEmitter(ASTBuilder &builder, const AtomicAccess &access)
      : builder(builder), access(access), type(access.location->getType().getUnqualifiedType()),
        pointer(builder.evaluateOnce(builder.createAddressOf(access.location))),
        operand(access.operand ? builder.evaluateOnce(access.operand) : nullptr) {}

  /// Emits the atomic operation, and returns a variable that holds the old value.
  Expr *emitFetch() {
    if (!access.update)
      return builder.declareVariable(type, createAtomic(AtomicExpr::AO__atomic_load_n, type, {}));
    if (access.isStore)
      return builder.declareVariable(
          type, createAtomic(AtomicExpr::AO__atomic_exchange_n, type, {operand}));
    const auto fetch = access.op ? getFetchOp(*access.op) : std::nullopt;
    if (Expr *narrow = fetch ? getNarrowedOperand() : nullptr)
      return builder.declareVariable(type, createAtomic(*fetch, type, {narrow}));
    return emitCompareExchange();
  }

  void emitStore() {
    builder.addStatement(
        createAtomic(AtomicExpr::AO__atomic_store_n, builder.context.VoidTy, {operand}));
  }

  /// Returns a clone of `node` that accesses the variable `copy` instead of the storage location.
  Stmt *substituteLocation(Stmt *node, Expr *copy) const {
    if (node == access.operand)
      return operand;
    auto *expression = dyn_cast<Expr>(node);
    if (expression && expression->isGLValue() &&
        isSameExpression(builder.context, *expression, *access.location))
      return copy;
    Stmt *result = createShallowCopy(builder.context, *node);
    if (!result)
      return node;
    for (Stmt *&child : result->children())
      child = substituteLocation(child, copy);
    return result;
  }

private:
  [[nodiscard]] Expr *getRelaxedOrder() const {
    return builder.getUInt32(llvm::AtomicOrderingCABI::relaxed);
  }

  [[nodiscard]] Expr *createAtomic(AtomicExpr::AtomicOp op, QualType resultType,
                                   ArrayRef<Expr *> operands) const {
    SmallVector<Expr *> arguments{pointer, getRelaxedOrder()};
    arguments.append(operands.begin(), operands.end());
    return new (builder.context)
        AtomicExpr(builder.location, arguments, resultType, op, builder.location);
  }

  /// The operand converted to the location's type, or null if that could change the result.
  [[nodiscard]] Expr *getNarrowedOperand() const {
    if (type->isIntegerType() && !type->isBooleanType() &&
        (!operand || operand->getType()->isIntegerType()))
      return builder.createCast(operand ? operand : builder.getInt64(1), type, CK_IntegralCast);
    if (!type->isRealFloatingType())
      return nullptr;
    if (!operand)
      return builder.createCast(builder.getInt64(1), type, CK_IntegralToFloating);
    return isRepresentable(builder.context, *access.operand, type)
               ? builder.createCast(operand, type, CK_FloatingCast)
               : nullptr;
  }

  Expr *emitCompareExchange() {
    Expr *oldValue =
        builder.declareVariable(type, createAtomic(AtomicExpr::AO__atomic_load_n, type, {}));
    Expr *done = builder.declareVariable(builder.context.LongLongTy, builder.getInt64(0));
    ASTBuilder body = builder.createNested();
    Expr *newValue = body.declareVariable(type, oldValue);
    body.addStatement(substituteLocation(access.update, newValue));
    Expr *isWeak =
        builder.createCast(builder.getInt64(1), builder.context.BoolTy, CK_IntegralToBoolean);
    Expr *swapped = createAtomic(AtomicExpr::AO__atomic_compare_exchange_n, builder.context.BoolTy,
                                 {builder.createAddressOf(oldValue), getRelaxedOrder(),
                                  builder.createRValue(newValue), isWeak});
    body.addStatement(builder.createBinary(done, BO_Assign, builder.castToInt64(swapped)));
    builder.addWhile(builder.createBinary(done, BO_EQ, builder.getInt64(0)), body);
    return oldValue;
  }

  ASTBuilder &builder;
  const AtomicAccess &access;
  const QualType type;
  Expr *const pointer;
  Expr *const operand;
};

} // namespace

const Expr *getAtomicLocation(const ASTContext &context, OpenACCAtomicKind kind, Stmt &statement) {
  return matchAccess(context, kind, statement).location;
}

void emitAtomic(ASTBuilder &builder, OpenACCAtomicKind kind, Stmt &statement) {
  const AtomicAccess access = matchAccess(builder.context, kind, statement);
  const TypeInfo layout = builder.context.getTypeInfo(access.location->getType());
  if (!access.location->isOrdinaryOrBitFieldObject() || access.location->refersToBitField() ||
      layout.Width > 64 || layout.Width > layout.Align)
    return reportError(
        builder.context.getDiagnostics(), access.location->getExprLoc(),
        "'atomic' needs an integer, pointer or floating-point operand of up to 64 bits "
        "that is not a bit-field");
  AtomicEmitter emitter(builder, access);
  const bool readsValue = kind == OpenACCAtomicKind::Read || kind == OpenACCAtomicKind::Capture;
  if (access.isStore && !readsValue)
    return emitter.emitStore();
  Expr *oldValue = emitter.emitFetch();
  if (readsValue)
    builder.addStatement(emitter.substituteLocation(&statement, oldValue));
}

} // namespace loopgrid
