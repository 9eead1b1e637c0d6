// Describes one instance of each of two accesses, as formulas over two copies of the variables.
#include "analysis/dependence/AccessInstancePair.h"

#include "analysis/affine/SymbolicBounds.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

/// Each definition of a piecewise variable may multiply the number of cases.
constexpr size_t maxDefinitions = 8;

/// Affine bounds on `quotient * divisor`, which a periodic index such as `(i + 1) % n` needs.
Formula boundQuotientProduct(const Polynomial &quotient, const Polynomial &divisor) {
  const Polynomial product = quotient * divisor, one(1);
  return makeOr({makeAnd({makeInRange({}, quotient, {}), makeInRange({}, product, {})}),
                 makeAnd({makeInRange(one, quotient, one), makeInRange(divisor, product, divisor)}),
                 makeAnd({makeLE(one * 2, quotient), makeLE(divisor * 2, product)})});
}

} // namespace

AccessInstancePair::AccessInstancePair(Analyses analyses, const Access &first, const Access &second,
                                       const Loop *commonLoop, Precision precision)
    : analyses(analyses), accesses{&first, &second}, commonLoop(commonLoop), precision(precision) {}

bool AccessInstancePair::isShared(const Instruction &instruction) const {
  bool isRepeated = false, isVariant = false;
  for (const Loop *loop = analyses.nest.getLoopFor(instruction.getParent());
       loop && !loop->contains(commonLoop); loop = loop->parent) {
    // A value from a loop that exits before both accesses is the same for both instances.
    isRepeated |= loop->contains(accesses[First]->loop) || loop->contains(accesses[Second]->loop);
    isVariant = isVariant || analyses.nest.isLoopVariant(&instruction, *loop);
  }
  return !isRepeated || !isVariant;
}

Variable AccessInstancePair::numberVariable(Value *value, const Value *key, const Value *subkey,
                                            Side side) {
  const auto entry = analyses.numbering.try_emplace({key, subkey}, analyses.numbering.size()).first;
  return {2 * entry->second + side, value};
}

Polynomial AccessInstancePair::renameVariables(const Variable &variable, Side side) {
  Value *value = variable.value;
  if (const auto *constant = dyn_cast<ConstantInt>(value);
      constant && constant->getValue().isSignedIntN(40))
    return Polynomial(constant->getSExtValue());
  const bool isInvariant = analyses.nest.isInvariant(value);
  const Side owner =
      side == First || isInvariant || isShared(*cast<Instruction>(value)) ? First : Second;
  if (const auto found = renamed.find({value, owner}); found != renamed.end())
    return found->second;
  Polynomial result = isInvariant ? defineInvariant(value) : defineVariable(variable, side, owner);
  return renamed[{value, owner}] = std::move(result);
}

/// Defines an invariant quotient such as `n / 2`. Any other invariant is an opaque parameter.
Polynomial AccessInstancePair::defineInvariant(Value *invariant) {
  Polynomial symbol(1, {numberVariable(invariant, invariant, nullptr, First)});
  Value *operand = nullptr;
  uint64_t amount = 0;
  const bool isShift = match(invariant, m_Shr(m_Value(operand), m_ConstantInt(amount)));
  if (isShift ? amount >= 24
              : !match(invariant, m_IDiv(m_Value(operand), m_ConstantInt(amount))) || amount == 0 ||
                    !isUInt<24>(amount))
    return symbol;
  const IndexExpr expr = analyses.nest.indexExprs.getExpr(operand);
  if (!expr.conditions.empty() || operand->getType()->getIntegerBitWidth() < 32)
    return symbol;
  const int64_t divisor = isShift ? int64_t{1} << amount : amount;
  const Polynomial dividend = translateValue(expr.value, First), minusOne(-1);
  Formula negative = makeLE(dividend, minusOne);
  if (match(invariant, m_CombineOr(m_SDiv(m_Value(), m_Value()), m_AShr(m_Value(), m_Value()))))
    negative = makeAnd({negative, makeLE(symbol, {})});
  definitions[First].push_back(
      makeOr({negative, makeInRange({}, dividend - symbol * divisor, Polynomial(divisor - 1))}));
  return symbol;
}

