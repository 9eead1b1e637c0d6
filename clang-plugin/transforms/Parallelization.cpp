// Removes the dependences that the root loop carries, by privatization and atomic updates.
#include "analysis/dependence/ParallelLegality.h"
#include "transforms/Transforms.h"

#include <llvm/ADT/MapVector.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A floating-point sum must give the same bits on every run, unless it goes through an index array
/// or the user asked for the array to be reduced.
bool mayBeAtomic(TransformContext &context, const ReadModifyWrite &update,
                 AllowedTransforms allowed) {
  const Nest &nest = context.nest;
  auto isDataDependent = [&](Value *value) {
    return !nest.isInvariant(value) &&
           none_of(nest.loops, [&](const Loop &loop) { return loop.inductionVariable == value; });
  };
  const auto path = context.getDependences().aliases.getAccessPath(*update.store);
  if (any_of(path, [&](const Access *access) {
        return access->offset->value.hasVariable(isDataDependent);
      }))
    return true;
  return allowed == AllowedTransforms::All && !path.empty() &&
         (update.op != ReductionOperator::Add || update.getType()->isIntegerTy() ||
          isReductionArray(*nest.root, *update.store->array));
}

/// The transforms that remove the dependences that the root loop carries.
struct ParallelizationPlan {
  MapVector<const Access *, ReadModifyWrite> updates; ///< to make atomic, by store
  MapVector<const Array *, PrivatizableArray> privatizedArrays;
  bool needsScalarPromotion = false;
  /// The operation and the type of each load and store of `updates`, unless its address is
  /// invariant.
  DenseMap<const Access *, std::pair<ReductionOperator, const Type *>> operations;

  void addUpdate(const ReadModifyWrite &update, const Nest &nest) {
    updates.insert({update.store, update});
    if (!nest.isInvariant(update.store->pointer))
      operations[update.load] = operations[update.store] = {update.op, update.getType()};
  }

  /// Returns true if both accesses of `edge` already become the same atomic operation.
  bool makesCommutative(const Dependence &edge) const {
    const auto first = operations.find(edge.source), second = operations.find(edge.sink);
    return first != operations.end() && second != operations.end() &&
           first->second == second->second;
  }
};

/// Returns true if `edge` joins commutative updates, and adds their transform to `plan`.
bool planUpdates(TransformContext &context, const Dependence &edge, AllowedTransforms allowed,
                 ParallelizationPlan &plan) {
  const Access *a = edge.source, *b = edge.sink;
  const std::optional<ReadModifyWrite> first = findReadModifyWrite(context.nest, *a),
                                       second = findReadModifyWrite(context.nest, *b);
  if (!first || !second || first->op != second->op || first->getType() != second->getType())
    return false;
  if (allowed == AllowedTransforms::All && context.nest.isInvariant(a->pointer) &&
      isSameAddress(*a, *b))
    return plan.needsScalarPromotion = true;
  // `fmax` replaces a NaN and a comparison does not, so their order would matter.
  if (first->getType()->isFloatingPointTy() &&
      first->predicate.has_value() != second->predicate.has_value())
    return false;
  if (!mayBeAtomic(context, *first, allowed) || !mayBeAtomic(context, *second, allowed))
    return false;
  plan.addUpdate(*first, context.nest);
  plan.addUpdate(*second, context.nest);
  return true;
}

std::optional<ParallelizationPlan> findPlan(TransformContext &context, ArrayRef<Dependence> edges,
                                            AllowedTransforms allowed) {
  ParallelizationPlan plan;
  for (const Dependence &edge : edges) {
    const Array *array = edge.source->array;
    if (RuntimeChecks unused; plan.privatizedArrays.contains(array) ||
                              plan.makesCommutative(edge) ||
                              !preventsParallelism(context.getDependences(), edge, true, unused) ||
                              planUpdates(context, edge, allowed, plan))
      continue;
    std::optional<PrivatizableArray> privatizable =
        allowed == AllowedTransforms::All ? findPrivatizableArray(context, *array) : std::nullopt;
    if (!privatizable)
      return std::nullopt;
    plan.privatizedArrays.insert({array, std::move(*privatizable)});
  }
  return plan;
}

std::optional<ParallelizationPlan> findPlan(TransformContext &context, AllowedTransforms allowed) {
  const Loop &root = *context.nest.root;
  if (!isParallelCandidate(context.nest, root))
    return std::nullopt;
  DependenceGraph &graph = context.getDependences();
  std::optional<ParallelizationPlan> plan =
      findPlan(context, graph.getDistinctEdges(IterationRelation::getLoopCarried(root)), allowed);
  // Each update is rewritten separately, so one edge cannot represent its class.
  if (plan && (!plan->updates.empty() || plan->needsScalarPromotion))
    return findPlan(context, graph.getAllEdges(root), allowed);
  return plan;
}

} // namespace

void parallelizeOutermostLoop(TransformContext &context, AllowedTransforms allowed) {
  const std::optional<ParallelizationPlan> plan = findPlan(context, allowed);
  if (!plan)
    return;
  for (const auto &[array, privatizable] : plan->privatizedArrays) {
    privatizeArray(context, privatizable);
    context.addRemark("each iteration of " + getDisplayName(*privatizable.scope) + " has its own " +
                      getDisplayName(*array));
  }
  for (const auto &[store, update] : plan->updates)
    if (!plan->privatizedArrays.contains(store->array)) {
      convertToAtomic(update);
      context.addRemark(getDisplayName(*store->array) + " is updated atomically");
    }
  if (!plan->privatizedArrays.empty() || !plan->updates.empty()) {
    context.addRuntimeChecks();
    context.invalidateAnalyses();
  }
  if (plan->needsScalarPromotion)
    promoteAccumulators(context, PromotionScope::RootLoop);
}

} // namespace loopgrid
