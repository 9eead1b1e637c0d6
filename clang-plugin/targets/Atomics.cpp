#include "targets/Atomics.h"

#include "abi/Launch.h"
#include "targets/AddressSpaces.h"
#include "targets/GpuTarget.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

void moveOrderingToFences(AtomicRMWInst &update) {
  const AtomicOrdering ordering = update.getOrdering();
  if (isReleaseOrStronger(ordering))
    IRBuilder<>(&update).CreateFence(ordering, update.getSyncScopeID());
  if (isAcquireOrStronger(ordering))
    IRBuilder<>(update.getNextNode()).CreateFence(AtomicOrdering::Acquire, update.getSyncScopeID());
  update.setOrdering(AtomicOrdering::Monotonic);
}

void lowerFloatAtomicAdd(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  Value *address = update.getPointerOperand();
  Value *addend = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::FSub)
    addend = builder.CreateFNeg(addend);
  const FunctionCallee callee = update.getModule()->getOrInsertFunction(
      "loopgrid_atomic_add_float", addend->getType(), address->getType(), addend->getType());
  update.replaceAllUsesWith(builder.CreateCall(callee, {address, addend}));
  update.eraseFromParent();
}

bool mayBeHostMemory(const Value &address) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(&address, objects, nullptr, /*MaxLookup=*/0);
  return any_of(objects, [](const Value *object) {
    const auto *argument = dyn_cast<Argument>(object);
    return argument != nullptr &&
           is_contained({abi::ResultsSlot, abi::ReportSlot, abi::CompletionFlagSlot},
                        argument->getArgNo());
  });
}

void narrowScope(Instruction &atomic, const GpuTarget &gpu) {
  const bool isUpdate = isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic);
  const Value *address = isUpdate ? atomic.getOperand(0) : getLoadStorePointerOperand(&atomic);
  if (address != nullptr && mayBeHostMemory(*address))
    return;
  const bool isShared =
      address != nullptr && address->getType()->getPointerAddressSpace() == sharedAddressSpace;
  setAtomicSyncScopeID(&atomic, atomic.getContext().getOrInsertSyncScopeID(
                                    isShared ? gpu.traits.blockScope : gpu.traits.deviceScope));
}

} // namespace

void lowerAtomics(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      moveOrderingToFences(*update);
      if (update->getType()->isFloatTy() &&
          is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::FSub}, update->getOperation()))
        lowerFloatAtomicAdd(*update);
    }
}

void narrowAtomicScopes(Function &kernel, const GpuTarget &gpu) {
  for (Instruction &instruction : instructions(kernel))
    if (getAtomicSyncScopeID(&instruction) == SyncScope::System)
      narrowScope(instruction, gpu);
}

} // namespace loopgrid
