// Delinearization: recovers subscripts from flat offsets, so that `a[i * n + j]` becomes affine.
#include "analysis/dependence/Delinearization.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

using Monomial = Polynomial::Monomial;

/// A constant stride starts a dimension if it spans at least this many elements. Below that, `a[2 *
/// i + j]` is more likely a sliding window than a matrix.
constexpr int64_t minDimensionSize = 3;

/// Each stride can multiply the number of cases by six, and more would exhaust the solver's budget.
constexpr unsigned maxSplits = 150;

bool hasLowerRank(const Monomial &a, const Monomial &b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

const auto &getLeadingTerm(const Polynomial &value) {
  return *max_element(value.getTerms(),
                      [](auto &a, auto &b) { return hasLowerRank(a.first, b.first); });
}

int64_t getCoefficientGcd(const Polynomial &value) {
  uint64_t factor = 0;
  for (const auto &term : value.getTerms())
    factor = std::gcd(factor, AbsoluteValue(term.second));
  return factor;
}

/// Divides `value` by the GCD of its coefficients, and makes its leading term positive.
Polynomial getPrimitivePart(const Polynomial &value) {
  const int64_t factor =
      getLeadingTerm(value).second < 0 ? -getCoefficientGcd(value) : getCoefficientGcd(value);
  Polynomial result;
  for (const auto &[monomial, coefficient] : value.getTerms())
    result = result + Polynomial(coefficient / factor, monomial);
  return result;
}

struct Division {
  Polynomial stride, quotient, remainder; ///< the dividend is `stride * quotient + remainder`
};

Division dividePolynomial(Polynomial dividend, const Polynomial &stride) {
  const auto &[divisor, factor] = getLeadingTerm(stride);
  Division result{stride, {}, {}};
  while (!dividend.getTerms().empty()) {
    const auto [monomial, coefficient] = getLeadingTerm(dividend);
    Monomial others;
    std::ranges::set_difference(monomial, divisor, std::back_inserter(others), std::less());
    const bool isDivisible =
        others.size() + divisor.size() == monomial.size() && coefficient % factor == 0;
    const Polynomial term =
        isDivisible ? Polynomial(coefficient / factor, others) : Polynomial(coefficient, monomial);
    (isDivisible ? result.quotient : result.remainder) =
        (isDivisible ? result.quotient : result.remainder) + term;
    dividend = dividend - (isDivisible ? term * stride : term);
  }
  return result;
}

/// Divides by the lowest-degree stride that leaves an affine remainder. If there is none, the
/// strides are incomparable, and the first is assumed to be the largest.
std::optional<Division> divideByBestStride(const Polynomial &difference,
                                           ArrayRef<Polynomial> strides,
                                           PresburgerSolver::Filter isVariant) {
  auto getRank = [&](const Division &division) {
    return isAffine(division.remainder, isVariant) ? getLeadingTerm(division.stride).first.size()
                                                   : SIZE_MAX;
  };
  std::optional<Division> best;
  for (const Polynomial &stride : strides)
    if (Division division = dividePolynomial(difference, stride);
        !division.quotient.getTerms().empty() && (!best || getRank(division) < getRank(*best)))
      best = std::move(division);
  return best;
}

/// A difference of offsets divided by one stride, with the strides of the quotient and remainder.
struct Split {
  Division division;
  ArrayStrides outerStrides{}, innerStrides{};
};

/// Rounds each coefficient to the nearest multiple of the largest constant stride.
std::optional<Split> splitAtConstantStride(const Polynomial &difference,
                                           ArrayRef<int64_t> strides) {
  if (strides.empty())
    return std::nullopt;
  const int64_t stride = strides.back();
  Polynomial quotient;
  for (const auto &[monomial, coefficient] : difference.getTerms())
    if (isInt<62>(coefficient))
      quotient =
          quotient + Polynomial((coefficient + (coefficient < 0 ? 1 - stride : stride - 1) / 2) /
                                    stride * stride,
                                monomial);
  const Polynomial remainder = difference - quotient;
  if (quotient.getTerms().empty() || remainder.getConstant())
    return splitAtConstantStride(difference, strides.drop_back());
  return Split{{Polynomial(1), quotient, remainder}, {}, {{}, strides.drop_back().vec()}};
}

std::optional<Split> splitOffset(const Polynomial &difference, const ArrayStrides &strides,
                                 PresburgerSolver::Filter isVariant) {
  const std::optional<Division> division =
      divideByBestStride(difference, strides.symbolic, isVariant);
  if (!division)
    return splitAtConstantStride(difference, strides.constant);
  Split result{*division, {{}, strides.constant}, {{}, strides.constant}};
  for (const Polynomial &other : strides.symbolic)
    if (const Division ratio = dividePolynomial(other, division->stride);
        !ratio.remainder.getTerms().empty())
      result.innerStrides.symbolic.push_back(other);
    else if (!ratio.quotient.getConstant())
      result.outerStrides.symbolic.push_back(ratio.quotient);
  return result;
}

/// Collects the constant scales in an address computation. The offset's coefficients differ: in
/// `a[i][j]` with `j` starting at `i`, they hold the diagonal's stride but not the row's.
struct ScaleCollector {
  void collectScales(Value *value, int64_t scale) {
    constexpr size_t maxOperands = 64;
    if (isa<ConstantInt>(value) || !isUInt<40>(scale) || visited.size() == maxOperands ||
        !visited.insert({value, scale}).second)
      return;
    Value *left = nullptr, *right = nullptr;
    const APInt *factor = nullptr;
    if (const auto *address = dyn_cast<GEPOperator>(value)) {
      collectScales(address->getOperand(0), 1);
      for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step)
        if (step.isSequential())
          collectScales(step.getOperand(), step.getSequentialElementStride(layout));
    } else if (match(value, m_c_Mul(m_Value(left), m_APInt(factor))) && factor->isSignedIntN(23)) {
      collectScales(left, scale * std::abs(factor->getSExtValue()));
    } else if (match(value, m_Shl(m_Value(left), m_APInt(factor))) && factor->ult(23)) {
      collectScales(left, scale << factor->getZExtValue());
    } else if (match(value, m_AddLike(m_Value(left), m_Value(right))) ||
               match(value, m_Sub(m_Value(left), m_Value(right))) ||
               match(value, m_Mul(m_Value(left), m_Value(right)))) {
      collectScales(left, scale);
      collectScales(right, scale);
    } else if (isa<SExtInst, ZExtInst, TruncInst>(value)) {
      collectScales(cast<Instruction>(value)->getOperand(0), scale);
    } else if (value->getType()->isIntegerTy() && scale > 0) {
      minScale = std::min(minScale, scale);
    }
  }

  const DataLayout &layout;
  int64_t minScale = INT64_MAX; ///< over the leaves of the computation
  DenseSet<std::pair<const Value *, int64_t>> visited{};
};

