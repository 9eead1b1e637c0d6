// Delinearization: recovers subscripts from flat offsets, so that `a[i * n + j]` becomes affine.
#pragma once

#include "analysis/affine/PresburgerSolver.h"

#include <set>

namespace loopgrid {

/// The strides of an array's dimensions, as inferred from its accesses.
struct ArrayStrides {
  /// Polynomials in invariants, without a common factor. The outermost loop's comes first.
  std::vector<Polynomial> symbolic;
  std::vector<int64_t> constant;     ///< in bytes, ascending
  std::set<int64_t> varyingScales{}; ///< those of `constant` that scale a non-invariant value

  void collectStrides(const Access &access, const Nest &nest);
  /// An unrolled body with `a[1 * n + i]`, `a[2 * n + i]` and so on has more constant strides than
  /// any array has dimensions. In that case this keeps only `varyingScales`.
  void dropSpuriousConstants();
  /// Whether two symbolic strides are not multiples of each other, so that either may be larger.
  bool hasIncomparableStrides() const;
};

/// The stride of `offset` with respect to `variable`, if it is symbolic and invariant.
std::optional<Polynomial> getSymbolicStride(const Polynomial &offset, const llvm::Value *variable,
                                            const Nest &nest);

/// The constraint `min <= difference <= max` on the difference of two offsets.
struct OverlapConstraint {
  Polynomial difference, min, max;
};

/// A formula that `overlap` implies for any stride values: the subscripts are equal, or one exceeds
/// its dimension. `isVariant` accepts the variables that the two offsets do not share. With
/// `allowCarry`, a carry of one row is modeled exactly, as `a[i * n + n - 1]` needs.
Formula buildMayOverlapFormula(const OverlapConstraint &overlap, const ArrayStrides &strides,
                               PresburgerSolver::Filter isVariant, bool allowCarry);

/// A formula that implies `overlap`: the subscripts are equal in each dimension.
Formula buildMustOverlapFormula(const OverlapConstraint &overlap, const ArrayStrides &strides,
                                PresburgerSolver::Filter isVariant);

/// Whether each variable of `value` that `isVariant` accepts has a constant coefficient.
bool isAffine(const Polynomial &value, PresburgerSolver::Filter isVariant);

} // namespace loopgrid