Polynomial AccessInstancePair::defineVariable(const Variable &variable, Side side, Side owner) {
  auto *instruction = cast<Instruction>(variable.value);
  const BasicBlock *block = accesses[side]->instruction->getParent();
  // The definition of `instruction` is valid only if it has executed.
  const bool isExecuted = analyses.nest.dominators.dominates(instruction->getParent(), block);
  ArrayRef<Piece> pieces;
  if (precision == Precision::Guards && isExecuted && definitions[side].size() < maxDefinitions)
    pieces = analyses.domains.getPieces(variable);

  // `x / n` and `x % n` share one quotient, so that `x / n * n + x % n` simplifies to `x`.
  const Variable copy = instruction->isIntDivRem() && !pieces.empty()
                            ? numberVariable(instruction, instruction->getOperand(0),
                                             instruction->getOperand(1), owner)
                            : numberVariable(instruction, instruction, nullptr, owner);
  if (!isShared(*instruction))
    perInstance.insert(copy.id);
  Polynomial symbol(1, {copy});
  renamed[{instruction, owner}] = symbol;

  if (pieces.size() == 1) {
    Formula domain = renameVariables(pieces.front().domain, side);
    if (instruction->isIntDivRem() && !isa<Constant>(instruction->getOperand(1)))
      domain = makeAnd(
          {domain, boundQuotientProduct(symbol, translateValue(instruction->getOperand(1), side))});
    definitions[side].push_back(std::move(domain));
    return translateValue(pieces.front().value, side);
  }
  if (!pieces.empty()) {
    std::vector<Formula> disjuncts;
    for (const Piece &piece : pieces)
      disjuncts.push_back(
          makeAnd({renameVariables(piece.domain, side),
                   makeInRange(symbol, translateValue(piece.value, side), symbol)}));
    definitions[side].push_back(makeOr(std::move(disjuncts)));
  } else if (!analyses.domains.getInductionLoop(instruction, block)) {
    isInexact[side] = true;
    if (const auto bounds = getKnownBounds(instruction);
        bounds && isInt<25>(bounds->second - bounds->first))
      definitions[side].push_back(
          makeInRange(Polynomial(bounds->first), symbol, Polynomial(bounds->second)));
  }
  return symbol;
}

Polynomial AccessInstancePair::translateValue(const Polynomial &polynomial, Side side) {
  Polynomial sum;
  for (const auto &[monomial, coefficient] : polynomial.getTerms()) {
    Polynomial product(coefficient);
    for (const Variable &variable : monomial)
      product = product * renameVariables(variable, side);
    sum = sum + product;
  }
  return sum;
}

Polynomial AccessInstancePair::translateValue(Value *integer, Side side) {
  const IndexExpr expr = analyses.nest.indexExprs.getExpr(integer);
  for (const NoWrapCondition &condition : expr.conditions)
    assumptions.push_back({condition, accesses[side]->instruction->getParent()});
  return translateValue(expr.value, side);
}

Formula AccessInstancePair::renameVariables(const Formula &formula, Side side) {
  if (formula.kind == Formula::Kind::NonNegative)
    return makeLE(Polynomial(), translateValue(formula.value, side));
  std::vector<Formula> operands;
  transform(formula.operands, std::back_inserter(operands),
            [&](const Formula &operand) { return renameVariables(operand, side); });
  return (formula.kind == Formula::Kind::And ? makeAnd : makeOr)(std::move(operands));
}

Formula AccessInstancePair::renameVariables(const Domain &domain, Side side) {
  isInexact[side] |= !domain.isExact;
  append_range(assumptions, domain.assumptions);
  return renameVariables(domain.formula, side);
}

std::optional<Polynomial> AccessInstancePair::getTripCount(const Loop &loop, Side side) {
  if (loop.inductionVariable && match(loop.stride, m_One()))
    return translateValue(loop.distance, side);
  if (loop.inductionVariable && analyses.nest.isInvariant(loop.tripCount))
    return renameVariables(Variable{0, loop.tripCount}, side);
  return std::nullopt;
}

Formula AccessInstancePair::buildDomain(Side side) {
  const Access &access = *accesses[side];
  const BasicBlock *block = access.instruction->getParent();
  std::vector<Formula> operands;
  if (precision == Precision::Guards)
    operands.push_back(renameVariables(analyses.domains.getBlockDomain(block), side));
  isInexact[side] |= access.isAlternative;
  for (const Loop *loop = access.loop; loop; loop = loop->parent) {
    isInexact[side] |= !loop->inductionVariable;
    if (precision == Precision::Guards)
      continue;
    const std::optional<Polynomial> tripCount = getTripCount(*loop, side);
    if (tripCount)
      operands.push_back(makeInRange(Polynomial(), translateValue(loop->inductionVariable, side),
                                     *tripCount - Polynomial(1)));
    isInexact[side] |= !tripCount || !analyses.nest.executesEveryIteration(block, *loop);
  }
  append_range(operands, definitions[side]);
  return makeAnd(std::move(operands));
}

} // namespace loopgrid
