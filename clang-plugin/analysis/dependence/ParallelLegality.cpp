#include "analysis/dependence/ParallelLegality.h"

#include "analysis/dependence/Speculation.h"
#include "support/Attributes.h"
#include "support/DeviceFunctions.h"

#include <llvm/Demangle/Demangle.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool isDeclaredIndependent(const Loop &loop) {
  return loop.annotation.mode == marker::ParallelismMode::Independent;
}

std::optional<ScalarDependence> findRecurrence(const Loop &loop) {
  for (const ScalarDependence &edge : DependenceGraph::getScalarEdges(loop))
    if (!edge.isReduction)
      return edge;
  return std::nullopt;
}

SerializationReason makeReason(const Loop &loop, std::string message, std::string advice,
                               const Instruction *first = nullptr,
                               const Instruction *second = nullptr) {
  return {loop.annotation.location,
          first ? first->getDebugLoc() : DebugLoc(),
          second ? second->getDebugLoc() : DebugLoc(),
          std::move(message),
          std::move(advice),
          isDeclaredIndependent(loop)};
}

SerializationReason explainTripCount(const Loop &loop) {
  SmallVector<BasicBlock *> exiting;
  loop.ir->getExitingBlocks(exiting);
  for (const BasicBlock *block : exiting)
    if (block != loop.ir->getHeader())
      return makeReason(loop, "it has an early exit",
                        "run every iteration, and record the outcome in a variable",
                        block->getTerminator());
  return makeReason(loop, "its trip count is not computable on entry",
                    "give it a loop-invariant bound and step");
}

SerializationReason explainSideEffect(const Loop &loop, const Instruction &effect) {
  const char *reorderAdvice =
      "move that out of the loop, or allow any order with '#pragma acc loop independent'";
  const auto *call = dyn_cast<CallBase>(&effect);
  if (!call)
    return makeReason(loop, "it has a volatile access or another ordered side effect",
                      reorderAdvice, &effect);
  if (call->isInlineAsm())
    return makeReason(loop, "it has inline assembly", "move that out of the loop", call);
  const Function *callee = call->getCalledFunction();
  if (!callee)
    return makeReason(loop, "it has an indirect call", "call the function by name", call);
  // With `independent`, a call that a GPU cannot make would be an error.
  const bool isDeviceCallable =
      classifyDeviceFunction(*call) || callee->hasFnAttribute(routineAttribute);
  const char *hostAdvice = callee->isDeclaration()
                               ? "move the call out of the loop, or define the function in a header"
                               : "move the call out of the loop";
  return makeReason(loop,
                    "it calls '" + demangle(callee->getName()) + "', which may have side effects",
                    isDeviceCallable ? reorderAdvice : hostAdvice, call);
}

/// Returns the reason other than a memory dependence why `loop` must stay serial, if there is one.
std::optional<SerializationReason> findNonMemoryReason(const Nest &nest, const Loop &loop) {
  if (!loop.inductionVariable)
    return explainTripCount(loop);
  // The exception flags belong to one thread, so an `independent` clause does not override this.
  for (const Instruction *effect : nest.sideEffects)
    if (loop.ir->contains(effect) && accessesFloatEnvironment(*effect))
      return makeReason(loop, "it accesses the floating-point environment of its thread",
                        "turn FENV_ACCESS off for the function", effect);
  if (const std::optional<ScalarDependence> edge = findRecurrence(loop)) {
    const std::string name = "'" + getSourceName(edge->phi) + "'";
    return makeReason(loop,
                      "loop-carried dependence on " + name +
                          ", which is not an induction variable or a reduction",
                      "compute " + name +
                          " from the loop index, or use it only to accumulate a result",
                      edge->source, edge->sink);
  }
  if (const Instruction *unsafe = findUnsafeSpeculation(loop, nest))
    return makeReason(
        loop, "an operation that may fault or not terminate would run speculatively",
        "compute it before the comparison, or keep the index and compute it after the loop",
        unsafe);
  if (const Instruction *effect = findSideEffect(nest, loop);
      effect && !isDeclaredIndependent(loop))
    return explainSideEffect(loop, *effect);
  return std::nullopt;
}

/// Returns one direction of `edge` that must exist, or else all that may.
SmallVector<Dependence, 2> findReportedEdges(DependenceGraph &graph, const Dependence &edge) {
  SmallVector<Dependence, 2> edges = graph.getDirectedEdges(edge);
  for (const Dependence &directed : edges)
    if (graph.isMustDependence(directed))
      return {directed};
  return edges;
}

