#include "analysis/affine/IterationDomains.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

/// Limits on formula size, and so on prologue size. A larger formula is approximated by true.
constexpr unsigned maxAlternativeAtoms = 32, maxConditionDepth = 6;

const Polynomial one(1);

Formula makeNonNegative(Polynomial value) {
  return {Formula::Kind::NonNegative, std::move(value), {}};
}

Domain getUnknownDomain() { return {{}, false, {}}; }

Domain uniteDomains(ArrayRef<Domain> alternatives) {
  if (alternatives.size() == 1)
    return alternatives.front();
  Domain result{{Formula::Kind::Or, {}, {}}, true, {}};
  for (const Domain &alternative : alternatives) {
    result.formula.operands.push_back(alternative.formula);
    result.isExact &= alternative.isExact;
    append_range(result.assumptions, alternative.assumptions);
  }
  unsigned atomCount = 0;
  result.formula.forEachAtom([&](const Polynomial &) { ++atomCount; });
  return atomCount > maxAlternativeAtoms ? getUnknownDomain() : result;
}

Formula makeComparison(CmpInst::Predicate predicate, const Polynomial &difference) {
  Polynomial negated = difference * -1;
  if (predicate == CmpInst::ICMP_EQ)
    return {Formula::Kind::And, {}, {makeNonNegative(difference), makeNonNegative(negated)}};
  if (predicate == CmpInst::ICMP_NE)
    return {
        Formula::Kind::Or, {}, {makeNonNegative(difference - one), makeNonNegative(negated - one)}};
  Polynomial excess = ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate) ? difference : negated;
  return makeNonNegative(CmpInst::isStrictPredicate(predicate) ? excess - one : excess);
}

/// A product with a large coefficient is meant to wrap, as in a hash, so it implies no bounds.
bool hasLargeCoefficient(const Polynomial &value) {
  return any_of(value.getTerms(),
                [](const auto &term) { return !term.first.empty() && !isInt<25>(term.second); });
}

} // namespace

void Formula::forEachAtom(function_ref<void(const Polynomial &)> callback) const {
  if (kind == Kind::NonNegative)
    callback(value);
  for (const Formula &operand : operands)
    operand.forEachAtom(callback);
}

void Domain::intersectWith(const Domain &other) {
  if (formula.kind != Formula::Kind::And)
    formula = {Formula::Kind::And, {}, {formula}};
  formula.operands.push_back(other.formula);
  isExact &= other.isExact;
  append_range(assumptions, other.assumptions);
}

IterationDomains::IterationDomains(const Nest &nest, CheckedArithmeticBuilder &math)
    : nest(nest), math(math) {
  blocksReachingExit.insert_range(inverse_depth_first(static_cast<const BasicBlock *>(nest.exit)));
}

const Loop *IterationDomains::getInductionLoop(const Value *variable,
                                               const BasicBlock *block) const {
  const auto *phi = dyn_cast<PHINode>(variable);
  const Loop *loop = phi ? nest.getLoopFor(phi->getParent()) : nullptr;
  return loop && loop->inductionVariable == phi && loop->ir->contains(block) ? loop : nullptr;
}

bool IterationDomains::isDataDependent(const Value *variable, const BasicBlock *block) const {
  return !nest.isInvariant(variable) && !getInductionLoop(variable, block);
}

bool IterationDomains::mustReachBlocks(const BasicBlock *from,
                                       ArrayRef<const BasicBlock *> blocks) const {
  const llvm::Loop *loop = nest.loopInfo.getLoopFor(from);
  df_iterator_default_set<const BasicBlock *> visited;
  visited.insert(blocks.begin(), blocks.end());
  return none_of(depth_first_ext(from, visited), [&](const BasicBlock *block) {
    if (!loop)
      return block == nest.exit;
    return loop->contains(block) ? loop->isLoopLatch(block) : blocksReachingExit.contains(block);
  });
}

/// The nearest dominator of `block`, or `block` itself, whose enclosing loops all contain `target`.
const BasicBlock *IterationDomains::skipExitedLoops(const BasicBlock *block,
                                                    const BasicBlock *target) const {
  while (const llvm::Loop *loop = nest.loopInfo.getLoopFor(block)) {
    if (loop->contains(target))
      break;
    block = nest.dominators.getNode(loop->getHeader())->getIDom()->getBlock();
  }
  return block;
}

