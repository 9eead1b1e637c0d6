// Satisfiability, projection and implication for Presburger formulas, with isl.
#include "analysis/affine/PresburgerSolver.h"

#include <isl/ilp.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A step tests one case of a formula. These limit the solver time per nest to about a second.
constexpr unsigned maxOperationsPerQuery = 200'000, maxStepsPerQuery = 1000, maxTotalSteps = 12'000;

using BasicSet = std::unique_ptr<isl_basic_set, isl_basic_set *(*)(isl_basic_set *)>;
using Visitor = function_ref<bool(isl_basic_set *)>;
using Kind = Formula::Kind;
using Set = std::unique_ptr<isl_set, isl_set *(*)(isl_set *)>;

Set takeOwnership(isl_set *set) { return {set, isl_set_free}; }
BasicSet takeOwnership(isl_basic_set *set) { return {set, isl_basic_set_free}; }

bool isSmallInteger(isl_val *value) {
  return isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, maxIntN(62)) < 0 &&
         isl_val_cmp_si(value, minIntN(62)) > 0;
}

Formula makeNonNegative(Polynomial value) {
  if (const std::optional<int64_t> constant = value.getConstant())
    return {*constant >= 0 ? Kind::And : Kind::Or, {}, {}};
  return {Kind::NonNegative, std::move(value), {}};
}

Formula combineFormulas(Kind kind, std::vector<Formula> operands) {
  Formula result{kind, {}, {}};
  for (Formula &operand : operands)
    if (operand.kind == kind)
      std::ranges::move(operand.operands, std::back_inserter(result.operands));
    else if (operand.kind != Kind::NonNegative && operand.operands.empty())
      return operand;
    else
      result.operands.push_back(std::move(operand));
  return result.operands.size() == 1 ? std::move(result.operands.front()) : std::move(result);
}

/// Maps each monomial of `formulas` to an isl dimension, those that `shouldKeep` accepts first. isl
/// propagates null through every call, so a query tests its operation limit once, at its end.
class VariableSpace {
public:
  VariableSpace(isl_ctx *context, ArrayRef<const Formula *> formulas,
                PresburgerSolver::Filter shouldKeep)
      : context(context) {
    for (const Formula *formula : formulas)
      formula->forEachAtom([&](const Polynomial &value) {
        for (const auto &term : value.getTerms())
          columns.try_emplace(term.first);
      });
    columns.try_emplace({});
    for (const bool isKept : {true, false})
      for (auto &[monomial, column] : columns)
        if (all_of(monomial, shouldKeep) == isKept) {
          column = monomials.size();
          monomials.push_back(monomial);
          keptCount += isKept && !monomial.empty();
        }
  }

  /// Calls `visitor` for each non-empty disjunct of `formula`, until it returns false. Returns true
  /// if all were visited, and false also if `steps` is exhausted.
  bool forEachCase(const Formula &formula, unsigned &steps, Visitor visitor) const {
    return enumerateCases(takeOwnership(isl_basic_set_universe(createSpace(getDimensionCount()))),
                          formula, {}, steps, visitor);
  }

  /// The exact projection onto the kept dimensions.
  isl_set *computeProjection(const Formula &formula, unsigned &steps) const {
    isl_set *result = isl_set_empty(createSpace(keptCount));
    const bool isComplete = forEachCase(formula, steps, [&](isl_basic_set *basicSet) {
      result = isl_set_union(result, isl_set_from_basic_set(isl_basic_set_project_out(
                                         isl_basic_set_copy(basicSet), isl_dim_set, keptCount,
                                         getDimensionCount() - keptCount)));
      return result != nullptr;
    });
    return isComplete ? result : isl_set_free(result);
  }

  /// Returns an over-approximation of `set`.
  Formula convertToFormula(isl_set *set) const {
    std::vector<Formula> disjuncts;
    const bool isComplete =
        forEachBasicSet(takeOwnership(isl_set_remove_divs(set)), [&](isl_basic_set *basicSet) {
          std::vector<Formula> atoms;
          for (const Polynomial &row : getConstraints(basicSet, isl_basic_set_equalities_matrix))
            atoms.push_back(makeInRange(Polynomial(), row, Polynomial()));
          for (const Polynomial &row : getConstraints(basicSet, isl_basic_set_inequalities_matrix))
            atoms.push_back(makeNonNegative(row));
          disjuncts.push_back(makeAnd(std::move(atoms)));
        });
    return isComplete ? makeOr(std::move(disjuncts)) : Formula();
  }

private:
  unsigned getDimensionCount() const { return columns.size() - 1; }
  isl_space *createSpace(unsigned dimensionCount) const {
    return isl_space_set_alloc(context, 0, dimensionCount);
  }

