#include "canonicalize/Inlining.h"

#include "support/DeviceFunctions.h"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>

using namespace llvm;

namespace loopgrid {
namespace {

/// The maximum number of unoptimized instructions that are inlined into one region.
constexpr size_t maxInlinedInstructions = 400'000;

bool hasDirective(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->getCalledOperand()->getName() == "loopgrid_open";
  });
}

/// Whether `function` uses inline assembly, target intrinsics, or calls with vector types.
bool usesTargetFeatures(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return call && (call->isInlineAsm() || (callee && callee->isTargetIntrinsic()) ||
                    any_of(call->getFunctionType()->subtypes(), IsaPred<VectorType>));
  });
}

Function *getInlinableCallee(CallBase &call) {
  auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (!callee || callee->isDeclaration() || callee->isInterposable() || call.doesNotReturn() ||
      callee->getFunctionType() != call.getFunctionType() || classifyDeviceFunction(*callee) ||
      hasDirective(*callee) ||
      (callee->getFnAttribute("target-features") !=
           call.getFunction()->getFnAttribute("target-features") &&
       usesTargetFeatures(*callee)) ||
      !isInlineViable(*callee).isSuccess())
    return nullptr;
  return callee;
}

} // namespace

void inlineCalls(ArrayRef<BasicBlock *> blocks) {
  struct PendingCall {
    CallBase *call;
    SmallVector<const Function *, 4> callers;
  };
  std::deque<PendingCall> worklist;
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block)
      if (auto *call = dyn_cast<CallBase>(&instruction))
        worklist.push_back({call, {}});

  for (size_t inlinedCount = 0; !worklist.empty() && inlinedCount < maxInlinedInstructions;
       worklist.pop_front()) {
    auto &[call, callers] = worklist.front();
    Function *callee = getInlinableCallee(*call);
    if (!callee || is_contained(callers, callee))
      continue;
    call->setCalledOperand(callee);
    InlineFunctionInfo info;
    if (!InlineFunction(*call, info).isSuccess())
      continue;
    inlinedCount += callee->getInstructionCount();
    callers.push_back(callee);
    for (CallBase *inner : info.InlinedCallSites)
      worklist.push_back({inner, callers});
  }
}

} // namespace loopgrid
