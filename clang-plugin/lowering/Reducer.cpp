#include "lowering/Reducer.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace loopgrid {
namespace {

using enum ReductionOperator;
using Ordering = Reduction::Ordering;

/// Emits whether `candidate` is strictly less (minimum) or greater (maximum) than `runningValue`.
Value *emitStrictCompare(StructuredIRBuilder &builder, ReductionOperator op, Value *candidate,
                         Value *runningValue) {
  if (op == Min || op == UnsignedMin)
    std::swap(candidate, runningValue);
  if (runningValue->getType()->isFPOrFPVectorTy())
    return builder.CreateFCmpOGT(candidate, runningValue);
  return op == Min || op == Max ? builder.CreateICmpSGT(candidate, runningValue)
                                : builder.CreateICmpUGT(candidate, runningValue);
}

/// Equal operands are not normalized to 0 or 1, so a zero-trip loop preserves its initial value.
Value *emitLogicalOperator(StructuredIRBuilder &builder, ReductionOperator op, Value *left,
                           Value *right) {
  Type *type = left->getType();
  const bool isFloat = type->isFloatingPointTy();
  auto emitNotEqual = [&](Value *first, Value *second) {
    return builder.CreateCmp(isFloat ? CmpInst::FCMP_UNE : CmpInst::ICMP_NE, first, second);
  };
  Value *zero = Constant::getNullValue(type);
  Value *result = builder.CreateBinOp(op == LogicalAnd ? Instruction::And : Instruction::Or,
                                      emitNotEqual(left, zero), emitNotEqual(right, zero));
  return builder.CreateSelect(
      emitNotEqual(left, right),
      isFloat ? builder.CreateUIToFP(result, type) : builder.CreateZExt(result, type), left);
}

Value *multiplyComplex(StructuredIRBuilder &builder, Value *left, Value *right) {
  Value *byReal = builder.CreateFMul(left, builder.CreateShuffleVector(right, {0, 0}));
  Value *byImaginary = builder.CreateFMul(builder.CreateShuffleVector(left, {1, 0}),
                                          builder.CreateShuffleVector(right, {1, 1}));
  return builder.CreateShuffleVector(builder.CreateFSub(byReal, byImaginary),
                                     builder.CreateFAdd(byReal, byImaginary), {0, 3});
}

Value *emitOperator(StructuredIRBuilder &builder, ReductionOperator op, Value *left, Value *right) {
  const bool isFloat = left->getType()->isFPOrFPVectorTy();
  FastMathFlags reassociate;
  reassociate.setAllowReassoc();
  FastMathFlags noSignedZeros;
  noSignedZeros.setNoSignedZeros();
  switch (op) {
  case Add:
    return isFloat ? builder.CreateFAddFMF(left, right, reassociate)
                   : builder.CreateAdd(left, right);
  case Mul:
    return isFloat ? builder.CreateFMulFMF(left, right, reassociate)
                   : builder.CreateMul(left, right);
  case ComplexMul:
    return multiplyComplex(builder, left, right);
  case And:
    return builder.CreateAnd(left, right);
  case Or:
    return builder.CreateOr(left, right);
  case Xor:
    return builder.CreateXor(left, right);
  case LogicalAnd:
  case LogicalOr:
    return emitLogicalOperator(builder, op, left, right);
  default:
    if (isFloat)
      return builder.CreateBinaryIntrinsic(op == Min ? Intrinsic::minnum : Intrinsic::maxnum, left,
                                           right, noSignedZeros);
    return builder.CreateSelect(emitStrictCompare(builder, op, right, left), right, left);
  }
}

/// Emits whether the serial loop would end with the fields of `right` rather than `left`.
Value *emitSelectsRight(StructuredIRBuilder &builder, const Reduction &reduction, ValueList left,
                        ValueList right) {
  Value *isPreferredOrdinal = reduction.updatesOnEqual
                                  ? builder.CreateICmpSGT(right.back(), left.back())
                                  : builder.CreateICmpULT(right.back(), left.back());
  if (!reduction.key)
    return isPreferredOrdinal;
  return builder.CreateOr(emitStrictCompare(builder, reduction.op, right.front(), left.front()),
                          builder.CreateAnd(isPreferredOrdinal, builder.CreateNot(emitStrictCompare(
                                                                    builder, reduction.op,
                                                                    left.front(), right.front()))));
}

/// Whether the range of iterations that gave `right` replaces the result `left` of the preceding
/// ones. After a NaN in that range, the result no longer depends on `left`.
Value *replacesPrecedingRange(StructuredIRBuilder &builder, const Reduction &reduction,
                              ValueList left, ValueList right, Value *rightSpecialValues) {
  Value *leftKey = left.front(), *rightKey = right.front();
  Value *improves =
      reduction.updatesOnEqual
          ? builder.CreateNot(emitStrictCompare(builder, reduction.op, leftKey, rightKey))
          : emitStrictCompare(builder, reduction.op, rightKey, leftKey);
  Value *hasNaN =
      builder.CreateFCmpUNO(leftKey, builder.CreateBitCast(rightSpecialValues, leftKey->getType()));
  return builder.CreateAnd(builder.CreateIsNotNeg(right.back()),
                           builder.CreateOr(improves, hasNaN));
}

Value *finalizeKey(StructuredIRBuilder &builder, const Reduction &reduction, Value *initialValue,
                   Value *total) {
  if (!isIdempotent(reduction.op))
    return emitOperator(builder, reduction.op, initialValue, total);
  const OrderDependence &dependence = reduction.orderDependence;
  if (!dependence.usesComparison || reduction.hasOrdinal())
    return total;
  // `minnum` and `maxnum` preserve neither the bits of a NaN nor the sign of a zero.
  Value *keepsInitial = dependence.isUniform && !reduction.updatesOnEqual
                            ? builder.CreateFCmpUEQ(total, initialValue)
                            : builder.CreateFCmpUNO(total, total);
  return builder.CreateSelect(keepsInitial, initialValue, total);
}

Type *getStorageType(Type *type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() > 64
             ? IntegerType::get(type->getContext(), alignTo(type->getIntegerBitWidth(), 8))
             : type;
}

} // namespace

