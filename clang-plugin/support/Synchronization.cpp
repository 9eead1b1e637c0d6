#include "support/Synchronization.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace loopgrid {

bool isSynchronization(const Instruction &instruction) {
  if (instruction.isVolatile() || isa<FenceInst>(instruction))
    return true;
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return isStrongerThanMonotonic(load->getOrdering());
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return isStrongerThanMonotonic(store->getOrdering());
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return isStrongerThanMonotonic(update->getOrdering());
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange && isStrongerThanMonotonic(exchange->getMergedOrdering());
}

bool isAtomicAccumulation(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->use_empty() && update->getOperation() != AtomicRMWInst::Xchg &&
         update->getOrdering() == AtomicOrdering::SequentiallyConsistent;
}

} // namespace loopgrid
