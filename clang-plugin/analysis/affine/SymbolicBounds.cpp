// A function that is affine in one unknown has its extrema at that unknown's bounds. So each bound
// in turn is substituted for the unknown, under the condition that it is the tightest, until only
// invariants remain. Each case that is feasible at run time is a point of the domain. Groups of
// unknowns that share no constraint are solved separately, so their case counts add, not multiply.
#include "analysis/affine/SymbolicBounds.h"

#include <llvm/Analysis/SimplifyQuery.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>

#include <numeric>
#include <set>

using namespace llvm;

namespace loopgrid {
namespace {

/// Limits prologue size. Larger problems fall back to interval arithmetic and the inspector.
constexpr unsigned maxSteps = 600;

using Variables = std::set<Variable>;

struct Problem {
  Polynomial objective;
  std::set<Polynomial> constraints;  ///< each is `>= 0`
  std::vector<Formula> disjunctions; ///< of `Formula::Kind::Or`
  /// Variables whose pieces were already substituted, and that are now free unknowns.
  Variables expanded;

  void addConstraint(const Formula &formula) {
    if (formula.kind == Formula::Kind::NonNegative)
      constraints.insert(formula.value);
    else if (formula.kind == Formula::Kind::Or)
      disjunctions.push_back(formula);
    else
      for (const Formula &operand : formula.operands)
        addConstraint(operand);
  }
};

/// The bounds of one unknown, and the constraints on the others.
struct Bounds {
  std::vector<Polynomial> lower, upper;
  std::set<Polynomial> others;
};

class BoundsSolver {
public:
  BoundsSolver(Domain &domain, const BasicBlock *block, const Nest &nest, IterationDomains &domains,
               CheckedArithmeticBuilder &math)
      : domain(domain), block(block), nest(nest), domains(domains), math(math) {}

  std::optional<SymbolicRange> solveProblem(const Problem &problem) {
    if (++stepCount > maxSteps)
      return std::nullopt;
    Value *invariantTerms = math.emitPolynomial(getInvariantPart(problem.objective));
    SymbolicRange sum{invariantTerms, invariantTerms, math.getBool(false), math.getBool(true),
                      true};
    for (const Polynomial &constraint : problem.constraints)
      if (isInvariant(constraint))
        sum.isEmpty = math.createOr(sum.isEmpty, createIsNegative(constraint));
    if (sum.isEmpty == math.getBool(true))
      return sum;
    for (const Problem &group : partitionProblem(problem)) {
      std::optional<SymbolicRange> groupRange = solveGroup(group);
      if (!groupRange)
        return std::nullopt;
      sum = {math.createAdd(groupRange->min, sum.min), math.createAdd(groupRange->max, sum.max),
             math.createOr(sum.isEmpty, groupRange->isEmpty), sum.isValid,
             sum.isTight && groupRange->isTight};
    }
    return sum;
  }

private:
  bool isInvariant(const Polynomial &polynomial) const {
    return !polynomial.hasVariable([&](Value *value) { return !nest.isInvariant(value); });
  }

  Polynomial getInvariantPart(const Polynomial &polynomial) const {
    Polynomial part;
    for (const auto &[monomial, coefficient] : polynomial.getTerms())
      if (Polynomial term(coefficient, monomial); isInvariant(term))
        part = part + term;
    return part;
  }

  Value *createIsNegative(const Polynomial &invariant) {
    return math.createSLT(math.emitPolynomial(invariant), math.getInt64(0));
  }

  /// Adds the unknowns of `polynomial` to `found`, and transitively those of their pieces.
  void collectUnknowns(const Polynomial &polynomial, const Problem &problem, Variables &found) {
    for (const auto &term : polynomial.getTerms())
      for (const Variable &variable : term.first)
        if (!nest.isInvariant(variable.value) && found.insert(variable).second)
          collectOperands(variable, problem, found);
  }

  void collectOperands(const Variable &variable, const Problem &problem, Variables &found) {
    if (problem.expanded.contains(variable))
      return;
    for (const Piece &piece : domains.getPieces(variable)) {
      collectUnknowns(piece.value, problem, found);
      piece.domain.formula.forEachAtom(
          [&](const Polynomial &atom) { collectUnknowns(atom, problem, found); });
    }
  }