const BasicBlock *IterationDomains::getScopeDominator(const BasicBlock *block) const {
  return skipExitedLoops(nest.dominators.getNode(block)->getIDom()->getBlock(), block);
}

Domain IterationDomains::getBlockDomain(const BasicBlock *block) {
  return block == &nest.getPrologue() ? Domain() : getPathDomain(nest.entry, block);
}

Domain IterationDomains::getEdgeDomain(const BasicBlock *from, const BasicBlock *to) {
  Domain result = getBlockDomain(from);
  const auto *branch = dyn_cast<BranchInst>(from->getTerminator());
  result.intersectWith(
      branch && !from->getUniqueSuccessor()
          ? getConditionDomain(branch->getCondition(), branch->getSuccessor(0) == to)
          : getUnknownDomain());
  return result;
}

Domain IterationDomains::getPathDomain(const BasicBlock *dominator, const BasicBlock *block) {
  Domain result;
  for (; block != dominator; block = getScopeDominator(block))
    result.intersectWith(getRelativeDomain(block));
  return result;
}

/// The domain of `block`, given that its scope dominator executes.
const Domain &IterationDomains::getRelativeDomain(const BasicBlock *block) {
  if (auto found = relativeDomains.find(block); found != relativeDomains.end())
    return found->second;
  Domain result;
  // A single incoming edge constrains `block` even if the other edge aborts, as in `assert(i < n)`.
  if (block->getUniquePredecessor() || !mustReachBlocks(getScopeDominator(block), block)) {
    std::vector<Domain> incoming;
    for (const BasicBlock *predecessor : predecessors(block))
      if (!nest.dominators.dominates(block, predecessor))
        incoming.push_back(getIncomingDomain(predecessor, block));
    result = uniteDomains(incoming);
  }
  const Loop *loop = nest.getLoopFor(block);
  if (loop && loop->inductionVariable && loop->ir->getHeader() == block)
    result.intersectWith(getLoopDomain(*loop));
  return relativeDomains[block] = std::move(result);
}

/// The domain of the edge `predecessor` -> `block`, given that the scope dominator of `block` runs.
Domain IterationDomains::getIncomingDomain(const BasicBlock *predecessor, const BasicBlock *block) {
  const BasicBlock *from = skipExitedLoops(predecessor, block),
                   *dominator = getScopeDominator(block);
  // The second test detects an irreducible cycle, which `LoopInfo` does not list as a loop.
  if (!nest.dominators.dominates(dominator, from) ||
      find(nest.blocks, from) > find(nest.blocks, block))
    return getUnknownDomain();
  Domain result = getPathDomain(dominator, from);
  const Loop *loop = nest.getLoopFor(from);
  if (from == predecessor && loop && loop->inductionVariable && loop->ir->getHeader() == from)
    return result;

  Domain edge = getUnknownDomain();
  const auto *branch = dyn_cast<BranchInst>(from->getTerminator());
  if (from == predecessor && branch && branch->isConditional() && !from->getUniqueSuccessor())
    edge = getConditionDomain(branch->getCondition(), branch->getSuccessor(0) == block);
  auto isTargetOrAborts = [&](const BasicBlock *successor) {
    return successor == block || !blocksReachingExit.contains(successor);
  };
  if (from != predecessor) {
    edge.isExact = block->getUniquePredecessor() && mustReachBlocks(from, block);
  } else if (all_of(successors(from), isTargetOrAborts)) {
    // A data-dependent assertion is assumed to hold.
    edge.formula.forEachAtom([&](const Polynomial &atom) {
      edge.isExact &= !atom.hasVariable([&](Value *value) { return isDataDependent(value, from); });
    });
    if (!edge.isExact)
      return result;
  }
  result.intersectWith(edge);
  return result;
}

