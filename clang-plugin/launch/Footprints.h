// Emits the prologue code that computes which bytes of each array a launch accesses.
#pragma once

#include "analysis/memory/AbnormalExits.h"
#include "nest/KernelArguments.h"
#include "transforms/Parallelization.h"

namespace loopgrid {

/// One entry of `abi::Nest::arrays`.
struct LaunchArray {
  llvm::Value *base;
  std::string name;
  uint32_t flags; ///< `abi::ArrayFlag`s
};

struct Footprints {
  /// Every `Array::Kind::Direct` array, then the scalars that the prologue reads or the epilogue
  /// writes, if they may alias written memory.
  std::vector<LaunchArray> arrays;
  size_t unaliasedScalarCount = 0; ///< the other such scalars
  /// An alloca in the prologue, filled in there, for `abi::Launch::footprints`.
  llvm::Value *table = nullptr;
  /// An `i1` in the prologue: whether every access has a known array, and all `NoWrapCondition`s
  /// and transform preconditions hold.
  llvm::Value *noWrap = nullptr;
  /// An `i1` in the prologue: whether no induction variable wraps. Otherwise no footprint is known.
  llvm::Value *areTripCountsValid = nullptr;
  /// For `abi::Nest::inspector`; null if it is not needed or cannot be built.
  llvm::Function *inspector = nullptr;
  /// False if the nest dereferences a pointer that derives from none of `arrays`. Then only the CPU
  /// can run it, and aliasing cannot be checked.
  bool isComplete = true;
  AbnormalExits abnormalExits;
  bool inspectsAbnormalExits = false; ///< the inspector predicts abnormal exits
  bool enforcesHostRounding = false;  ///< the inspector relies on `enforceHostRounding`
};

/// `nest` must be fully transformed. No footprint is known at a launch where the transform
/// preconditions of `parallelism` fail. Fills in `abnormalExits` only if `analyzeAbnormalExits`.
Footprints buildFootprints(Nest &nest, const ParallelizationResult &parallelism,
                           bool analyzeAbnormalExits, KernelArguments &arguments);

} // namespace loopgrid
