// The dependence test for one pair of accesses with known offsets.
#include "analysis/dependence/DependenceQuery.h"

#include <llvm/ADT/DepthFirstIterator.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A check is emitted only if it can pass with `smallTripCount` iterations, or `largeTripCount` if
/// it is optimistic: `a[i + 8] = a[i]` is a dependence, while `a[i + 4096] = a[i]` may copy between
/// two halves of a buffer.
constexpr int64_t smallTripCount = 2, largeTripCount = 64;

Value *emitFormula(const Formula &formula, CheckedArithmeticBuilder &math) {
  if (formula.kind == Formula::Kind::NonNegative)
    return math.createSLE(math.getInt64(0), math.emitPolynomial(formula.value));
  const bool isAnd = formula.kind == Formula::Kind::And;
  Value *result = math.getBool(isAnd);
  for (const Formula &operand : formula.operands)
    result = isAnd ? math.createAnd(result, emitFormula(operand, math))
                   : math.createOr(result, emitFormula(operand, math));
  return result;
}

void printFormula(const Formula &formula, raw_ostream &out) {
  if (formula.kind == Formula::Kind::NonNegative) {
    Polynomial negativeTerms;
    for (const auto &[monomial, coefficient] : formula.value.getTerms())
      if (coefficient < 0)
        negativeTerms = negativeTerms - Polynomial(coefficient, monomial);
    negativeTerms.printTerms(out);
    out << " <= ";
    (formula.value + negativeTerms).printTerms(out);
  }
  ListSeparator separator(formula.kind == Formula::Kind::And ? " and " : " or ");
  for (const Formula &operand : formula.operands) {
    out << separator << (operand.operands.empty() ? "" : "(");
    printFormula(operand, out);
    out << (operand.operands.empty() ? "" : ")");
  }
}

RuntimeCheck makeCheck(const Formula &condition, const Array &array, bool isOptimistic,
                       CheckedArithmeticBuilder &math) {
  RuntimeCheck check{math.requireNoOverflow(emitFormula(condition, math)),
                     isOptimistic ? "the accessed ranges of '" + array.name + "' are disjoint"
                                  : "the rows of '" + array.name + "' do not overlap",
                     {},
                     isOptimistic};
  raw_string_ostream out(check.formula);
  printFormula(condition, out);
  return check;
}

} // namespace

const Loop *findCommonLoop(const Access &a, const Access &b) {
  const Loop *loop = a.loop;
  while (loop && !loop->contains(b.loop))
    loop = loop->parent;
  return loop;
}

bool isReachableInIteration(const Access &from, const Access &to, const Loop &loop) {
  const BasicBlock *fromBlock = from.instruction->getParent(),
                   *toBlock = to.instruction->getParent();
  if (fromBlock == toBlock)
    return from.instruction->comesBefore(to.instruction);
  df_iterator_default_set<const BasicBlock *> visited;
  visited.insert(loop.ir->getHeader());
  return is_contained(depth_first_ext(fromBlock, visited), toBlock);
}

DependenceQuery::DependenceQuery(QueryContext &shared, PresburgerSolver &solver,
                                 const Access &first, const Access &second,
                                 IterationRelation relation,
                                 AccessInstancePair::Precision precision)
    : shared(shared), solver(solver), relation(relation),
      paths{shared.aliases.getAccessPath(first), shared.aliases.getAccessPath(second)},
      instances({shared.nest, shared.domains, shared.numbering}, first, second, relation.commonLoop,
                precision) {
  for (const auto [a, b] : zip_equal(paths[First], paths[Second])) {
    const Polynomial offset = instances.translateValue(a->offset->value, First);
    overlaps.push_back({offset - instances.translateValue(b->offset->value, Second), {}, {}});
  }
  overlaps.back().min = one - instances.translateValue(first.byteCount, First);
  overlaps.back().max = instances.translateValue(second.byteCount, Second) - one;
}

ArrayStrides DependenceQuery::getStridesAt(unsigned level) {
  ArrayStrides result = shared.aliases.getStrides(*paths[First][level]);
  for (Polynomial &stride : result.symbolic)
    stride = instances.translateValue(stride, First);
  return result;
}

bool DependenceQuery::areTriviallyDisjoint() {
  Polynomial ivDifference;
  if (relation.first)
    ivDifference = instances.translateValue(relation.first->inductionVariable, First) -
                   instances.translateValue(relation.second->inductionVariable, Second);
  return any_of(overlaps, [&](const OverlapConstraint &overlap) {
    auto isOutOfRange = [&](const Polynomial &difference) {
      return isTriviallyFalse(makeInRange(overlap.min, difference, overlap.max));
    };
    if (ivDifference.getConstant() || overlap.difference.getConstant())
      return isOutOfRange(overlap.difference);
    const auto &[iv, sign] = *ivDifference.getTerms().begin();
    const auto term = overlap.difference.getTerms().find(iv);
    if (term == overlap.difference.getTerms().end() || !isInt<62>(term->second))
      return false;
    // Distinct iterations differ by at least `stride`, which `displacement` must not compensate.
    const std::optional<int64_t> displacement =
        (overlap.difference - ivDifference * (term->second * sign)).getConstant();
    const int64_t stride = std::abs(term->second);
    return displacement && isInt<62>(*displacement) &&
           isTriviallyFalse(makeLE(Polynomial(*displacement + stride), overlap.max)) &&
           isTriviallyFalse(makeLE(overlap.min, Polynomial(*displacement - stride)));
  });
}

