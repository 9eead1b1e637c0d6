// The two transforms that `reorderLoops` alternates, and the code motion that they share.
#pragma once

#include "transforms/TransformContext.h"

namespace loopgrid {

/// Interchanges the serial loop `outer` with its only child, if that is then parallel.
bool interchangeLoops(TransformContext &context, const Loop &outer);
/// Fuses `first` and `second`, if they are adjacent and the fused loop is parallel.
bool fuseLoops(TransformContext &context, const Loop &first, const Loop &second);

using Instructions = llvm::SmallVector<llvm::Instruction *>;

inline llvm::BasicBlock *getPreheader(const Loop &loop) { return loop.ir->getLoopPreheader(); }
llvm::Value *getLatchValue(const llvm::PHINode &phi, const Loop &loop);
/// The pseudo-ops that describe `loop` itself.
Instructions getLoopPseudoOps(const Loop &loop, const Nest &nest);
/// The code from `first` to `last` without terminators and loop pseudo-ops, if it is straight-line.
std::optional<Instructions> getStraightLineCode(llvm::BasicBlock *first,
                                                const llvm::BasicBlock *last);
/// Whether `code` has no side effect and computes the same values anywhere in `loop`.
bool isSafeToMove(TransformContext &context, llvm::ArrayRef<llvm::Instruction *> code,
                  const Loop &loop);

} // namespace loopgrid