Formula buildFlatOverlap(const OverlapConstraint &overlap) {
  return makeInRange(overlap.min, overlap.difference, overlap.max);
}

Formula buildOverlapCases(const OverlapConstraint &overlap, const ArrayStrides &strides,
                          PresburgerSolver::Filter isVariant, bool allowCarry,
                          unsigned &remainingSplits) {
  const auto &[difference, min, max] = overlap;
  const std::optional<Split> split =
      remainingSplits == 0 ? std::nullopt : splitOffset(difference, strides, isVariant);
  if (!split)
    return buildFlatOverlap(overlap);
  --remainingSplits;
  const auto &[factor, quotient, remainder] = split->division;
  const int64_t unit = getCoefficientGcd(quotient), maxCarry = allowCarry ? 1 : 0;
  const Polynomial stride = factor * unit;

  std::vector<Formula> disjuncts;
  for (int64_t carry = -maxCarry; carry <= maxCarry; ++carry)
    disjuncts.push_back(
        makeAnd({buildOverlapCases({quotient - Polynomial(carry * unit), {}, {}},
                                   split->outerStrides, isVariant, allowCarry, remainingSplits),
                 buildOverlapCases({remainder + stride * carry, min, max}, split->innerStrides,
                                   isVariant, allowCarry, remainingSplits)}));
  // A larger carry overlaps only if `remainder` compensates for it, for either sign of `stride`.
  const Polynomial above = remainder + stride * (maxCarry + 1),
                   below = remainder - stride * (maxCarry + 1);
  disjuncts.push_back(makeAnd({makeLE(above, max), makeLE(below, max)}));
  disjuncts.push_back(makeAnd({makeLE(min, above), makeLE(min, below)}));
  return makeAnd({buildFlatOverlap(overlap), makeOr(std::move(disjuncts))});
}

} // namespace