  /// Splits the non-invariant part of `problem` into subproblems that share no unknown.
  std::vector<Problem> partitionProblem(const Problem &problem) {
    std::vector<std::pair<Variables, Problem>> groups;
    auto addGroup = [&](Problem group) {
      Variables unknowns = getUnknowns(group, problem);
      erase_if(groups, [&](const auto &other) {
        if (none_of(other.first,
                    [&](const Variable &unknown) { return unknowns.contains(unknown); }))
          return false;
        unknowns.insert(other.first.begin(), other.first.end());
        group.objective = group.objective + other.second.objective;
        group.constraints.insert(other.second.constraints.begin(), other.second.constraints.end());
        append_range(group.disjunctions, other.second.disjunctions);
        return true;
      });
      group.expanded = problem.expanded;
      groups.emplace_back(std::move(unknowns), std::move(group));
    };
    for (const Formula &disjunction : problem.disjunctions)
      addGroup({{}, {}, {disjunction}, {}});
    for (const Polynomial &constraint : problem.constraints)
      if (!isInvariant(constraint))
        addGroup({{}, {constraint}, {}, {}});
    for (const auto &[monomial, coefficient] : problem.objective.getTerms())
      if (Polynomial term(coefficient, monomial); !isInvariant(term))
        addGroup({term, {}, {}, {}});
    auto problems = make_second_range(groups);
    return {problems.begin(), problems.end()};
  }

  Variables getUnknowns(const Problem &group, const Problem &problem) {
    Variables unknowns;
    auto visitPolynomial = [&](const Polynomial &polynomial) {
      collectUnknowns(polynomial, problem, unknowns);
    };
    visitPolynomial(group.objective);
    for_each(group.constraints, visitPolynomial);
    for (const Formula &disjunction : group.disjunctions)
      disjunction.forEachAtom(visitPolynomial);
    return unknowns;
  }

  std::optional<SymbolicRange> solveGroup(const Problem &problem) {
    Variables unknowns = getUnknowns(problem, problem);
    auto isUnexpanded = [&](const Variable &variable) {
      return !problem.expanded.contains(variable) &&
             !domains.getInductionLoop(variable.value, block);
    };
    // A purely data-dependent condition constrains no induction variable.
    if (!unknowns.empty() && problem.objective == Polynomial() && all_of(unknowns, isUnexpanded))
      return SymbolicRange{math.getInt64(0), math.getInt64(0), math.getBool(false),
                           math.getBool(true), false};
    // Split disjunctions first: a variable's pieces hold only on the paths that compute it.
    if (!problem.disjunctions.empty())
      return solveDisjunction(problem);

    Variables operands;
    for (const Variable &variable : unknowns) {
      Variables found{variable};
      collectOperands(variable, problem, found);
      found.erase(variable);
      operands.merge(found);
    }
    for (const Variable &variable : unknowns)
      if (isUnexpanded(variable) && !operands.contains(variable))
        return expandVariable(problem, variable);

    // Data-dependent values first, as they are often unbounded; then IVs, innermost first.
    auto getRank = [&](const Variable &variable) {
      const Loop *loop = domains.getInductionLoop(variable.value, block);
      return loop ? loop->ir->getLoopDepth() : domains.getPieces(variable).empty() ? ~0U : 0;
    };
    auto order = to_vector(unknowns);
    sort(order, [&](const Variable &a, const Variable &b) {
      return std::pair(getRank(b), a.id) < std::pair(getRank(a), b.id);
    });
    for (const Variable &variable : order)
      if (isEliminable(problem, variable.value))
        return eliminateVariable(problem, variable);
    return solveRelaxation(problem, order);
  }

  std::optional<SymbolicRange> solveDisjunction(Problem problem) {
    Formula disjunction = std::move(problem.disjunctions.back());
    problem.disjunctions.pop_back();
    std::vector<Problem> cases(disjunction.operands.size(), problem);
    for (auto [subproblem, disjunct] : zip(cases, disjunction.operands))
      subproblem.addConstraint(disjunct);
    return solveCases(cases);
  }

  /// Substitutes the pieces of `variable`, or makes it a free unknown within its known bounds.
  std::optional<SymbolicRange> expandVariable(Problem problem, const Variable &variable) {
    problem.expanded.insert(variable);
    std::vector<Problem> cases;
    bool isExact = true;
    for (const Piece &piece : domains.getPieces(variable)) {
      cases.push_back(substituteVariable(problem, variable, piece.value));
      cases.back().addConstraint(piece.domain.formula);
      isExact &= piece.domain.isExact;
      append_range(domain.assumptions, piece.domain.assumptions);
    }
    if (cases.empty()) {
      isExact = false;
      Polynomial unknown(1, {variable});
      if (auto bounds = getKnownBounds(variable.value);
          bounds && problem.objective.usesVariable(variable.value))
        problem.constraints.insert({unknown - math.getSymbol(math.getInt64(bounds->first)),
                                    math.getSymbol(math.getInt64(bounds->second)) - unknown});
      cases.push_back(std::move(problem));
    }
    std::optional<SymbolicRange> range = solveCases(cases);
    if (range)
      range->isTight &= isExact;
    return range;
  }