  isl_basic_set *createBasicSet(ArrayRef<const Formula *> atoms) const {
    isl_mat *rows = isl_mat_add_zero_rows(isl_mat_alloc(context, 0, columns.size()), atoms.size());
    for (const auto [row, atom] : enumerate(atoms))
      for (const auto &[monomial, coefficient] : atom->value.getTerms())
        rows = isl_mat_set_element_val(rows, row, columns.at(monomial),
                                       isl_val_int_from_si(context, coefficient));
    return isl_basic_set_from_constraint_matrices(
        createSpace(getDimensionCount()), isl_mat_alloc(context, 0, columns.size()), rows,
        isl_dim_cst, isl_dim_set, isl_dim_div, isl_dim_param);
  }

  /// Backtracks over `disjunctions`. Expanding to DNF is far slower: most cases are empty early.
  bool enumerateCases(const BasicSet &outer, const Formula &formula,
                      SmallVector<const Formula *> disjunctions, unsigned &steps,
                      Visitor visitor) const {
    if (steps == 0)
      return false;
    // isl counts a pivot as one operation, however large the matrix.
    const double size = getDimensionCount() / 32.0;
    steps -= static_cast<unsigned>(std::min<double>(steps, 1 + size * size * size * size));
    SmallVector<const Formula *> atoms;
    flattenConjunction(formula, atoms, disjunctions);
    const BasicSet set = takeOwnership(
        isl_basic_set_intersect(isl_basic_set_copy(outer.get()), createBasicSet(atoms)));
    if (const isl_bool isEmpty = isl_basic_set_is_empty(set.get()); isEmpty != isl_bool_false)
      return isEmpty == isl_bool_true;
    if (disjunctions.empty())
      return visitor(set.get());
    const Formula *current = disjunctions.pop_back_val();
    return all_of(current->operands, [&](const Formula &operand) {
      return enumerateCases(set, operand, disjunctions, steps, visitor);
    });
  }

  static void flattenConjunction(const Formula &formula, SmallVectorImpl<const Formula *> &atoms,
                                 SmallVectorImpl<const Formula *> &disjunctions) {
    if (formula.kind != Kind::And)
      (formula.kind == Kind::Or ? disjunctions : atoms).push_back(&formula);
    else
      for (const Formula &operand : formula.operands)
        flattenConjunction(operand, atoms, disjunctions);
  }

  static bool forEachBasicSet(const Set &set, function_ref<void(isl_basic_set *)> visitor) {
    auto invokeVisitor = [](isl_basic_set *basicSet, void *callback) {
      (*static_cast<decltype(visitor) *>(callback))(basicSet);
      isl_basic_set_free(basicSet);
      return isl_stat_ok;
    };
    return isl_set_foreach_basic_set(set.get(), invokeVisitor, &visitor) == isl_stat_ok;
  }

  /// Omits the constraints that have a coefficient of more than 62 bits.
  std::vector<Polynomial>
  getConstraints(isl_basic_set *basicSet,
                 decltype(isl_basic_set_equalities_matrix) getMatrix) const {
    isl_mat *matrix = getMatrix(basicSet, isl_dim_cst, isl_dim_set, isl_dim_div, isl_dim_param);
    std::vector<Polynomial> rows;
    for (int row = 0; row < isl_mat_rows(matrix); ++row) {
      Polynomial sum;
      bool isSmall = true;
      for (unsigned column = 0; column <= keptCount; ++column) {
        isl_val *element = isl_mat_get_element_val(matrix, row, column);
        isSmall &= isSmallInteger(element);
        if (isSmall)
          sum = sum + Polynomial(isl_val_get_num_si(element), monomials[column]);
        isl_val_free(element);
      }
      if (isSmall)
        rows.push_back(sum);
    }
    isl_mat_free(matrix);
    return rows;
  }

  isl_ctx *context;
  std::map<Polynomial::Monomial, unsigned> columns; ///< the constant term has column 0
  std::vector<Polynomial::Monomial> monomials;
  unsigned keptCount = 0;
};

} // namespace

Formula makeLE(const Polynomial &left, const Polynomial &right) {
  return makeNonNegative(right - left);
}

