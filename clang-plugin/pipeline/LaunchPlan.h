// Partitions a compute region into launched nests and the host code around them.
#pragma once

#include "canonicalize/Outline.h"
#include "transforms/Parallelization.h"

#include <memory>

namespace loopgrid {

/// A single-entry, single-exit region that will be launched, in parallel or on one thread.
struct PlannedNest {
  PlannedNest(SESERegion replacedRegion, OutlinedFunction outline, llvm::DebugLoc location,
              bool dumpsPasses);

  bool isParallel() const { return transformed.root && transformed.root->isParallel; }

  SESERegion replacedRegion;
  OutlinedFunction outline;
  llvm::DebugLoc location;
  Nest transformed, original;
  ParallelizationResult parallelism;
  std::string passDump; ///< the nest after each pass, if `dumpsPasses`
};

struct LaunchPlan {
  std::vector<std::unique_ptr<PlannedNest>> nests; ///< in order of first execution
  /// Serial loops that run unmodified on the host, after all device data is written back.
  std::vector<SESERegion> hostLoops;
  std::vector<SerializationReason> serializations; ///< for loops outside every nest
  /// Calls in loops that must run on the device, whose exceptions the construct would catch.
  llvm::SetVector<const llvm::Instruction *> caughtCalls;
  bool launchesRepeatedly = false; ///< see `abi::MayLaunchRepeatedly`
  unsigned outerLine = 0;          ///< see `abi::Nest::outerLine`
};

/// Plans the compute regions of one function. The caller may lower a planned region before planning
/// the next: its blocks are never revisited, so `loops` is computed only once.
struct FunctionPlanner {
  FunctionPlanner(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                  bool dumpsPasses = false)
      : analyses(analyses), dominators(function), loops(dominators), dumpsPasses(dumpsPasses) {}

  /// Each outermost parallel loop becomes a nest. So does a serial loop that contains no parallel
  /// loop, since its data may be on the device.
  LaunchPlan planRegion(const ComputeRegion &region);

  llvm::FunctionAnalysisManager &analyses;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  const bool dumpsPasses;
};

} // namespace loopgrid
