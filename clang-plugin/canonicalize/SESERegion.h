// A single-entry, single-exit part of a compute region, which a launch can replace.
#pragma once

#include "canonicalize/ComputeRegion.h"

#include <optional>

namespace llvm {
class DominatorTree;
class Loop;
class LoopInfo;
} // namespace llvm

namespace loopgrid {

struct SESERegion {
  /// The entry comes first. Blocks that never return are included, and landing pads are not.
  llvm::SetVector<llvm::BasicBlock *> blocks;
  llvm::BasicBlock *exiting; ///< its only successor is the first block after the region
};

/// Both overloads may insert empty blocks. They fail if the exits have no common successor.
std::optional<SESERegion> formSESERegion(const llvm::Loop &loop, llvm::DominatorTree &dominators,
                                         llvm::LoopInfo &loops);
std::optional<SESERegion> formSESERegion(const ComputeRegion &region);

/// Verifies the SESE property. The region of a loop with several exits can include code after the
/// loop, which other paths also reach, and which forming a later region may split.
bool isSingleEntrySingleExit(const SESERegion &region);

} // namespace loopgrid
