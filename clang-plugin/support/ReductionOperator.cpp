#include "support/ReductionOperator.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace loopgrid {

using enum ReductionOperator;

constexpr auto spellings = std::to_array<StringLiteral>(
    {"+", "*", "min", "max", "&", "|", "^", "&&", "||", "min", "max", "*", "last value"});

StringRef getSpelling(ReductionOperator op) { return spellings.at(std::to_underlying(op)); }

std::optional<ReductionOperator> parseReductionOperator(StringRef spelling) {
  const auto *found = find(spellings, spelling == "-" ? "+" : spelling);
  if (found == spellings.end())
    return std::nullopt;
  return static_cast<ReductionOperator>(found - spellings.begin());
}

bool isIdempotent(ReductionOperator op) { return !is_contained({Add, Mul, Xor, ComplexMul}, op); }

Constant *getIdentity(ReductionOperator op, Type *type) {
  const bool isFloat = type->isFPOrFPVectorTy();
  switch (op) {
  case Add:
  case Or:
  case Xor:
  case UnsignedMax:
    return isFloat ? ConstantFP::getNegativeZero(type) : Constant::getNullValue(type);
  case Mul:
    return isFloat ? ConstantFP::get(type, 1.0) : ConstantInt::get(type, 1);
  case And:
  case UnsignedMin:
    return Constant::getAllOnesValue(type);
  case Min:
  case Max:
    return isFloat ? nullptr
                   : ConstantExpr::getIntrinsicIdentity(
                         op == Min ? Intrinsic::smin : Intrinsic::smax, type);
  case ComplexMul:
    return ConstantVector::get(
        {ConstantFP::get(type->getScalarType(), 1.0), ConstantFP::getZero(type->getScalarType())});
  default:
    return nullptr;
  }
}

} // namespace loopgrid