Formula DependenceQuery::buildPairDomain() {
  Formula distinctIterations;
  if (relation.first) {
    const Polynomial first = instances.translateValue(relation.first->inductionVariable, First);
    const Polynomial second = instances.translateValue(relation.second->inductionVariable, Second);
    distinctIterations = makeLE(first + one, second);
    if (!relation.isDirected && paths[First].back() != paths[Second].back())
      distinctIterations = makeOr({distinctIterations, makeLE(second + one, first)});
  }
  // Build `Second` first: its bounds may add invariants, whose definitions belong to `First`.
  Formula second = instances.buildDomain(Second);
  return makeAnd({distinctIterations, instances.buildDomain(First), std::move(second)});
}

Formula DependenceQuery::buildMayOverlap(bool reversesStrides) {
  std::vector<Formula> operands;
  for (const auto [level, overlap] : enumerate(overlaps)) {
    ArrayStrides strides = getStridesAt(level);
    if (reversesStrides)
      std::ranges::reverse(strides.symbolic);
    const bool sameOffset =
        paths[First][level]->offset->value == paths[Second][level]->offset->value;
    operands.push_back(
        buildMayOverlapFormula(overlap, strides, getPerInstanceFilter(), !sameOffset));
  }
  return makeAnd(std::move(operands));
}

Formula DependenceQuery::buildMustOverlap() {
  std::vector<Formula> operands;
  for (const auto [level, overlap] : enumerate(overlaps))
    operands.push_back(
        buildMustOverlapFormula(overlap, getStridesAt(level), getPerInstanceFilter()));
  return makeAnd(std::move(operands));
}

Formula DependenceQuery::requireMinTripCount(int64_t minTripCount) {
  std::vector<Formula> operands;
  for (const Side side : {First, Second})
    for (const Loop *loop = paths[side].back()->loop; loop; loop = loop->parent)
      if (const std::optional<Polynomial> tripCount = instances.getTripCount(*loop, side);
          tripCount && !tripCount->getConstant())
        operands.push_back(makeLE(Polynomial(minTripCount), *tripCount));
  return makeAnd(std::move(operands));
}

/// Bounds each product of an induction variable and its stride; adds `stride >= 0` to `conditions`.
Formula DependenceQuery::buildProductBounds(std::vector<Formula> &conditions) {
  std::vector<Formula> operands;
  std::vector<Polynomial> constrained;
  for (const Side side : {First, Second})
    for (const Access *access : paths[side])
      for (const Loop *loop = access->loop; loop; loop = loop->parent) {
        const std::optional<Polynomial> tripCount = instances.getTripCount(*loop, side);
        const std::optional<Polynomial> found =
            getSymbolicStride(access->offset->value, loop->inductionVariable, shared.nest);
        if (!tripCount || !found)
          continue;
        const Polynomial stride = instances.translateValue(*found, side);
        operands.push_back(
            makeInRange({}, instances.translateValue(loop->inductionVariable, side) * stride,
                        (*tripCount - one) * stride));
        if (!is_contained(constrained, stride))
          conditions.push_back(makeLE({}, constrained.emplace_back(stride)));
      }
  return makeAnd(std::move(operands));
}

std::optional<Formula> DependenceQuery::findSafetyCondition(const Formula &context,
                                                            const Formula &overlap,
                                                            bool isOptimistic) {
  const Formula conflict = solver.projectFormula(overlap, context, getInvariantFilter());
  Formula safeCondition = makeNot(conflict);
  if (isTriviallyFalse(conflict) ||
      solver.mayBeSatisfiable(
          makeAnd({safeCondition, context,
                   requireMinTripCount(isOptimistic ? largeTripCount : smallTripCount)})))
    return safeCondition;
  return std::nullopt;
}

