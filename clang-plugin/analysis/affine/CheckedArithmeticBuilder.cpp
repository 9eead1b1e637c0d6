#include "analysis/affine/CheckedArithmeticBuilder.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

constexpr unsigned maxCoefficientBits = 25;
/// Greater than any `Variable::order` that `IndexExprBuilder` assigns.
constexpr unsigned firstSymbolOrder = 1U << 30;

bool isOverflowFree(Instruction::BinaryOps opcode, Value *a, Value *b, const DataLayout &layout) {
  if (match(b, m_Zero()) || (opcode == Instruction::Mul && match(b, m_One())))
    return true;
  unsigned left = ComputeMaxSignificantBits(a, layout);
  unsigned right = ComputeMaxSignificantBits(b, layout);
  return (opcode == Instruction::Mul ? left + right : std::max(left, right) + 1) <= 64;
}

} // namespace

CheckedArithmeticBuilder::CheckedArithmeticBuilder(BasicBlock &prologue)
    : builder(prologue.getContext(), InstSimplifyFolder(prologue.getDataLayout())) {
  builder.SetInsertPoint(prologue.getTerminator());
}

Value *CheckedArithmeticBuilder::getOrCreateValue(const Key &key,
                                                  function_ref<Value *()> createValue) {
  Value *&value = cache[key];
  if (!value) {
    value = createValue();
    overflowFlags.try_emplace(value, nullptr);
  }
  return value;
}

Value *CheckedArithmeticBuilder::createSExt(Value *invariant) {
  Type *type = builder.getInt64Ty();
  if (isa<ConstantInt>(invariant) || overflowFlags.contains(invariant))
    return getOrCreateValue({Instruction::SExt, invariant, nullptr, nullptr},
                            [&] { return builder.CreateSExt(invariant, type); });
  // A value that was hoisted from a zero-trip loop may be poison.
  return createSExt(getOrCreateValue({Instruction::Freeze, invariant, nullptr, nullptr},
                                     [&] { return builder.CreateFreeze(invariant); }));
}

Polynomial CheckedArithmeticBuilder::getSymbol(Value *invariant) {
  auto *constant = dyn_cast<ConstantInt>(invariant);
  if (constant && isInt<maxCoefficientBits>(constant->getSExtValue()))
    return Polynomial(constant->getSExtValue());
  unsigned order = symbols.try_emplace(invariant, firstSymbolOrder + symbols.size()).first->second;
  return Polynomial(1, {{order, invariant}});
}

Polynomial CheckedArithmeticBuilder::symbolizeConstants(const Polynomial &polynomial) {
  Polynomial result;
  for (const auto &[monomial, coefficient] : polynomial.getTerms())
    result = result + Polynomial(1, monomial) * getSymbol(getInt64(coefficient));
  return result;
}

Value *CheckedArithmeticBuilder::emitPolynomial(const Polynomial &polynomial) {
  // Add the constant term last, so that polynomials that differ only in it share instructions.
  Value *sum = getInt64(0);
  for (const auto &[monomial, coefficient] : reverse(polynomial.getTerms())) {
    Value *product = getInt64(1);
    for (const Variable &variable : monomial)
      product = createMul(product, createSExt(variable.value));
    sum = coefficient == -1 ? createSub(sum, product)
                            : createAdd(sum, createMul(product, getInt64(coefficient)));
  }
  return sum;
}

Value *CheckedArithmeticBuilder::createFloorDiv(Value *dividend, Value *divisor) {
  divisor = createSMax(divisor, getInt64(1));
  // For a negative n, floor(n / d) is ~(~n / d).
  Value *sign = createBinOp(Instruction::AShr, dividend, getInt64(63));
  Value *quotient =
      createBinOp(Instruction::UDiv, createBinOp(Instruction::Xor, dividend, sign), divisor);
  return createBinOp(Instruction::Xor, quotient, sign);
}

Value *CheckedArithmeticBuilder::createSelect(Value *condition, Value *a, Value *b) {
  return getOrCreateValue({Instruction::Select, condition, a, b},
                          [&] { return builder.CreateSelect(condition, a, b); });
}

Value *CheckedArithmeticBuilder::createBinOp(Instruction::BinaryOps opcode, Value *a, Value *b) {
  return getOrCreateValue({opcode, a, b, nullptr},
                          [&] { return builder.CreateBinOp(opcode, a, b); });
}

Value *CheckedArithmeticBuilder::createICmp(CmpInst::Predicate predicate, Value *a, Value *b) {
  return getOrCreateValue({Instruction::ICmp, a, b, getInt64(predicate)},
                          [&] { return builder.CreateICmp(predicate, a, b); });
}

Value *CheckedArithmeticBuilder::createCheckedOp(Instruction::BinaryOps opcode, Value *a,
                                                 Value *b) {
  if (opcode != Instruction::Sub && isa<ConstantInt>(a) &&
      !match(b, m_CombineOr(m_Zero(), m_One())))
    std::swap(a, b);
  if (isOverflowFree(opcode, a, b, builder.GetInsertBlock()->getDataLayout()))
    return createBinOp(opcode, a, b);
  Intrinsic::ID intrinsic = opcode == Instruction::Add   ? Intrinsic::sadd_with_overflow
                            : opcode == Instruction::Sub ? Intrinsic::ssub_with_overflow
                                                         : Intrinsic::smul_with_overflow;
  Value *pair = getOrCreateValue({opcode, a, b, getBool(true)}, [&]() -> Value * {
    return builder.Insert(
        CallInst::Create(Intrinsic::getOrInsertDeclaration(builder.GetInsertBlock()->getModule(),
                                                           intrinsic, a->getType()),
                         {a, b}));
  });
  return getOrCreateValue({Instruction::ExtractValue, pair, nullptr, nullptr}, [&] {
    overflowFlags[pair] = builder.Insert(ExtractValueInst::Create(pair, 1));
    return builder.Insert(ExtractValueInst::Create(pair, 0));
  });
}

Value *CheckedArithmeticBuilder::createNoOverflow(ArrayRef<Value *> results) {
  SmallSetVector<Value *, 32> worklist(results.begin(), results.end());
  Value *overflowed = getBool(false);
  for (size_t index = 0; index < worklist.size(); ++index) {
    auto *source = dyn_cast<Instruction>(worklist[index]);
    // Skip overflow flags: if a flag's operands overflowed, their own flag is set.
    auto *extract = dyn_cast_or_null<ExtractValueInst>(source);
    if (!source || !overflowFlags.contains(source) || (extract && extract->getIndices()[0] == 1))
      continue;
    if (Value *flag = overflowFlags.lookup(source))
      overflowed = createOr(overflowed, flag);
    worklist.insert_range(source->operand_values());
  }
  return createNot(overflowed);
}

} // namespace loopgrid