void storeWholeBytes(StructuredIRBuilder &builder, Value *value, Value *address) {
  builder.CreateStore(builder.CreateZExt(value, getStorageType(value->getType())), address);
}

Reducer::Reducer(StructuredIRBuilder &builder, ArrayRef<Reduction> reductions, unsigned copyCount)
    : builder(builder), reductions(reductions) {
  for (const Reduction &reduction : reductions) {
    if (reduction.key)
      fields.push_back(reduction.key);
    append_range(fields, reduction.payload);
    if (reduction.hasOrdinal())
      fields.push_back(nullptr);
    if (reduction.specialValues)
      fields.push_back(reduction.specialValues);
    fieldReductions.resize(fields.size(), &reduction);
  }
  SmallVector<Type *> types;
  for (unsigned copy = 0; copy < copyCount; ++copy)
    for (const PHINode *phi : fields)
      types.push_back(phi ? phi->getType() : builder.getInt64Ty());
  type = StructType::get(builder.getContext(), types);
}

uint32_t Reducer::getSize() const {
  return alignTo(builder.getFunction().getDataLayout().getTypeAllocSize(type), sizeof(uint32_t));
}

Values Reducer::getStartValues(function_ref<Value *(PHINode *)> getInitial) const {
  Values values;
  for (auto [phi, reduction] : zip(fields, fieldReductions)) {
    Constant *constant = phi ? nullptr : builder.getInt64(-1);
    if (phi && !isIdempotent(reduction->op))
      constant = getIdentity(reduction->op, phi->getType());
    // Any first candidate replaces a NaN in such a reduction.
    if (phi && phi == reduction->key && reduction->ordering == Ordering::Contiguous)
      constant = ConstantFP::getQNaN(phi->getType());
    values.push_back(constant ? constant : getInitial(phi));
  }
  return values;
}