std::optional<RuntimeChecks> DependenceQuery::findIndependenceChecks() {
  const bool areIncomparable = any_of(paths[First], [&](const Access *access) {
    return shared.aliases.getStrides(*access).hasIncomparableStrides();
  });
  RuntimeChecks checks;
  Formula context = buildPairDomain();
  if (solver.mayBeSatisfiable(makeAnd({context, buildMayOverlap()}))) {
    const bool isOptimistic = solver.mayBeSatisfiable(makeAnd({context, buildMustOverlap()}));
    std::vector<Formula> conditions, disjuncts;
    if (areIncomparable)
      context = makeAnd({context, buildProductBounds(conditions)});
    // Incomparable strides may decrease or increase from the outer loop to the inner one.
    for (const bool reversed : {false, true})
      if (areIncomparable || !reversed)
        if (std::optional<Formula> safeCondition =
                findSafetyCondition(context, buildMayOverlap(reversed), isOptimistic))
          disjuncts.push_back(std::move(*safeCondition));
    if (disjuncts.empty())
      return std::nullopt;
    conditions.push_back(makeOr(std::move(disjuncts)));
    checks.push_back(makeCheck(makeAnd(std::move(conditions)), *paths[First].back()->array,
                               isOptimistic, shared.ranges.math));
  }
  addAssumptions(checks);
  return checks;
}

bool DependenceQuery::areDisjointWithinBounds() {
  const std::optional<RuntimeChecks> checks = findIndependenceChecks();
  return checks && checks->empty();
}

bool DependenceQuery::hasMustOverlap() {
  const Formula context = buildPairDomain(), overlap = buildMustOverlap();
  const Formula dependence = makeAnd({context, overlap});
  bool allAffine = true;
  dependence.forEachAtom(
      [&](const Polynomial &value) { allAffine &= isAffine(value, getPerInstanceFilter()); });
  // With more iterations, a subscript might exceed its dimension and reach the next row.
  const Formula nontrivialDomain = makeAnd({context, requireMinTripCount(smallTripCount)});
  // `proveImplication` is conservative: it returns false if it cannot decide.
  return allAffine && !isInexact() &&
         solver.mayBeSatisfiable(makeAnd({nontrivialDomain, overlap})) &&
         solver.proveImplication(nontrivialDomain, dependence, getInvariantFilter());
}

bool DependenceQuery::mayOverlap() {
  return !areTriviallyDisjoint() &&
         solver.mayBeSatisfiable(makeAnd({buildPairDomain(), buildMayOverlap()}));
}

Interval DependenceQuery::computeDistance(const Loop &loop) {
  const Polynomial first = instances.translateValue(loop.inductionVariable, First);
  const Polynomial second = instances.translateValue(loop.inductionVariable, Second);
  return solver.computeInterval(second - first, makeAnd({buildPairDomain(), buildMayOverlap()}));
}

Formula DependenceQuery::buildExecutionOrder(const Loop &scope) {
  const Access &first = *paths[First].back(), &second = *paths[Second].back();
  const Loop *commonLoop = findCommonLoop(first, second);
  Formula result = isReachableInIteration(second, first, *commonLoop) ? Formula() : makeOr({});
  for (const Loop *loop = commonLoop; loop != &scope; loop = loop->parent) {
    const Polynomial distance = instances.translateValue(loop->inductionVariable, First) -
                                instances.translateValue(loop->inductionVariable, Second);
    result = makeOr({makeLE(one, distance), makeAnd({makeInRange({}, distance, {}), result})});
  }
  return result;
}

std::optional<std::pair<Formula, Formula>>
DependenceQuery::buildCoverageFormulas(const Loop &scope, CoverageKind kind) {
  OverlapConstraint &overlap = overlaps.back();
  overlap = {overlap.difference, {}, overlap.max + overlap.min};
  std::vector<Formula> operands = {isAffine(overlap.difference, getPerInstanceFilter())
                                       ? makeInRange({}, overlap.difference, overlap.max)
                                       : buildMustOverlap()};
  for (const Loop *loop = paths[Second].back()->loop; loop; loop = loop->parent) {
    const std::optional<Polynomial> tripCount = instances.getTripCount(*loop, Second);
    if (!tripCount)
      return std::nullopt;
    if (kind == CoverageKind::InLastIteration && loop->contains(&scope))
      operands.push_back(
          makeLE(*tripCount - one, instances.translateValue(loop->inductionVariable, Second)));
  }
  if (kind == CoverageKind::EarlierInIteration)
    operands.push_back(buildExecutionOrder(scope));
  operands.push_back(instances.buildDomain(Second));
  Formula premise = instances.buildDomain(First);
  Formula conclusion = makeAnd(std::move(operands));
  bool isExact = !instances.isInexact[Second];
  conclusion.forEachAtom([&](const Polynomial &value) {
    isExact &=
        isAffine(value, [](const Variable &variable) { return getSide(variable) == Second; });
  });
  if (!isExact)
    return std::nullopt;
  return std::pair(std::move(premise), std::move(conclusion));
}

void DependenceQuery::addAssumptions(RuntimeChecks &checks) {
  for (const auto &[condition, block] : instances.assumptions)
    checks.push_back({shared.ranges.emitNoWrapCheck(condition, block), "no index wraps"});
}

} // namespace loopgrid
