#include "nest/ReplaySlice.h"

#include "nest/ConditionalUpdate.h"

using namespace llvm;

namespace loopgrid {
namespace {

/// Adds the control flow of `loop` to `slice`, and then the operands of all that is in `loop`.
ReplaySlice completeSlice(ReplaySlice slice, const Loop &loop) {
  for (BasicBlock *block : loop.ir->blocks())
    slice.insert(block->getTerminator());
  for (size_t index = 0; index < slice.size(); ++index)
    if (auto *instruction = dyn_cast<Instruction>(slice[index]);
        instruction && loop.ir->contains(instruction))
      for (Value *operand : instruction->operand_values())
        if (!isa<BasicBlock>(operand))
          slice.insert(operand);
  return slice;
}

} // namespace

ReplaySlice findReplaySlice(const Reduction &reduction, const Loop &loop) {
  ReplaySlice slice(from_range, reduction.payload);
  slice.insert(reduction.key);
  if (reduction.specialValues)
    slice.insert(reduction.specialValues);
  return completeSlice(std::move(slice), loop);
}

SmallVector<AtomicRMWInst *> findConditionalFloatUpdates(const Nest &nest) {
  SmallVector<AtomicRMWInst *> updates;
  for (BasicBlock *block : nest.blocks)
    for (Instruction &instruction : *block)
      if (instruction.getType()->isFloatingPointTy() && getConditionalUpdate(instruction))
        updates.push_back(cast<AtomicRMWInst>(&instruction));
  return updates;
}

ReplaySlice findDeferredZerosSlice(const Nest &nest) {
  ReplaySlice slice;
  for (AtomicRMWInst *update : findConditionalFloatUpdates(nest))
    slice.insert_range(update->operand_values());
  return completeSlice(std::move(slice), *nest.root);
}

} // namespace loopgrid
