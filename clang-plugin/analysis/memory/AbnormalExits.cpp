#include "analysis/memory/AbnormalExits.h"

#include "nest/PseudoOps.h"
#include "support/DeviceFunctions.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool isOrderedExit(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || !call->doesNotReturn())
    return false;
  const StringRef name = call->getCalledOperand()->getName();
  return classifyDeviceFunction(*call) != DeviceFunction::Fail || name.contains("throw") ||
         name.contains("bad_cast") || name.contains_insensitive("exit");
}

/// Only the first iteration that aborts may write its message.
bool mayWriteOutput(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || isa<IntrinsicInst>(call) || isMetaInstruction(*call) || call->onlyReadsMemory() ||
      call->hasMetadata(LLVMContext::MD_nosanitize))
    return false;
  const auto kind = classifyDeviceFunction(*call);
  return !kind || kind == DeviceFunction::Print;
}

const Instruction *findFirstReachable(const BasicBlock *start,
                                      bool (*predicate)(const Instruction &)) {
  for (const BasicBlock *block : depth_first(start))
    if (const auto call = find_if(*block, predicate); call != block->end())
      return &*call;
  return nullptr;
}

} // namespace

AbnormalExits findAbnormalExits(const Nest &nest, RangeAnalysis &ranges) {
  const SmallPtrSet<const BasicBlock *, 32> reachesExit(from_range, inverse_depth_first(nest.exit));
  CheckedArithmeticBuilder &math = ranges.math;
  AbnormalExits exits{nullptr, math.getBool(true)};
  for (const BasicBlock *block : nest.blocks)
    for (const BasicBlock *successor : successors(block)) {
      if (block == nest.exit || !reachesExit.contains(block) || reachesExit.contains(successor))
        continue;
      const Instruction *call = findFirstReachable(successor, isOrderedExit);
      call = call ? call : findFirstReachable(successor, mayWriteOutput);
      if (call) {
        exits.call = exits.call ? exits.call : call;
        const std::optional<SymbolicRange> edgeRange = ranges.getEdgeRange(block, successor);
        exits.isNeverTaken =
            edgeRange ? math.createAnd(exits.isNeverTaken,
                                       math.createAnd(edgeRange->isValid,
                                                      math.requireNoOverflow(edgeRange->isEmpty)))
                      : math.getBool(false);
        exits.isExact &= edgeRange && edgeRange->isTight;
      }
    }
  return exits;
}

} // namespace loopgrid
