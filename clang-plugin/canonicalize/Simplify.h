// The LLVM passes that canonicalize Clang's unoptimized IR for analysis.
#pragma once

#include <llvm/IR/PassManager.h>

namespace loopgrid {

/// Promotes local variables to SSA values.
void promoteLocals(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

/// Runs SROA, CSE, SimplifyCFG, InstCombine and LoopSimplify, which gives every loop a preheader
/// and one latch. No loop is rotated, unrolled or fused.
void simplifyFunction(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace loopgrid
