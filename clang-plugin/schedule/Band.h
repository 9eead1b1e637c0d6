// The band: a nest's outer, perfectly nested parallel loops, which are fully permutable.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

struct Band {
  llvm::SmallVector<const Loop *, 4> loops; ///< outermost first
  /// Loads between the loops are sunk into every iteration, so no store may alias them.
  bool needsRuntimeChecks = false;
};

/// Returns true if both loops carry the same variables and only `inner` updates them.
bool haveSameReductions(const Loop &outer, const Loop &inner);

/// Returns true if the code of `outer` around `inner` can be sunk into the body of `inner`.
bool canSinkInto(const Nest &nest, const Loop &outer, const Loop &inner, bool &needsRuntimeChecks);

/// `nest.root` must be parallel.
Band findBand(const Nest &nest, bool allowsRuntimeChecks);

/// Returns the blocks that every iteration of `loops` (a band or one loop) executes, in dominance
/// order. An inner counted loop is represented by its header.
llvm::SmallVector<llvm::BasicBlock *> getUnconditionalBlocks(const Nest &nest,
                                                             llvm::ArrayRef<const Loop *> loops);

/// Returns the header phi of `band.back()` that carries the same variable as the root's `phi`.
llvm::PHINode *getInnermostPhi(llvm::ArrayRef<const Loop *> band, llvm::PHINode *phi);

/// Returns true if `instruction` writes memory or has another side effect.
bool hasSideEffect(const llvm::Instruction &instruction);
bool hasSideEffects(const Loop &loop);
/// Returns true if a side effect of the nest can execute before `block`.
bool hasSideEffectsBefore(const Nest &nest, const llvm::BasicBlock *block);

} // namespace loopgrid
