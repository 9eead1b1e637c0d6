#include "support/Failures.h"

#include "support/DeviceFunctions.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace loopgrid {

bool isFailure(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && classifyDeviceFunction(*call) == DeviceFunction::Fail;
}

MapVector<const BasicBlock *, const CallBase *> findFailingBlocks(const Function &function) {
  df_iterator_default_set<const BasicBlock *> visited;
  for (const BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()))
      for ([[maybe_unused]] const BasicBlock *returning : inverse_depth_first_ext(&block, visited))
        ;

  MapVector<const BasicBlock *, const CallBase *> failing;
  for (const Instruction &failure : make_filter_range(instructions(function), isFailure))
    for (const BasicBlock *block : inverse_depth_first_ext(failure.getParent(), visited))
      failing.try_emplace(block, cast<CallBase>(&failure));
  return failing;
}

} // namespace loopgrid
