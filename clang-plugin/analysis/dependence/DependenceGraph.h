// The dependence graph of a nest, which every legality test reads.
//
// A node is a statement: a memory access or a header phi. A memory edge is a pair of accesses with
// a direction constraint, and all that needs the solver is computed on demand. Legality tests use
// undirected edges, which decide both directions in one query. `getDirectedEdges` refines one.
#pragma once

#include "analysis/dependence/AccessClasses.h"
#include "analysis/dependence/DependenceQuery.h"

namespace loopgrid {

enum class DependenceKind : uint8_t { Flow, Anti, Output };

llvm::StringRef getSpelling(DependenceKind kind);

/// The dependences, if any, between the instances of two accesses that `relation` selects.
struct Dependence {
  const Access *source, *sink; ///< in either order, unless `relation.isDirected`
  IterationRelation relation;

  /// The edge must be directed.
  DependenceKind getKind() const;
};

/// A flow dependence through a header phi, with distance 1 in the phi's loop.
struct ScalarDependence {
  const llvm::PHINode *phi;
  const llvm::Instruction *source, *sink; ///< the definition and a use in the loop, or null
  bool isReduction;
};

/// A change to the body invalidates the graph.
class DependenceGraph {
public:
  /// A limit for work that is quadratic in the accesses, and takes minutes for 1000 of them.
  static constexpr size_t maxExhaustiveAccessCount = 50;

  DependenceGraph(const Nest &nest, PresburgerSolver &solver);

  /// The scalar edges that `loop` carries, apart from that of its induction variable.
  static llvm::SmallVector<ScalarDependence> getScalarEdges(const Loop &loop);
  /// An edge carried by `loop` for each pair of its accesses that may alias and includes a write.
  std::vector<Dependence> getAllEdges(const Loop &loop) const;
  /// The edges between the loops of `relation` that decide their independence: one for each
  /// distinct dependence problem, and none that is trivially absent.
  std::vector<Dependence> getDistinctEdges(IterationRelation relation);
  /// The directions of `edge` that may exist. It must be loop-carried, or else lie in one iteration
  /// of the innermost loop that contains both accesses.
  llvm::SmallVector<Dependence, 2> getDirectedEdges(const Dependence &edge);

  /// Whether `edge` is absent, given the run-time checks that this adds to `checks`.
  bool isRemovable(const Dependence &edge, bool allowOptimistic, RuntimeChecks &checks);
  /// Whether all edges under `relation` are removable without an optimistic check.
  bool areEdgesRemovable(IterationRelation relation, RuntimeChecks &checks);
  /// Whether `edge` exists in every run whose trip counts are at least 2.
  bool isMustDependence(const Dependence &edge);
  /// The distance in iterations of the directed `edge` in `loop`, which contains both accesses.
  /// It is valid if no index wraps, and is unbounded once the solver's budget is exhausted.
  Interval getDistance(const Dependence &edge, const Loop &loop);

  /// Whether `loop` may write the address of `location`.
  bool mayWriteLocation(const Loop &loop, const Access &location) const;
  /// Whether one of `writes` must write each byte that `access` accesses.
  bool isCoveredByWrites(const Access &access, llvm::ArrayRef<const Access *> writes,
                         const Loop &scope, CoverageKind kind, RuntimeChecks &checks);

  const Nest &nest;
  RangeAnalysis ranges;
  AliasClasses aliases;

private:
  DependenceQuery createQuery(const Dependence &edge, AccessInstancePair::Precision precision);
  bool isTriviallyAbsent(const Dependence &edge) const;
  bool isAnalyzable(const Dependence &edge) const;
  void addDistinctEdges(const AccessClass &first, const AccessClass &second,
                        IterationRelation relation, std::vector<Dependence> &edges);
  std::optional<RuntimeChecks> findRemovingChecks(const Dependence &edge);

  std::vector<AccessClass> accessClasses;
  QueryContext shared;
  PresburgerSolver &solver;
  /// Directed edges have their own budget, so that refining one changes no legality result.
  PresburgerSolver directedSolver;
  std::map<std::tuple<std::vector<const void *>, bool, std::vector<Polynomial>>,
           std::optional<RuntimeChecks>>
      removingChecks;
};

/// Whether each iteration of `loop`, which may be null, has its own copy of the access's array.
bool isPrivateToIteration(const Access &access, const Loop *loop);

/// Prints the statements and directed edges of the body of `nest`, and leaves its IR unchanged.
void printDependenceGraph(const Nest &nest, llvm::raw_ostream &out);

} // namespace loopgrid
