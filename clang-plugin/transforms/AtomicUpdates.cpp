// Converts read-modify-write updates of an array element to atomics.
#include "nest/ConditionalUpdate.h"
#include "nest/RecurrenceChain.h"
#include "transforms/Transforms.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace loopgrid {

Constant *prepareIdentity(const ReadModifyWrite &update) {
  Instruction *step = update.load->instruction;
  while (step != update.store->instruction->getOperand(0))
    (step = step->user_back())->dropPoisonGeneratingFlags();
  return getIdentity(update.op, update.getType());
}

void convertToAtomic(const ReadModifyWrite &update) {
  Instruction *load = update.load->instruction;
  auto *store = cast<StoreInst>(update.store->instruction);
  IRBuilder<> builder(store);
  AtomicRMWInst *atomic = builder.CreateAtomicRMW(
      getAtomicOperation(update.op, update.getType()), store->getPointerOperand(),
      update.minMaxOperand ? update.minMaxOperand : store->getValueOperand(), store->getAlign(),
      AtomicOrdering::Monotonic);
  if (update.predicate) {
    const bool dependsOnOrder = load->getType()->isFloatingPointTy() && !update.ignoresZeroSign &&
                                (!CmpInst::isStrictPredicate(*update.predicate) ||
                                 mayBeNegativeZero(*update.minMaxOperand, load->getDataLayout()));
    setConditionalUpdate(*atomic, {*update.predicate, dependsOnOrder, false});
  }
  if (!update.minMaxOperand)
    load->replaceAllUsesWith(prepareIdentity(update));
  SmallVector<WeakTrackingVH> deadCandidates = {load, store->getValueOperand()};
  if (BranchInst *branch = update.branch) {
    deadCandidates.emplace_back(branch->getCondition());
    ReplaceInstWithInst(branch, BranchInst::Create(store->getParent()));
  }
  store->eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(deadCandidates);
}

} // namespace loopgrid
