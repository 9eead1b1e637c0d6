// Converts integer arithmetic to polynomials in induction variables and loop invariants.
#pragma once

#include "nest/Polynomial.h"

#include <llvm/ADT/DenseMap.h>

#include <functional>

namespace loopgrid {

/// The assumption that `value` fits in `bitWidth` bits, so that narrow arithmetic does not wrap.
/// Its variables are induction variables or invariants, so a launch can check it.
struct NoWrapCondition {
  Polynomial value;
  unsigned bitWidth;
  bool isSigned;
};

struct IndexExpr {
  Polynomial value;
  llvm::SmallVector<NoWrapCondition, 0> conditions;
};

class IndexExprBuilder {
public:
  /// `isAnalyzable` returns true for induction variables and loop invariants.
  explicit IndexExprBuilder(std::function<bool(llvm::Value *)> isAnalyzable)
      : isAnalyzable(std::move(isAnalyzable)) {}

  /// `value` is an integer of up to 64 bits. A non-polynomial subexpression becomes a variable.
  IndexExpr getExpr(llvm::Value *value, bool isSigned = true);

private:
  /// Congruent to the value modulo 2^width, and equal to it under the signedness marked exact.
  struct Residue {
    IndexExpr expr;
    bool isSignedExact = false, isUnsignedExact = false;
  };

  Residue getResidue(llvm::Value *value);
  std::optional<Residue> computeResidue(llvm::Value *value);
  std::optional<IndexExpr> getExtendedExpr(llvm::Value *value, bool isSigned);
  Polynomial getVariable(llvm::Value *value);

  std::function<bool(llvm::Value *)> isAnalyzable;
  llvm::DenseMap<llvm::Value *, Residue> residues;
  llvm::DenseMap<llvm::Value *, unsigned> variableIds;
};

} // namespace loopgrid
