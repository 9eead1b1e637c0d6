// Partitions the arrays of a nest by the base pointer from which they are reached.
#pragma once

#include "analysis/dependence/Delinearization.h"

namespace loopgrid {

/// Assumes that distinct direct arrays do not alias, nor distinct indirect arrays: the runtime
/// checks both.
class AliasClasses {
public:
  explicit AliasClasses(const Nest &nest);

  /// Whether `a` and `b` may access the same array, or indirect arrays with the same parent.
  bool mayAlias(const Access &a, const Access &b) const;
  /// The pointer loads that lead to `access`, then `access` itself. Empty if any offset is unknown.
  llvm::SmallVector<const Access *, 2> getAccessPath(const Access &access) const;
  /// The strides of all accesses in the class of `access`.
  const ArrayStrides &getStrides(const Access &access);

private:
  /// The base array of an access path, or null if unknown, and the depth of indirection.
  using AliasClass = std::pair<const Array *, unsigned>;

  AliasClass computeAliasClass(const Array &array) const;

  const Nest &nest;
  llvm::DenseMap<const Array *, AliasClass> classes;
  llvm::SmallPtrSet<const Array *, 4> constantArrays;
  std::map<AliasClass, ArrayStrides> strides;
};

} // namespace loopgrid