SerializationReason explainDependence(DependenceGraph &graph, const Dependence &edge) {
  const Loop &loop = *edge.relation.first;
  const Access *write = edge.source, *other = edge.sink;
  if (!write->writes)
    std::swap(write, other);
  auto makeEdgeReason = [&](std::string message, std::string advice) {
    return makeReason(loop, std::move(message), std::move(advice), write->instruction,
                      other->instruction);
  };
  const std::string name = "'" + write->array->name + "'";
  if (isReductionArray(loop, *write->array))
    return makeEdgeReason("the reduction of " + name + " cannot use atomic updates",
                          "reduce into a scalar, or only add to " + name + " in the loop");
  for (const Access *access : {write, other})
    if (graph.aliases.getAccessPath(*access).empty())
      return makeEdgeReason("a write to " + name + " may alias an unanalyzable access through '" +
                                access->array->name + "'",
                            "load that pointer before the loop, and do not store it in the loop");

  const bool isMust = graph.isMustDependence(edge);
  const SmallVector<Dependence, 2> edges = findReportedEdges(graph, edge);
  const Interval distance = edges.size() == 1 ? graph.getDistance(edges.front(), loop) : Interval();
  const bool isUniform = distance.min == distance.max;
  std::string message = isMust ? "loop-carried " : "possible loop-carried ";
  if (!edges.empty() && edges.front().getKind() == edges.back().getKind())
    message += getSpelling(edges.front().getKind()).str() + " ";
  message += "dependence on " + name;
  if (isUniform)
    message += " with distance " + std::to_string(distance.min);

  std::string advice =
      "if no two iterations access the same element, add '#pragma acc loop independent'";
  if (write->loop != &loop && !graph.nest.isLoopVariant(write->pointer, loop)) // as in a time loop
    advice = "the elements written do not depend on the loop index, so only the inner loops can be "
             "parallel, unless " +
             name + " is a temporary that can be declared in the loop";
  else if ((isMust || isUniform) && other->writes)
    advice = "make the iterations write distinct elements of " + name;
  else if (isMust || isUniform)
    advice = "if the old values suffice, write the new ones to a second array";
  return makeEdgeReason(message, advice);
}

std::optional<Dependence> findCarriedDependence(DependenceGraph &graph, const Loop &loop,
                                                bool allowOptimistic, RuntimeChecks &checks) {
  for (const Dependence &edge : graph.getDistinctEdges(IterationRelation::getLoopCarried(loop)))
    if (preventsParallelism(graph, edge, allowOptimistic, checks))
      return edge;
  return std::nullopt;
}

} // namespace

bool isReductionArray(const Loop &loop, const Array &array) {
  return any_of(loop.reducedArrays, [&](const Value *base) {
    return base->stripInBoundsConstantOffsets() == array.base;
  });
}

const Instruction *findSideEffect(const Nest &nest, const Loop &loop) {
  const auto found = find_if(nest.sideEffects,
                             [&](const Instruction *effect) { return loop.ir->contains(effect); });
  return found == nest.sideEffects.end() ? nullptr : *found;
}

bool isAssertedParallel(const Loop &loop) {
  return loop.inductionVariable && isDeclaredIndependent(loop) && !findRecurrence(loop) &&
         loop.reducedArrays.empty();
}

bool isParallelCandidate(const Nest &nest, const Loop &loop) {
  return loop.annotation.mode != marker::ParallelismMode::Seq && !findNonMemoryReason(nest, loop);
}

bool preventsParallelism(DependenceGraph &graph, const Dependence &edge, bool allowOptimistic,
                         RuntimeChecks &checks) {
  // An `independent` clause does not cover an array in a `reduction` clause.
  const Loop &loop = *edge.relation.first;
  if (isDeclaredIndependent(loop) && !isReductionArray(loop, *edge.source->array))
    return graph.isMustDependence(edge);
  return !graph.isRemovable(edge, allowOptimistic, checks);
}

bool isParallelLoop(DependenceGraph &graph, const Loop &loop) {
  RuntimeChecks unused;
  return isParallelCandidate(graph.nest, loop) &&
         !findCarriedDependence(graph, loop, /*allowOptimistic=*/false, unused);
}

std::expected<RuntimeChecks, SerializationReason>
checkParallelLegality(DependenceGraph &graph, const Loop &loop, bool allowOptimistic) {
  if (std::optional<SerializationReason> reason = findNonMemoryReason(graph.nest, loop))
    return std::unexpected(std::move(*reason));
  RuntimeChecks checks;
  if (const auto edge = findCarriedDependence(graph, loop, allowOptimistic, checks))
    return std::unexpected(explainDependence(graph, *edge));
  return checks;
}

} // namespace loopgrid
