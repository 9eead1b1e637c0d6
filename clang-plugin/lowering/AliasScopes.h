// Alias metadata for the result of the run-time checks: no written array aliases another array.
#pragma once

#include "schedule/Schedule.h"

namespace loopgrid {

class AliasScopes {
public:
  AliasScopes(const Nest &nest, const Schedule &schedule);

  /// `access` is a load or store in a kernel that requires `abi::RuntimeChecksHold`.
  void annotateAccess(llvm::Instruction &access, const Array &array) const;

private:
  const Nest &nest;
  /// Invariant loads can move across stores and barriers even in PTX, where they are a bit slower.
  bool marksInvariantLoads;
  /// Only written arrays and members of an in-place group have a scope.
  llvm::DenseMap<const Array *, llvm::Metadata *> scopes;
  llvm::SmallVector<llvm::Metadata *> allScopes;
};

} // namespace loopgrid