  std::optional<SymbolicRange> solveCases(ArrayRef<Problem> cases) {
    SymbolicRange result{math.getInt64(0), math.getInt64(0), math.getBool(true), math.getBool(true),
                         true};
    for (const Problem &subproblem : cases) {
      std::optional<SymbolicRange> range = solveProblem(subproblem);
      if (!range)
        return std::nullopt;
      result = uniteRanges(result, *range, math);
    }
    return result;
  }

  Polynomial substituteVariable(const Polynomial &polynomial, const Variable &variable,
                                const Polynomial &replacement) {
    if (!polynomial.usesVariable(variable.value))
      return polynomial;
    Polynomial factor =
        substituteVariable(polynomial.getCoefficient(variable.value), variable, replacement);
    return math.symbolizeConstants(polynomial.dropTermsWith(variable.value) + factor * replacement);
  }

  Problem substituteVariable(const Problem &problem, const Variable &variable,
                             const Polynomial &replacement) {
    Problem result{
        substituteVariable(problem.objective, variable, replacement), {}, {}, problem.expanded};
    for (const Polynomial &constraint : problem.constraints)
      result.constraints.insert(substituteVariable(constraint, variable, replacement));
    return result;
  }

  /// Whether each bound of `variable` is an integer polynomial, or is computable in the prologue.
  bool isEliminable(const Problem &problem, const Value *variable) const {
    return !problem.objective.getCoefficient(variable).usesVariable(variable) &&
           all_of(problem.constraints, [&](const Polynomial &constraint) {
             Polynomial factor = constraint.getCoefficient(variable);
             std::optional<int64_t> constant = factor.getConstant();
             return (constant && std::abs(*constant) <= 1) ||
                    (isInvariant(factor) && isInvariant(constraint.dropTermsWith(variable)));
           });
  }

  /// Of two bounds that differ by an invariant, only the tighter one is kept.
  void addBound(std::vector<Polynomial> &bounds, const Polynomial &bound, bool isLower) {
    for (Polynomial &other : bounds) {
      Polynomial difference = bound - other;
      if (!isInvariant(difference))
        continue;
      if (std::optional<int64_t> constant = difference.getConstant()) {
        if ((*constant > 0) == isLower)
          other = bound;
        return;
      }
      Value *a = math.emitPolynomial(getInvariantPart(other)),
            *b = math.emitPolynomial(getInvariantPart(bound));
      other = other - getInvariantPart(other) +
              math.getSymbol(isLower ? math.createSMax(a, b) : math.createSMin(a, b));
      return;
    }
    bounds.push_back(bound);
  }

  /// Adds the bound from `factor * x + rest >= 0`, which needs a division at run time.
  void addQuotientBound(Bounds &bounds, const Polynomial &factor, const Polynomial &rest) {
    Value *slope = math.emitPolynomial(factor), *zero = math.getInt64(0);
    Value *quotient = math.createFloorDiv(math.emitPolynomial(rest), math.createAbs(slope));
    if (Value *isIncreasing = math.createSLT(zero, slope); isIncreasing != math.getBool(false))
      addBound(bounds.lower,
               math.getSymbol(math.createSelect(isIncreasing, math.createSub(zero, quotient),
                                                math.getInt64(INT64_MIN))),
               true);
    if (Value *isDecreasing = math.createSLT(slope, zero); isDecreasing != math.getBool(false))
      addBound(bounds.upper,
               math.getSymbol(math.createSelect(isDecreasing, quotient, math.getInt64(INT64_MAX))),
               false);
    bounds.others.insert(
        math.getSymbol(math.createAnd(math.createEQ(slope, zero), createIsNegative(rest))));
  }

  Bounds getBounds(const Problem &problem, const Value *variable) {
    Bounds bounds;
    for (const Polynomial &constraint : problem.constraints) {
      Polynomial factor = constraint.getCoefficient(variable),
                 rest = constraint.dropTermsWith(variable);
      if (factor.getConstant() == 0)
        bounds.others.insert(constraint);
      else if (factor.getConstant() == 1)
        addBound(bounds.lower, rest * -1, true);
      else if (factor.getConstant() == -1)
        addBound(bounds.upper, rest, false);
      else
        addQuotientBound(bounds, factor, rest);
    }
    return bounds;
  }

