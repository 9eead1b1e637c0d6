#include "analysis/dependence/DependenceGraph.h"

#include "nest/Reductions.h"

using namespace llvm;

namespace loopgrid {
namespace {

using Precision = AccessInstancePair::Precision;

bool isConservative(const RuntimeCheck &check) { return !check.isOptimistic; }

bool areTriviallyTrue(const RuntimeChecks &checks) {
  return all_of(checks, [](const RuntimeCheck &check) {
    const auto *constant = dyn_cast<Constant>(check.condition);
    return constant && constant->isOneValue();
  });
}

/// Whether the writes `a` and `b` produce the same memory contents in either order.
bool areCommutative(const Access &a, const Access &b, const Nest &nest) {
  if (const auto *first = dyn_cast<AtomicRMWInst>(a.instruction)) {
    const auto *second = dyn_cast<AtomicRMWInst>(b.instruction);
    return second && first->use_empty() && second->use_empty() &&
           first->getType() == second->getType() && matchOperator(*first) &&
           matchOperator(*first) == matchOperator(*second);
  }
  const auto *first = dyn_cast<StoreInst>(a.instruction);
  const auto *second = dyn_cast<StoreInst>(b.instruction);
  if (!first || !second || first->getValueOperand() != second->getValueOperand())
    return false;
  const Value *value = first->getValueOperand();
  return nest.isInvariant(value) && std::min(first->getAlign(), second->getAlign()).value() >=
                                        first->getDataLayout().getTypeStoreSize(value->getType());
}

} // namespace

bool isPrivateToIteration(const Access &access, const Loop *loop) {
  return loop && access.array->kind == Array::Kind::Private && loop->contains(access.array->scope);
}

StringRef getSpelling(DependenceKind kind) {
  return std::array{"flow", "anti", "output"}[std::to_underlying(kind)];
}

DependenceKind Dependence::getKind() const {
  assert(relation.isDirected && "an undirected edge may have two kinds");
  if (!source->writes)
    return DependenceKind::Anti;
  return sink->reads ? DependenceKind::Flow : DependenceKind::Output;
}

DependenceGraph::DependenceGraph(const Nest &nest, PresburgerSolver &solver)
    : nest(nest), ranges(nest), aliases(nest), accessClasses(classifyAccesses(nest)),
      shared{nest, ranges, aliases}, solver(solver) {}

DependenceQuery DependenceGraph::createQuery(const Dependence &edge, Precision precision) {
  PresburgerSolver &selected = edge.relation.isDirected ? directedSolver : solver;
  return {shared, selected, *edge.source, *edge.sink, edge.relation, precision};
}

bool DependenceGraph::isTriviallyAbsent(const Dependence &edge) const {
  const Access &a = *edge.source, &b = *edge.sink;
  return (!a.writes && !b.writes) || !aliases.mayAlias(a, b) ||
         isPrivateToIteration(a, edge.relation.first) ||
         isPrivateToIteration(b, edge.relation.second) || areCommutative(a, b, nest);
}

/// Whether `edge` has the offsets and induction variables that a `DependenceQuery` needs.
bool DependenceGraph::isAnalyzable(const Dependence &edge) const {
  return !aliases.getAccessPath(*edge.source).empty() &&
         !aliases.getAccessPath(*edge.sink).empty() &&
         (!edge.relation.first || edge.relation.first->inductionVariable);
}

SmallVector<ScalarDependence> DependenceGraph::getScalarEdges(const Loop &loop) {
  auto findInLoop = [&](auto &&values) -> const Instruction * {
    for (const Value *value : values)
      if (const auto *instruction = dyn_cast<Instruction>(value);
          instruction && loop.ir->contains(instruction))
        return instruction;
    return nullptr;
  };
  SmallVector<ScalarDependence> edges;
  for (const PHINode &phi : loop.ir->getHeader()->phis())
    if (&phi != loop.inductionVariable)
      edges.push_back({&phi, findInLoop(phi.operand_values()), findInLoop(phi.users()),
                       !is_contained(loop.recurrences, &phi)});
  return edges;
}

std::vector<Dependence> DependenceGraph::getAllEdges(const Loop &loop) const {
  std::vector<Dependence> edges;
  for (const Access &a : nest.accesses)
    if (loop.contains(a.loop))
      for (const Access &b : nest.accesses)
        if ((a.writes || b.writes) && &a <= &b && loop.contains(b.loop) && aliases.mayAlias(a, b))
          edges.push_back({&a, &b, IterationRelation::getLoopCarried(loop)});
  return edges;
}

std::vector<Dependence> DependenceGraph::getDistinctEdges(IterationRelation relation) {
  std::vector<Dependence> edges;
  for (const AccessClass &first : accessClasses)
    if (const Access &a = first.getRepresentative(); relation.first->contains(a.loop))
      for (const AccessClass &second : accessClasses)
        if (const Access &b = second.getRepresentative();
            (a.writes || b.writes) && relation.second->contains(b.loop) && aliases.mayAlias(a, b))
          addDistinctEdges(first, second, relation, edges);
  std::ranges::sort(edges, {},
                    [](const Dependence &edge) { return std::pair(edge.source, edge.sink); });
  return edges;
}

void DependenceGraph::addDistinctEdges(const AccessClass &first, const AccessClass &second,
                                       IterationRelation relation, std::vector<Dependence> &edges) {
  constexpr size_t maxPairsWithOwnGuards = 256;
  const size_t pairCount = first.members.size() * second.members.size();
  const bool mayRepeat = pairCount > 1 && isAnalyzable({&first.getRepresentative(),
                                                        &second.getRepresentative(), relation});
  // Accesses in different blocks have different guards, and so are different problems.
  const bool spansBlocks = first.spansBlocks || second.spansBlocks;
  const auto isAbsentInAnyBlock = [&](const Dependence &edge) {
    DependenceQuery query = createQuery(edge, Precision::Bounds);
    return query.areTriviallyDisjoint() ||
           (spansBlocks && pairCount > maxPairsWithOwnGuards && query.areDisjointWithinBounds());
  };
  // An access that is paired with itself is a symmetric problem, which gets a key of its own.
  constexpr int64_t selfPairKey = int64_t{1} << 62;
  SmallDenseMap<int64_t, bool> isDecided; // by the difference of the displacements
  for (const auto &[a, firstDisplacement] : first.members)
    for (const auto &[b, secondDisplacement] : second.members) {
      if (relation.first == relation.second && b < a)
        continue;
      const auto [entry, isNew] =
          isDecided.try_emplace(a == b ? selfPairKey : firstDisplacement - secondDisplacement);
      const Dependence edge{a, b, relation};
      if (isNew && mayRepeat)
        entry->second = isAbsentInAnyBlock(edge);
      if (entry->second || isTriviallyAbsent(edge))
        continue;
      edges.push_back(edge);
      entry->second = !spansBlocks;
    }
}

SmallVector<Dependence, 2> DependenceGraph::getDirectedEdges(const Dependence &edge) {
  IterationRelation relation = edge.relation;
  assert(relation.first == relation.second && "the edge joins two loops");
  relation.isDirected = true;
  SmallVector<Dependence, 2> edges = {{edge.source, edge.sink, relation}};
  if (edge.source != edge.sink)
    edges.push_back({edge.sink, edge.source, relation});
  erase_if(edges, [&](const Dependence &directed) {
    return isTriviallyAbsent(directed) ||
           (!relation.first &&
            !isReachableInIteration(*directed.source, *directed.sink, *relation.commonLoop)) ||
           (isAnalyzable(directed) && !createQuery(directed, Precision::Guards).mayOverlap());
  });
  return edges;
}

std::optional<RuntimeChecks> DependenceGraph::findRemovingChecks(const Dependence &edge) {
  DependenceQuery boundsQuery = createQuery(edge, Precision::Bounds);
  if (boundsQuery.areTriviallyDisjoint()) {
    RuntimeChecks checks;
    boundsQuery.addAssumptions(checks);
    return checks;
  }
  // The many pairs of a stencil or an unrolled body have few distinct differences.
  std::vector<Polynomial> differences;
  for (const OverlapConstraint &overlap : boundsQuery.overlaps)
    differences.insert(differences.end(), {overlap.difference, overlap.min, overlap.max});
  const auto &[source, sink, relation] = edge;
  const std::vector<const void *> scope = {source->array,
                                           source->instruction->getParent(),
                                           sink->instruction->getParent(),
                                           relation.commonLoop,
                                           relation.first,
                                           relation.second,
                                           source == sink ? this : nullptr};
  const auto [entry, isNew] = removingChecks.try_emplace({scope, relation.isDirected, differences});
  std::optional<RuntimeChecks> &result = entry->second;
  if (!isNew)
    return result;

  result = boundsQuery.findIndependenceChecks();
  if (!boundsQuery.isInexact() || (result && areTriviallyTrue(*result)))
    return result;
  std::optional<RuntimeChecks> refined =
      createQuery(edge, Precision::Guards).findIndependenceChecks();
  if (!refined)
    return result;
  // The guards may add assumptions that fail although the checks from loop bounds alone pass.
  if (result && all_of(*result, isConservative)) {
    Value *sufficient = ranges.math.getBool(true);
    for (const RuntimeCheck &check : *result)
      sufficient = ranges.math.createAnd(sufficient, check.condition);
    for (RuntimeCheck &check : *refined)
      check = {ranges.math.createOr(check.condition, sufficient), check.description, check.formula};
  }
  return result = std::move(refined);
}

bool DependenceGraph::isRemovable(const Dependence &edge, bool allowOptimistic,
                                  RuntimeChecks &checks) {
  if (isTriviallyAbsent(edge))
    return true;
  const std::optional<RuntimeChecks> required =
      isAnalyzable(edge) ? findRemovingChecks(edge) : std::nullopt;
  if (!required || any_of(*required, [&](const RuntimeCheck &check) {
        return (check.isOptimistic && !allowOptimistic) ||
               check.condition == ranges.math.getBool(false);
      }))
    return false;
  append_range(checks, *required);
  return true;
}

bool DependenceGraph::areEdgesRemovable(IterationRelation relation, RuntimeChecks &checks) {
  return all_of(getDistinctEdges(relation), [&](const Dependence &edge) {
    return isRemovable(edge, /*allowOptimistic=*/false, checks);
  });
}

bool DependenceGraph::isMustDependence(const Dependence &edge) {
  if (nest.accesses.size() > maxExhaustiveAccessCount || isTriviallyAbsent(edge) ||
      edge.source->instruction->isAtomic() || edge.sink->instruction->isAtomic() ||
      !isAnalyzable(edge))
    return false;
  DependenceQuery query = createQuery(edge, Precision::Guards);
  return !query.isInexact() && !query.areTriviallyDisjoint() && query.hasMustOverlap();
}

Interval DependenceGraph::getDistance(const Dependence &edge, const Loop &loop) {
  assert(edge.relation.isDirected && "the distance of an undirected edge has no sign");
  if (loop.contains(edge.relation.commonLoop))
    return {0, 0};
  Interval distance;
  if (loop.inductionVariable && isAnalyzable(edge))
    distance = createQuery(edge, Precision::Guards).computeDistance(loop);
  if (&loop == edge.relation.first)
    distance.min = std::max<int64_t>(distance.min, 1);
  return distance;
}

bool DependenceGraph::mayWriteLocation(const Loop &loop, const Access &location) const {
  auto isInLoop = [&](const Instruction *effect) { return loop.ir->contains(effect); };
  return any_of(nest.sideEffects, isInLoop) || any_of(nest.accesses, [&](const Access &access) {
           return access.writes && loop.contains(access.loop) && aliases.mayAlias(access, location);
         });
}

bool DependenceGraph::isCoveredByWrites(const Access &access, ArrayRef<const Access *> writes,
                                        const Loop &scope, CoverageKind kind,
                                        RuntimeChecks &checks) {
  std::vector<Formula> premises, disjuncts;
  for (const Access *write : writes) {
    DependenceQuery query =
        createQuery({&access, write, {kind == CoverageKind::EarlierInIteration ? &scope : nullptr}},
                    Precision::Guards);
    if (const auto formulas = query.buildCoverageFormulas(scope, kind)) {
      premises.assign(1, formulas->first);
      disjuncts.push_back(formulas->second);
      query.addAssumptions(checks);
    }
  }
  return !disjuncts.empty() &&
         solver.proveImplication(
             premises.front(), makeOr(std::move(disjuncts)),
             [](const Variable &variable) { return getSide(variable) == First; });
}

} // namespace loopgrid
