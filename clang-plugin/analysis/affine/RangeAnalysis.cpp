#include "analysis/affine/RangeAnalysis.h"

#include "analysis/affine/SymbolicBounds.h"

using namespace llvm;

namespace loopgrid {
namespace {

SymbolicRange makePointRange(Value *value, CheckedArithmeticBuilder &math) {
  return {value, value, math.getBool(false), math.getBool(true), false};
}

SymbolicRange multiplyRanges(const SymbolicRange &a, const SymbolicRange &b,
                             CheckedArithmeticBuilder &math) {
  SymbolicRange result = makePointRange(math.createMul(a.min, b.min), math);
  for (Value *left : {a.min, a.max})
    for (Value *right : {b.min, b.max}) {
      result.min = math.createSMin(result.min, math.createMul(left, right));
      result.max = math.createSMax(result.max, math.createMul(left, right));
    }
  result.isEmpty = math.createOr(a.isEmpty, b.isEmpty);
  result.isValid = math.createAnd(a.isValid, b.isValid);
  return result;
}

} // namespace

SymbolicRange uniteRanges(const SymbolicRange &a, const SymbolicRange &b,
                          CheckedArithmeticBuilder &math) {
  auto selectBound = [&](Value *first, Value *second, Value *combined) {
    if (a.isEmpty == b.isEmpty)
      return combined;
    return math.createSelect(a.isEmpty, second, math.createSelect(b.isEmpty, first, combined));
  };
  return {selectBound(a.min, b.min, math.createSMin(a.min, b.min)),
          selectBound(a.max, b.max, math.createSMax(a.max, b.max)),
          math.createAnd(a.isEmpty, b.isEmpty), math.createAnd(a.isValid, b.isValid),
          a.isTight && b.isTight};
}

Value *emitValidityCheck(const SymbolicRange &range, CheckedArithmeticBuilder &math) {
  return math.createAnd(
      math.createAnd(range.isValid, math.createNoOverflow(range.isEmpty)),
      math.createOr(range.isEmpty, math.createNoOverflow({range.min, range.max})));
}

RangeAnalysis::RangeAnalysis(const Nest &nest)
    : math(nest.getPrologue()), nest(nest),
      domains(std::make_unique<IterationDomains>(nest, math)) {}

RangeAnalysis::~RangeAnalysis() = default;

std::optional<SymbolicRange> RangeAnalysis::getRange(const Polynomial &value,
                                                     const BasicBlock *block) {
  if (auto found = cache.find({block, value}); found != cache.end())
    return found->second;
  std::optional<SymbolicRange> range = computeRange(value, block, domains->getBlockDomain(block));
  if (!range)
    range = estimateRange(value, block);
  if (range)
    range->isValid = emitValidityCheck(*range, math);
  return cache[{block, value}] = range;
}

std::optional<SymbolicRange> RangeAnalysis::computeRange(const Polynomial &value,
                                                         const BasicBlock *block, Domain domain) {
  std::optional<SymbolicRange> range =
      computeSymbolicBounds(value, domain, block, nest, *domains, math);
  if (range)
    for (const Assumption &assumption : domain.assumptions)
      range->isValid =
          math.createAnd(range->isValid, emitNoWrapCheck(assumption.condition, assumption.block));
  return range;
}

/// Interval arithmetic, for a `value` that is not affine in any variable.
std::optional<SymbolicRange> RangeAnalysis::estimateRange(const Polynomial &value,
                                                          const BasicBlock *block) {
  SymbolicRange sum = makePointRange(math.getInt64(0), math);
  for (const auto &[monomial, coefficient] : value.getTerms()) {
    SymbolicRange term = makePointRange(math.getInt64(coefficient), math);
    for (const Variable &variable : monomial) {
      std::optional<SymbolicRange> factor = estimateRange(variable, block);
      if (!factor)
        return std::nullopt;
      term = multiplyRanges(term, *factor, math);
    }
    sum = {math.createAdd(sum.min, term.min), math.createAdd(sum.max, term.max),
           math.createOr(sum.isEmpty, term.isEmpty), math.createAnd(sum.isValid, term.isValid),
           false};
  }
  return sum;
}

std::optional<SymbolicRange> RangeAnalysis::estimateRange(const Variable &variable,
                                                          const BasicBlock *block) {
  if (nest.isInvariant(variable.value))
    return makePointRange(math.createSExt(variable.value), math);
  if (std::optional<SymbolicRange> range =
          computeRange(Polynomial(1, {variable}), block, domains->getBlockDomain(block)))
    return range;
  if (const Loop *loop = domains->getInductionLoop(variable.value, block)) {
    const BasicBlock *preheader = loop->ir->getLoopPreheader();
    IndexExpr limit = nest.indexExprs.getExpr(nest.isInvariant(loop->tripCount) ? loop->tripCount
                                                                                : loop->distance);
    std::optional<SymbolicRange> range = getRange(limit.value - Polynomial(1), preheader);
    if (!range)
      return std::nullopt;
    return SymbolicRange{
        math.getInt64(0), range->max,
        math.createOr(range->isEmpty, math.createSLT(range->max, math.getInt64(0))),
        math.createAnd(range->isValid, emitNoWrapCheck(limit.conditions, preheader)), false};
  }
  auto bounds = getKnownBounds(variable.value);
  if (!bounds)
    return std::nullopt;
  return SymbolicRange{math.getInt64(bounds->first), math.getInt64(bounds->second),
                       math.getBool(false), math.getBool(true), false};
}

Value *RangeAnalysis::emitNoWrapCheck(ArrayRef<NoWrapCondition> conditions,
                                      const BasicBlock *block) {
  Value *result = math.getBool(true);
  for (const NoWrapCondition &condition : conditions) {
    int64_t min = condition.isSigned ? minIntN(condition.bitWidth) : 0;
    int64_t max = maxIntN(std::min(condition.bitWidth + !condition.isSigned, 64U));
    if (std::optional<int64_t> constant = condition.value.getConstant();
        constant && min <= *constant && *constant <= max)
      continue;
    std::optional<SymbolicRange> range = getRange(condition.value, block);
    if (!range)
      return math.getBool(false);
    Value *inBounds = math.createAnd(math.createSLE(math.getInt64(min), range->min),
                                     math.createSLE(range->max, math.getInt64(max)));
    result = math.createAnd(
        result, math.createAnd(range->isValid, math.createOr(range->isEmpty, inBounds)));
  }
  return result;
}

std::optional<SymbolicRange> RangeAnalysis::getEdgeRange(const BasicBlock *from,
                                                         const BasicBlock *to) {
  return computeRange(Polynomial(), from, domains->getEdgeDomain(from, to));
}

bool RangeAnalysis::isRectangular(const BasicBlock *block) {
  auto isVariant = [&](Value *value) { return !nest.isInvariant(value); };
  std::function<bool(const Formula &, bool)> isBox = [&](const Formula &formula,
                                                         bool inDisjunction) {
    const Value *iv = nullptr;
    bool isCoupled = formula.value.hasVariable([&](Value *value) {
      if (!iv && !inDisjunction && domains->getInductionLoop(value, block))
        iv = value;
      return value != iv && isVariant(value);
    });
    return !isCoupled && !formula.value.getCoefficient(iv).usesVariable(iv) &&
           all_of(formula.operands, [&](const Formula &operand) {
             return isBox(operand, inDisjunction || formula.kind == Formula::Kind::Or);
           });
  };
  Domain domain = domains->getBlockDomain(block);
  return domain.isExact && isBox(domain.formula, false);
}

bool RangeAnalysis::mustReachBlocks(const BasicBlock *from,
                                    ArrayRef<const BasicBlock *> blocks) const {
  return domains->mustReachBlocks(from, blocks);
}

} // namespace loopgrid
