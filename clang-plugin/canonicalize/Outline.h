// Copies a `SESERegion` into a new function, in the form that `Nest.h` describes. The original
// blocks remain as the serial fallback of the launch.
#pragma once

#include "canonicalize/SESERegion.h"

namespace loopgrid {

struct Body {
  llvm::BasicBlock *entry, *exit;
};

struct OutlinedFunction {
  /// `bool (Construct *, inputs..., pointers for the outputs...)`. Lowering replaces the bodies by
  /// a launch. The function returns true if the launch executed the region.
  llvm::Function *function;
  llvm::SmallVector<llvm::Value *> inputs;
  llvm::SmallVector<llvm::Instruction *> outputs;
  /// Two copies of the body: one for the transforms, and one that they leave unchanged.
  Body transformed, original;
};

/// Returns nothing if simplification shows that the exit of `region` is unreachable.
std::optional<OutlinedFunction> outlineRegion(const SESERegion &region,
                                              llvm::FunctionAnalysisManager &analyses);

/// Inserts a call of `outlined` before `region`, and skips the region if the call returns true.
void emitOutlinedCall(const OutlinedFunction &outlined, const SESERegion &region,
                      llvm::Value *construct);

} // namespace loopgrid
