#include "nest/IndexExpr.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

/// Limits the expansion of hash functions and the like, whose polynomials are large and useless.
constexpr size_t maxTerms = 48, maxDegree = 8;

bool isWithinSizeLimits(const Polynomial &polynomial) {
  return polynomial.getTerms().size() <= maxTerms &&
         all_of(polynomial.getTerms(),
                [](const auto &term) { return term.first.size() <= maxDegree; });
}

} // namespace

Polynomial IndexExprBuilder::getVariable(Value *value) {
  const unsigned id = variableIds.try_emplace(value, variableIds.size()).first->second;
  return Polynomial(1, {{id, value}});
}

std::optional<IndexExpr> IndexExprBuilder::getExtendedExpr(Value *value, bool isSigned) {
  Residue residue = getResidue(value);
  const unsigned bitWidth = value->getType()->getIntegerBitWidth();
  if (bitWidth == 64 || (isSigned ? residue.isSignedExact : residue.isUnsignedExact))
    return residue.expr;
  // Arithmetic that is narrower than `int` usually wraps intentionally.
  if (bitWidth < 32 ||
      residue.expr.value.hasVariable([&](Value *variable) { return !isAnalyzable(variable); }))
    return std::nullopt;
  residue.expr.conditions.push_back({residue.expr.value, bitWidth, isSigned});
  return residue.expr;
}

IndexExpr IndexExprBuilder::getExpr(Value *value, bool isSigned) {
  return getExtendedExpr(value, isSigned).value_or(IndexExpr{getVariable(value), {}});
}

IndexExprBuilder::Residue IndexExprBuilder::getResidue(Value *value) {
  if (auto found = residues.find(value); found != residues.end())
    return found->second;
  std::optional<Residue> residue = computeResidue(value);
  if (!residue || !isWithinSizeLimits(residue->expr.value))
    residue = {{getVariable(value), {}}, true, false};
  return residues[value] = *residue;
}

std::optional<IndexExprBuilder::Residue> IndexExprBuilder::computeResidue(Value *value) {
  if (auto *constant = dyn_cast<ConstantInt>(value))
    return Residue{{Polynomial(constant->getSExtValue()), {}}, true, !constant->isNegative()};
  auto *operation = dyn_cast<Instruction>(value);
  if (!operation || operation->getNumOperands() == 0 ||
      !operation->getOperand(0)->getType()->isIntegerTy() ||
      operation->getOperand(0)->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  Value *first = operation->getOperand(0);

  if (isa<SExtInst, ZExtInst>(operation)) {
    const bool isZExt = isa<ZExtInst>(operation);
    const bool asSigned = !isZExt || (operation->hasNonNeg() && !getResidue(first).isUnsignedExact);
    if (std::optional<IndexExpr> expr = getExtendedExpr(first, asSigned))
      return Residue{*expr, true, isZExt};
    return std::nullopt;
  }
  if (auto *truncation = dyn_cast<TruncInst>(operation)) {
    Residue wide = getResidue(first);
    const bool isFullWidth = first->getType()->isIntegerTy(64);
    return Residue{wide.expr, truncation->hasNoSignedWrap() && (isFullWidth || wide.isSignedExact),
                   truncation->hasNoUnsignedWrap() && (isFullWidth || wide.isUnsignedExact)};
  }
  if (!isa<BinaryOperator>(operation))
    return std::nullopt;

  Residue left = getResidue(first);
  const Residue right = getResidue(operation->getOperand(1));
  Polynomial &result = left.expr.value;
  const APInt *shift = nullptr;
  if (match(operation, m_Not(m_Value())))
    return Residue{{Polynomial(-1) - result, left.expr.conditions}, left.isSignedExact, false};
  if (match(operation, m_AddLike(m_Value(), m_Value())))
    result = result + right.expr.value;
  else if (operation->getOpcode() == Instruction::Sub)
    result = result - right.expr.value;
  else if (operation->getOpcode() == Instruction::Mul)
    result = result * right.expr.value;
  else if (match(operation, m_Shl(m_Value(), m_APInt(shift))) && shift->ult(62))
    result = result * (int64_t{1} << shift->getZExtValue());
  else
    return std::nullopt;

  const auto *flags = dyn_cast<OverflowingBinaryOperator>(operation); // null for a disjoint `or`
  append_range(left.expr.conditions, right.expr.conditions);
  left.isSignedExact &= right.isSignedExact && (!flags || flags->hasNoSignedWrap());
  left.isUnsignedExact &= right.isUnsignedExact && (!flags || flags->hasNoUnsignedWrap());
  return left;
}

} // namespace loopgrid