Values Reducer::combineReduction(const Reduction &reduction, ValueList left,
                                 ValueList right) const {
  Value *leftSpecialValues = reduction.specialValues ? left.consume_back() : nullptr;
  Value *rightSpecialValues = reduction.specialValues ? right.consume_back() : nullptr;
  Values result;
  if (reduction.hasOrdinal()) {
    Value *takeRight =
        reduction.ordering == Ordering::Contiguous
            ? replacesPrecedingRange(builder, reduction, left, right, rightSpecialValues)
            : emitSelectsRight(builder, reduction, left, right);
    for (auto [leftField, rightField] : zip(left, right))
      result.push_back(builder.CreateSelect(takeRight, rightField, leftField));
  } else {
    result.push_back(emitOperator(builder, reduction.op, left.front(), right.front()));
  }
  if (reduction.specialValues)
    result.push_back(builder.CreateOr(leftSpecialValues, rightSpecialValues));
  return result;
}

Values Reducer::combineValues(ValueList left, ValueList right) const {
  Values result;
  while (result.size() < left.size()) {
    const size_t first = result.size();
    const Reduction &reduction = *fieldReductions[first % fields.size()];
    const size_t size = count(fieldReductions, &reduction);
    append_range(result,
                 combineReduction(reduction, left.slice(first, size), right.slice(first, size)));
  }
  return result;
}

Values Reducer::getFinalValues(ValueList totals,
                               function_ref<Value *(PHINode *)> getInitial) const {
  Values result;
  for (const Reduction &reduction : reductions) {
    const size_t first = result.size(), size = count(fieldReductions, &reduction);
    Values finalValues(totals.slice(first, size));
    if (reduction.ordering == Ordering::Contiguous) {
      Values initialValues;
      for (PHINode *phi : getPhis().slice(first, size))
        initialValues.push_back(phi ? getInitial(phi) : builder.getInt64(-1));
      finalValues = combineReduction(reduction, initialValues, finalValues);
    } else if (reduction.key) {
      finalValues.front() =
          finalizeKey(builder, reduction, getInitial(reduction.key), finalValues.front());
    }
    append_range(result, finalValues);
  }
  return result;
}

Value *Reducer::createVariable(ValueList values) const {
  Value *variable = builder.createEntryAlloca(type);
  storeValues(values, variable);
  return variable;
}

Value *Reducer::packValues(ValueList values) const {
  Type *words = ArrayType::get(builder.getInt32Ty(), getSize() / sizeof(uint32_t));
  AllocaInst *address = builder.createEntryAlloca(words);
  address->setAlignment(
      std::max(address->getAlign(), address->getDataLayout().getABITypeAlign(type)));
  builder.CreateStore(Constant::getNullValue(words), address); // the runtime copies padding too
  storeValues(values, address);
  return address;
}

Value *Reducer::packFrozenValues(ValueList values) const {
  return packValues(
      map_to_vector(values, [&](Value *value) { return builder.CreateFreeze(value); }));
}

void Reducer::storeValues(ValueList values, Value *address) const {
  for (auto [field, value] : enumerate(values))
    storeWholeBytes(builder, value, builder.CreateStructGEP(type, address, field));
}

Values Reducer::loadValues(Value *address) const {
  Values values;
  for (auto [field, element] : enumerate(type->elements())) {
    Value *value =
        builder.CreateLoad(getStorageType(element), builder.CreateStructGEP(type, address, field));
    values.push_back(builder.CreateTrunc(value, element));
  }
  return values;
}

Function *Reducer::getCombiner() {
  if (!combiner) {
    combiner = createFunction(builder.getFunction(), {builder.getPtrTy(), builder.getPtrTy()},
                              "loopgrid.combine");
    const IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", combiner));
    const Values accumulated = loadValues(combiner->getArg(0));
    storeValues(combineValues(accumulated, loadValues(combiner->getArg(1))), combiner->getArg(0));
    builder.CreateRetVoid();
  }
  return combiner;
}

} // namespace loopgrid