Formula makeInRange(const Polynomial &min, const Polynomial &value, const Polynomial &max) {
  return makeAnd({makeLE(min, value), makeLE(value, max)});
}

Formula makeAnd(std::vector<Formula> operands) {
  return combineFormulas(Kind::And, std::move(operands));
}
Formula makeOr(std::vector<Formula> operands) {
  return combineFormulas(Kind::Or, std::move(operands));
}

Formula makeNot(const Formula &formula) {
  if (formula.kind == Kind::NonNegative)
    return makeLE(formula.value, Polynomial(-1));
  std::vector<Formula> operands;
  transform(formula.operands, std::back_inserter(operands), makeNot);
  return combineFormulas(formula.kind == Kind::And ? Kind::Or : Kind::And, std::move(operands));
}

bool isTriviallyFalse(const Formula &formula) {
  return formula.kind == Kind::Or && formula.operands.empty();
}

/// Reserves one query's steps from `remainingSteps`, and returns the unused ones.
struct PresburgerSolver::StepBudget {
  explicit StepBudget(PresburgerSolver &solver)
      : solver(solver), steps(std::min(maxStepsPerQuery, solver.remainingSteps)) {
    solver.remainingSteps -= steps;
    isl_ctx_reset_error(solver.context.get());
    isl_ctx_reset_operations(solver.context.get());
  }
  ~StepBudget() {
    // A query that exhausts its budget has slow steps and similar ones follow, so charge extra.
    if (isl_ctx_last_error(solver.context.get()) == isl_error_none && steps != 0)
      solver.remainingSteps += steps;
    else
      solver.remainingSteps -= std::min(solver.remainingSteps, 3 * maxStepsPerQuery);
  }

  PresburgerSolver &solver;
  unsigned steps;
};

PresburgerSolver::PresburgerSolver()
    : context(isl_ctx_alloc(), isl_ctx_free), remainingSteps(maxTotalSteps) {
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context.get(), maxOperationsPerQuery);
}

bool PresburgerSolver::mayBeSatisfiable(const Formula &formula) {
  StepBudget budget(*this);
  const VariableSpace space(context.get(), &formula, [](const Variable &) { return false; });
  return !isTriviallyFalse(formula) &&
         !space.forEachCase(formula, budget.steps, [](isl_basic_set *) { return false; });
}

Interval PresburgerSolver::computeInterval(const Polynomial &value, const Formula &formula) {
  StepBudget budget(*this);
  const Polynomial result(1, {{~0U, nullptr}});
  const Formula defined = makeAnd({formula, makeInRange(result, value, result)});
  const VariableSpace space(context.get(), &defined,
                            [](const Variable &variable) { return !variable.value; });
  const Set values = takeOwnership(space.computeProjection(defined, budget.steps));
  auto getBound = [&](decltype(isl_set_dim_min_val) optimize, int64_t unbounded) -> int64_t {
    const std::unique_ptr<isl_val, isl_val *(*)(isl_val *)> bound(
        optimize(isl_set_copy(values.get()), 0), isl_val_free);
    return isSmallInteger(bound.get()) ? isl_val_get_num_si(bound.get()) : unbounded;
  };
  return {getBound(isl_set_dim_min_val, INT64_MIN), getBound(isl_set_dim_max_val, INT64_MAX)};
}

Formula PresburgerSolver::projectFormula(const Formula &formula, const Formula &known,
                                         Filter shouldKeep) {
  StepBudget budget(*this);
  const VariableSpace space(context.get(), {&formula, &known}, shouldKeep);
  auto approximateProjection = [&](const Formula &input) {
    return isl_set_coalesce(isl_set_remove_divs(space.computeProjection(input, budget.steps)));
  };
  isl_set *projection = approximateProjection(makeAnd({known, formula}));
  if (isl_set_plain_is_empty(projection) == isl_bool_false)
    projection = isl_set_gist(projection, approximateProjection(known));
  return space.convertToFormula(projection);
}

bool PresburgerSolver::proveImplication(const Formula &premise, const Formula &conclusion,
                                        Filter shouldKeep) {
  StepBudget budget(*this);
  const VariableSpace space(context.get(), {&premise, &conclusion}, shouldKeep);
  const Set given = takeOwnership(space.computeProjection(premise, budget.steps));
  return isl_set_is_subset(
             given.get(), takeOwnership(space.computeProjection(conclusion, budget.steps)).get()) ==
         isl_bool_true;
}

} // namespace loopgrid
