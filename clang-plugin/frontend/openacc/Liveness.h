// Liveness of a function's variables after its directives, on Clang's control-flow graph.
#pragma once

#include <clang/Analysis/CFG.h>
#include <llvm/ADT/DenseSet.h>

namespace loopgrid {

class Liveness {
public:
  /// The body of `function` must not have been rewritten yet.
  explicit Liveness(clang::FunctionDecl &function);

  struct Result {
    /// A use that control can reach before any assignment, or null.
    const clang::DeclRefExpr *use = nullptr;
    /// Whether control can reach a call or the function's exit before any assignment.
    bool reachesOtherFunction = false;
  };

  /// Searches for a use of the value that `variable` has at the end of `construct`.
  [[nodiscard]] Result findUseAfter(const clang::Stmt &construct,
                                    const clang::ValueDecl &variable) const;

private:
  struct Position {
    const clang::CFGBlock *block;
    size_t elementIndex;
  };

  /// Updates `result` from `start` to the end of its block. Returns false if the search ends there.
  bool scanBlock(Position start, const clang::ValueDecl &variable, Result &result) const;

  std::unique_ptr<clang::CFG> graph;
  llvm::DenseMap<const clang::Stmt *, Position> constructEnds;
  llvm::DenseSet<const clang::Stmt *> assignmentTargets;
};

} // namespace loopgrid