  std::optional<SymbolicRange> eliminateVariable(const Problem &problem, const Variable &variable) {
    Bounds bounds = getBounds(problem, variable.value);
    Problem rest{problem.objective, bounds.others, {}, problem.expanded};
    if (!problem.objective.usesVariable(variable.value)) {
      for (const Polynomial &lower : bounds.lower)
        for (const Polynomial &upper : bounds.upper)
          rest.constraints.insert(math.symbolizeConstants(upper - lower));
      return solveProblem(rest);
    }
    if (bounds.lower.empty() || bounds.upper.empty())
      return std::nullopt;

    auto solveAtBounds = [&](ArrayRef<Polynomial> candidates) {
      std::vector<Problem> cases;
      for (const Polynomial &bound : candidates) {
        Problem &subproblem = cases.emplace_back(substituteVariable(rest, variable, bound));
        for (const Polynomial &lower : bounds.lower)
          subproblem.constraints.insert(math.symbolizeConstants(bound - lower));
        for (const Polynomial &upper : bounds.upper)
          subproblem.constraints.insert(math.symbolizeConstants(upper - bound));
      }
      return solveCases(cases);
    };
    std::optional<SymbolicRange> low = solveAtBounds(bounds.lower),
                                 high = solveAtBounds(bounds.upper);
    if (!low || !high)
      return std::nullopt;
    bool isTight = low->isTight && high->isTight;
    std::optional<int64_t> slope = problem.objective.getCoefficient(variable.value).getConstant();
    if (!slope)
      return SymbolicRange{math.createSMin(low->min, high->min),
                           math.createSMax(low->max, high->max), low->isEmpty, math.getBool(true),
                           isTight};
    if (*slope < 0)
      std::swap(low, high);
    return SymbolicRange{low->min, high->max, low->isEmpty, math.getBool(true), isTight};
  }

  /// Relaxes an unknown that appears only as a multiple, as in `j = i; j < n; j += 2`, to unit
  /// stride.
  std::optional<SymbolicRange> solveRelaxation(const Problem &problem,
                                               ArrayRef<Variable> unknowns) {
    for (const Variable &variable : unknowns) {
      int64_t step = 0;
      for (const Polynomial &constraint : problem.constraints)
        if (!isInvariant(constraint.dropTermsWith(variable.value)))
          step =
              std::gcd(step, constraint.getCoefficient(variable.value).getConstant().value_or(1));
      if (step < 2 || problem.objective.getCoefficient(variable.value).usesVariable(variable.value))
        continue;
      auto divideByStep = [&](const Polynomial &polynomial) -> std::optional<Polynomial> {
        Polynomial result = polynomial.dropTermsWith(variable.value);
        Polynomial multiples = polynomial - result;
        for (const auto &[monomial, coefficient] : multiples.getTerms()) {
          if (coefficient % step != 0)
            return std::nullopt;
          result = result + Polynomial(coefficient / step, monomial);
        }
        return result;
      };
      std::optional<Polynomial> value = divideByStep(problem.objective);
      if (!value)
        continue;
      Problem relaxed{*value, {}, {}, problem.expanded};
      for (const Polynomial &constraint : problem.constraints)
        if (!constraint.getCoefficient(variable.value).usesVariable(variable.value))
          relaxed.constraints.insert(
              divideByStep(constraint)
                  .value_or(math.symbolizeConstants(*divideByStep(constraint * step))));
      std::optional<SymbolicRange> range = solveProblem(relaxed);
      if (range)
        range->isTight = false;
      return range;
    }
    return std::nullopt;
  }

  Domain &domain;
  const BasicBlock *block;
  const Nest &nest;
  IterationDomains &domains;
  CheckedArithmeticBuilder &math;
  unsigned stepCount = 0;
};

} // namespace

std::optional<SymbolicRange> computeSymbolicBounds(const Polynomial &value, Domain &domain,
                                                   const BasicBlock *block, const Nest &nest,
                                                   IterationDomains &domains,
                                                   CheckedArithmeticBuilder &math) {
  Problem problem{math.symbolizeConstants(value), {}, {}, {}};
  problem.addConstraint(domain.formula);
  std::optional<SymbolicRange> range =
      BoundsSolver(domain, block, nest, domains, math).solveProblem(problem);
  if (range)
    range->isTight &= domain.isExact;
  return range;
}

std::optional<std::pair<int64_t, int64_t>> getKnownBounds(const Value *value) {
  const auto *instruction = cast<Instruction>(value);
  ConstantRange range = computeConstantRangeIncludingKnownBits(
      value, /*ForSigned=*/true, SimplifyQuery(instruction->getDataLayout()));
  if (range.getMinSignedBits() > 48)
    return std::nullopt;
  return std::pair(range.getSignedMin().getSExtValue(), range.getSignedMax().getSExtValue());
}

} // namespace loopgrid
