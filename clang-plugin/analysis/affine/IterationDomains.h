// Formulas for the iteration domain of each block, and for the cases of piecewise affine values.
#pragma once

#include "analysis/affine/CheckedArithmeticBuilder.h"
#include "nest/Nest.h"

namespace loopgrid {

/// The atom `value >= 0`, or the conjunction or disjunction of `operands`. The default is true.
struct Formula {
  enum class Kind : uint8_t { And, Or, NonNegative };

  Kind kind = Kind::And;
  Polynomial value;
  std::vector<Formula> operands;

  /// Calls `callback` with the polynomial of each atom.
  void forEachAtom(llvm::function_ref<void(const Polynomial &)> callback) const;
};

/// A no-wrap condition that must hold at each execution of `block`, and is checked at run time.
struct Assumption {
  NoWrapCondition condition;
  const llvm::BasicBlock *block;
};

struct Domain {
  Formula formula;
  /// If false, `formula` is an over-approximation.
  bool isExact = true;
  std::vector<Assumption> assumptions;

  void intersectWith(const Domain &other);
};

/// One case of a piecewise variable. Within the case, the variable itself denotes a quotient.
struct Piece {
  Domain domain;
  Polynomial value;
};

class IterationDomains {
public:
  IterationDomains(const Nest &nest, CheckedArithmeticBuilder &math);

  Domain getBlockDomain(const llvm::BasicBlock *block);
  /// The domain in which `from` executes and branches to `to`.
  Domain getEdgeDomain(const llvm::BasicBlock *from, const llvm::BasicBlock *to);
  /// Empty unless `variable` is a min, max, abs, select, phi, quotient or remainder.
  const std::vector<Piece> &getPieces(const Variable &variable);
  /// The loop enclosing `block` whose induction variable is `variable`, or null.
  const Loop *getInductionLoop(const llvm::Value *variable, const llvm::BasicBlock *block) const;
  /// Whether each path from `from` reaches one of `blocks` within the current iteration of the loop
  /// that encloses `from`. Paths that terminate the program are ignored.
  bool mustReachBlocks(const llvm::BasicBlock *from,
                       llvm::ArrayRef<const llvm::BasicBlock *> blocks) const;

private:
  const llvm::BasicBlock *skipExitedLoops(const llvm::BasicBlock *block,
                                          const llvm::BasicBlock *target) const;
  const llvm::BasicBlock *getScopeDominator(const llvm::BasicBlock *block) const;
  Domain getPathDomain(const llvm::BasicBlock *dominator, const llvm::BasicBlock *block);
  const Domain &getRelativeDomain(const llvm::BasicBlock *block);
  Domain getIncomingDomain(const llvm::BasicBlock *predecessor, const llvm::BasicBlock *block);
  bool isDataDependent(const llvm::Value *variable, const llvm::BasicBlock *block) const;
  Domain getLoopDomain(const Loop &loop);
  Domain getConditionDomain(llvm::Value *condition, bool outcome, unsigned depth = 0);
  Domain getCompareDomain(llvm::CmpInst::Predicate predicate, llvm::Value *left, llvm::Value *right,
                          const llvm::BasicBlock *block);
  Polynomial getPolynomial(llvm::Value *value, bool isSigned, const llvm::BasicBlock *block,
                           Domain &domain);
  std::vector<Piece> computePieces(const Variable &variable);
  std::vector<Piece> computeDivisionPieces(const Variable &variable);

  const Nest &nest;
  CheckedArithmeticBuilder &math;
  /// The blocks from which `nest.exit` is reachable.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> blocksReachingExit;
  std::map<const llvm::BasicBlock *, Domain> relativeDomains;
  std::map<const llvm::Value *, std::vector<Piece>> pieces;
};

} // namespace loopgrid