std::optional<Polynomial> getSymbolicStride(const Polynomial &offset, const Value *variable,
                                            const Nest &nest) {
  const Polynomial stride = offset.getCoefficient(variable);
  if (stride.getConstant() ||
      stride.hasVariable([&](Value *factor) { return !nest.isInvariant(factor); }))
    return std::nullopt;
  return getPrimitivePart(stride);
}

void ArrayStrides::collectStrides(const Access &access, const Nest &nest) {
  const Polynomial &offset = access.offset->value;
  std::multimap<unsigned, const Value *> variables; // by their loops' depth
  offset.hasVariable([&](Value *variable) {
    if (!nest.isInvariant(variable))
      variables.emplace(nest.loopInfo.getLoopDepth(cast<Instruction>(variable)->getParent()),
                        variable);
    return false;
  });
  for (const auto &[depth, variable] : variables)
    if (std::optional<Polynomial> stride = getSymbolicStride(offset, variable, nest);
        stride && !is_contained(symbolic, *stride))
      symbolic.push_back(*stride);

  ScaleCollector scales{access.instruction->getDataLayout()};
  scales.collectScales(access.pointer, 1);
  for (const auto &[value, scale] : scales.visited)
    if (scale / minDimensionSize >= scales.minScale) {
      if (const auto next = lower_bound(constant, scale); next == constant.end() || *next != scale)
        constant.insert(next, scale);
      if (!nest.isInvariant(value))
        varyingScales.insert(scale);
    }
}

void ArrayStrides::dropSpuriousConstants() {
  constexpr size_t maxDimensions = 16;
  if (constant.size() > maxDimensions)
    constant.assign(varyingScales.begin(), varyingScales.end());
}

bool ArrayStrides::hasIncomparableStrides() const {
  auto isMultiple = [](auto &a, auto &b) {
    return dividePolynomial(a, b).remainder.getTerms().empty();
  };
  return any_of(symbolic, [&](const Polynomial &a) {
    return any_of(symbolic, [&](auto &b) { return !isMultiple(a, b) && !isMultiple(b, a); });
  });
}

bool isAffine(const Polynomial &value, PresburgerSolver::Filter isVariant) {
  return none_of(value.getTerms(), [&](const auto &term) {
    return term.first.size() > 1 && any_of(term.first, isVariant);
  });
}

Formula buildMayOverlapFormula(const OverlapConstraint &overlap, const ArrayStrides &strides,
                               PresburgerSolver::Filter isVariant, bool allowCarry) {
  unsigned remainingSplits = maxSplits;
  return buildOverlapCases(overlap, strides, isVariant, allowCarry, remainingSplits);
}

Formula buildMustOverlapFormula(const OverlapConstraint &overlap, const ArrayStrides &strides,
                                PresburgerSolver::Filter isVariant) {
  const std::optional<Split> split = splitOffset(overlap.difference, strides, isVariant);
  if (!split)
    return buildFlatOverlap(overlap);
  return makeAnd(
      {buildMustOverlapFormula({split->division.quotient, {}, {}}, split->outerStrides, isVariant),
       buildMustOverlapFormula({split->division.remainder, overlap.min, overlap.max},
                               split->innerStrides, isVariant)});
}

} // namespace loopgrid
