// Prints a dependence graph for `save-temps`.
#include "analysis/dependence/DependenceGraph.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Returns `distance` if it is constant, and otherwise its direction.
std::string formatDistance(Interval distance) {
  if (distance.min == distance.max)
    return std::to_string(distance.min);
  if (distance.min >= 0)
    return distance.min > 0 ? "<" : "<=";
  if (distance.max <= 0)
    return distance.max < 0 ? ">" : ">=";
  return "*";
}

void printMemoryEdge(DependenceGraph &graph, const Dependence &edge, raw_ostream &out) {
  SmallVector<std::string> distances;
  for (const Loop *loop = findCommonLoop(*edge.source, *edge.sink); loop; loop = loop->parent)
    distances.push_back(formatDistance(graph.getDistance(edge, *loop)));
  const Access *first = graph.nest.accesses.data();
  out << "  S" << edge.source - first << " -> S" << edge.sink - first << ": "
      << getSpelling(edge.getKind()) << " (" << join(reverse(distances), ", ") << ") "
      << (graph.isMustDependence(edge) ? "must" : "may");
  if (RuntimeChecks checks; graph.isRemovable(edge, /*allowOptimistic=*/true, checks))
    for (const RuntimeCheck &check : checks)
      if (!check.formula.empty())
        out << ", removed if " << check.formula;
  out << '\n';
}

void printLoopEdges(DependenceGraph &graph, const Loop &loop, raw_ostream &out) {
  for (const ScalarDependence &edge : DependenceGraph::getScalarEdges(loop))
    out << "  " << getSourceName(edge.phi) << ": flow, carried by " << loop.annotation.indexName
        << (edge.isReduction ? ", reduction\n" : "\n");
  if (graph.nest.accesses.size() > DependenceGraph::maxExhaustiveAccessCount) {
    out << "  too many accesses to list the memory edges of " << loop.annotation.indexName << '\n';
    return;
  }
  for (const Dependence &carried : graph.getAllEdges(loop)) {
    SmallVector<Dependence, 2> edges = graph.getDirectedEdges(carried);
    if (findCommonLoop(*carried.source, *carried.sink) == &loop)
      append_range(edges, graph.getDirectedEdges({carried.source, carried.sink, {&loop}}));
    for (const Dependence &edge : edges)
      printMemoryEdge(graph, edge, out);
  }
}

} // namespace

void printDependenceGraph(const Nest &nest, raw_ostream &out) {
  // A query numbers variables in the model and appends to the prologue. Neither may persist.
  const Nest copy(*nest.entry, *nest.exit);
  BasicBlock &prologue = copy.getPrologue();
  const size_t prologueSize = prologue.size();
  for (const auto [index, access] : enumerate(copy.accesses)) {
    out << "  S" << index << ": " << (access.writes ? "write " : "read ") << access.array->name;
    if (access.offset)
      access.offset->value.printTerms(out << " at ");
    out << '\n';
  }
  PresburgerSolver solver;
  DependenceGraph graph(copy, solver);
  for (const Loop &loop : copy.loops)
    printLoopEdges(graph, loop, out);
  for (size_t size = prologue.size(); size > prologueSize; --size)
    prologue.getTerminator()->getPrevNode()->eraseFromParent();
}

} // namespace loopgrid
