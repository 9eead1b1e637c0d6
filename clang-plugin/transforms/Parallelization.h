// The results of the passes of `Passes.h`.
#pragma once

#include "analysis/dependence/SerializationReason.h"
#include "nest/Nest.h"

namespace loopgrid {

struct ParallelizationResult {
  std::vector<SerializationReason> serializationReasons;
  /// An `i1` in the prologue: the conjunction of all run-time checks.
  llvm::Value *runtimeCondition = nullptr;
  /// The checks that the transforms need. If one fails, the original body may access other bytes.
  llvm::Value *transformPreconditions = nullptr;
  /// Remarks that describe the run-time checks and the applied transforms.
  std::vector<std::string> checkRemarks, transformRemarks;
  /// The transformed body accesses less memory than the original one, which therefore must not be
  /// launched with its footprints.
  bool removesAccesses = false;
};

} // namespace loopgrid