Domain IterationDomains::getLoopDomain(const Loop &loop) {
  Domain result;
  const BasicBlock *preheader = loop.ir->getLoopPreheader();
  Polynomial iv = nest.indexExprs.getExpr(loop.inductionVariable).value;
  Polynomial remaining = !match(loop.stride, m_One()) && nest.isInvariant(loop.tripCount)
                             ? math.getSymbol(loop.tripCount) - iv
                             : getPolynomial(loop.distance, true, preheader, result) -
                                   iv * getPolynomial(loop.stride, true, preheader, result);
  result.formula.operands = {makeNonNegative(iv), makeNonNegative(remaining - one)};
  Value *start = loop.getUnsignedStart();
  if (!start)
    return result;
  if (nest.isInvariant(loop.tripCount))
    result.formula.operands.push_back(makeNonNegative(math.getSymbol(loop.tripCount) - one));
  else if (const Polynomial first = nest.indexExprs.getExpr(start).value; nest.isAnalyzable(first))
    result.assumptions.push_back({{first, 64, false}, preheader});
  return result;
}

Polynomial IterationDomains::getPolynomial(Value *value, bool isSigned, const BasicBlock *block,
                                           Domain &domain) {
  IndexExpr expr = nest.indexExprs.getExpr(value, isSigned);
  for (const NoWrapCondition &condition : expr.conditions)
    domain.assumptions.push_back({condition, block});
  return math.symbolizeConstants(expr.value);
}

Domain IterationDomains::getConditionDomain(Value *condition, bool outcome, unsigned depth) {
  if (nest.isInvariant(condition)) {
    Polynomial sign = math.getSymbol(condition);
    return {makeNonNegative(outcome ? sign * -1 - one : sign), true, {}};
  }
  Value *left = nullptr, *right = nullptr;
  if (depth == maxConditionDepth)
    return getUnknownDomain();
  if (match(condition, m_Not(m_Value(left))))
    return getConditionDomain(left, !outcome, depth + 1);
  bool isAnd = match(condition, m_LogicalAnd(m_Value(left), m_Value(right)));
  if (isAnd || match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    Domain first = getConditionDomain(left, outcome, depth + 1);
    Domain second = getConditionDomain(right, outcome, depth + 1);
    if (isAnd != outcome)
      return uniteDomains({first, second});
    first.intersectWith(second);
    return first;
  }
  auto *comparison = dyn_cast<ICmpInst>(condition);
  if (!comparison)
    return getUnknownDomain();
  return getCompareDomain(outcome ? comparison->getPredicate() : comparison->getInversePredicate(),
                          comparison->getOperand(0), comparison->getOperand(1),
                          comparison->getParent());
}

Domain IterationDomains::getCompareDomain(CmpInst::Predicate predicate, Value *left, Value *right,
                                          const BasicBlock *block) {
  if (!left->getType()->isIntegerTy() || left->getType()->getIntegerBitWidth() > 64 ||
      hasLargeCoefficient(nest.indexExprs.getExpr(left).value) ||
      hasLargeCoefficient(nest.indexExprs.getExpr(right).value))
    return getUnknownDomain();
  // InstCombine folds `0 <= x && x < 8` to one unsigned comparison, in which `x` may be negative.
  bool isRangeTest = CmpInst::isUnsigned(predicate) && match(right, m_NonNegative());
  bool isSigned = isRangeTest || !CmpInst::isUnsigned(predicate);
  Domain result;
  Polynomial first = getPolynomial(left, isSigned, block, result);
  Polynomial second = getPolynomial(right, isSigned, block, result);
  result.formula = makeComparison(predicate, first - second);
  if (isRangeTest && (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate)))
    result.formula = {Formula::Kind::And, {}, {result.formula, makeNonNegative(first)}};
  else if (isRangeTest)
    result.formula = {Formula::Kind::Or, {}, {result.formula, makeNonNegative(first * -1 - one)}};
  else if (!isSigned)
    for (const Polynomial &side : {first, second})
      result.assumptions.push_back({{side, 64, false}, block});
  // A run-time check cannot test that a data-dependent value is non-negative.
  bool isUncheckable = any_of(result.assumptions, [&](const Assumption &assumption) {
    return assumption.condition.value.hasVariable(
        [&](Value *value) { return isDataDependent(value, block); });
  });
  return isUncheckable ? getUnknownDomain() : result;
}

const std::vector<Piece> &IterationDomains::getPieces(const Variable &variable) {
  if (auto found = pieces.find(variable.value); found != pieces.end())
    return found->second;
  return pieces[variable.value] = computePieces(variable);
}

