#include "canonicalize/Simplify.h"

#include <llvm/Transforms/AggressiveInstCombine/AggressiveInstCombine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/LowerConstantIntrinsics.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A pass manager would skip the `optnone` functions of an -O0 build.
template <class... Passes>
void runPasses(Function &function, FunctionAnalysisManager &analyses, Passes... passes) {
  analyses.invalidate(function, PreservedAnalyses::none());
  (analyses.invalidate(function, passes.run(function, analyses)), ...);
}

} // namespace

void promoteLocals(Function &function, FunctionAnalysisManager &analyses) {
  runPasses(function, analyses, SROAPass(SROAOptions::ModifyCFG));
}

void simplifyFunction(Function &function, FunctionAnalysisManager &analyses) {
  const SimplifyCFGPass simplify(SimplifyCFGOptions().needCanonicalLoops(true));
  const SROAPass promote(SROAOptions::ModifyCFG);
  // AggressiveInstCombine keeps a `short` index narrow, where InstCombine would widen its phi. Jump
  // threading removes the switches through which Clang runs a scope's cleanups.
  runPasses(function, analyses, LowerExpectIntrinsicPass(), LowerConstantIntrinsicsPass(), promote,
            EarlyCSEPass(true), simplify, AggressiveInstCombinePass(), InstCombinePass(),
            JumpThreadingPass(), promote, EarlyCSEPass(true), simplify, InstCombinePass(),
            ADCEPass(), LoopSimplifyPass());
}

} // namespace loopgrid