std::vector<Piece> IterationDomains::computePieces(const Variable &variable) {
  auto *instruction = dyn_cast<Instruction>(variable.value);
  if (!instruction || nest.isInvariant(instruction))
    return {};
  const BasicBlock *block = instruction->getParent();
  std::vector<Piece> result;
  auto addPiece = [&](Domain domain, Value *value, const BasicBlock *useBlock, int64_t factor = 1) {
    Polynomial polynomial = getPolynomial(value, true, useBlock, domain) * factor;
    result.push_back({std::move(domain), std::move(polynomial)});
  };

  if (auto *minMax = dyn_cast<MinMaxIntrinsic>(instruction)) {
    Value *left = minMax->getLHS(), *right = minMax->getRHS();
    CmpInst::Predicate predicate = minMax->getPredicate();
    addPiece(getCompareDomain(predicate, left, right, block), left, block);
    addPiece(getCompareDomain(CmpInst::getInversePredicate(predicate), left, right, block), right,
             block);
  } else if (auto *select = dyn_cast<SelectInst>(instruction)) {
    addPiece(getConditionDomain(select->getCondition(), true), select->getTrueValue(), block);
    addPiece(getConditionDomain(select->getCondition(), false), select->getFalseValue(), block);
  } else if (Value *operand = nullptr;
             match(instruction, m_Intrinsic<Intrinsic::abs>(m_Value(operand), m_One()))) {
    Value *zero = Constant::getNullValue(operand->getType());
    addPiece(getCompareDomain(CmpInst::ICMP_SGE, operand, zero, block), operand, block);
    addPiece(getCompareDomain(CmpInst::ICMP_SLT, operand, zero, block), operand, block, -1);
  } else if (auto *phi = dyn_cast<PHINode>(instruction)) {
    auto isForwardEdge = [&](const BasicBlock *from) {
      return skipExitedLoops(from, block) == from &&
             find(nest.blocks, from) < find(nest.blocks, block);
    };
    if (all_of(phi->blocks(), isForwardEdge))
      for (auto [from, value] : zip(phi->blocks(), phi->incoming_values()))
        addPiece(getIncomingDomain(from, block), value, from);
  } else {
    return computeDivisionPieces(variable);
  }
  return result;
}

/// A quotient q of a by d is the one integer with `0 <= a - d * q < d`.
std::vector<Piece> IterationDomains::computeDivisionPieces(const Variable &variable) {
  auto *division = dyn_cast<BinaryOperator>(variable.value);
  if (!division || !nest.isInvariant(division->getOperand(1)))
    return {};
  const BasicBlock *block = division->getParent();
  Value *right = division->getOperand(1);
  Domain domain;
  Polynomial divisor;
  const APInt *bits = nullptr;
  bool isShift = match(division, m_Shr(m_Value(), m_APInt(bits))) && bits->ult(24);
  bool isMask = !isShift && match(division, m_And(m_Value(), m_LowBitMask(bits))) &&
                bits->getActiveBits() < 24 && bits->isNonNegative();
  if (isShift || isMask)
    divisor = Polynomial(isShift ? int64_t{1} << bits->getZExtValue() : bits->getSExtValue() + 1);
  else if (division->isIntDivRem())
    divisor = getPolynomial(right, true, block, domain);
  else
    return {};

  Polynomial dividend = getPolynomial(division->getOperand(0), true, block, domain);
  // For a data-dependent dividend, known bits give the same bounds with no assumption.
  if (hasLargeCoefficient(nest.indexExprs.getExpr(division->getOperand(0)).value) ||
      dividend.hasVariable([&](Value *value) { return isDataDependent(value, block); }))
    return {};
  domain.assumptions.push_back({{divisor - one, 64, false}, block});
  if (!isMask && division->getOpcode() != Instruction::AShr)
    domain.assumptions.push_back({{dividend, 64, false}, block});
  Polynomial quotient(1, {variable}), remainder = dividend - divisor * quotient;
  domain.formula.operands = {makeNonNegative(remainder),
                             makeNonNegative(divisor - one - remainder)};
  bool isRemainder = isMask || match(division, m_IRem(m_Value(), m_Value()));
  return {{domain, isRemainder ? remainder : quotient}};
}

} // namespace loopgrid
