#include "targets/amdgcn/MemoryModel.h"

#include "abi/Amdgcn.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool hasAgentScope(const Instruction &instruction) {
  return getAtomicSyncScopeID(&instruction) ==
         instruction.getContext().getOrInsertSyncScopeID("agent");
}

void setEmptyMetadata(Instruction &instruction, StringRef kind) {
  instruction.setMetadata(kind, MDNode::get(instruction.getContext(), {}));
}

/// LLVM's `agent-scope-fine-grained-remote-memory-atomics`: gfx942, gfx950, and gfx12 onwards.
bool supportsFineGrainedAtomics(const AMDGPU::IsaVersion &isa) {
  return isa.Major >= 12 || (isa.Major == 9 && isa.Minor >= 4);
}

/// PCIe has only these operations, and compare-and-swap.
bool isPcieOperation(const AtomicRMWInst &update) {
  return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Xchg}, update.getOperation());
}

Value *loadFineGrainedFlag(Function &kernel) {
  IRBuilder<> builder(&kernel.getEntryBlock(),
                      kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *hiddenArguments = builder.CreateIntrinsic(Intrinsic::amdgcn_implicitarg_ptr, {});
  Value *address = builder.CreateConstInBoundsGEP1_32(builder.getInt8Ty(), hiddenArguments,
                                                      abi::fineGrainedFlagOffset);
  return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), address), "fine.grained");
}

/// Executes `update` if `isFineGrained` holds, and otherwise a copy for coarse-grained memory.
void versionByMemoryType(AtomicRMWInst &update, Value &isFineGrained) {
  Instruction *fineGrainedEnd = nullptr;
  Instruction *coarseGrainedEnd = nullptr;
  SplitBlockAndInsertIfThenElse(&isFineGrained, update.getIterator(), &fineGrainedEnd,
                                &coarseGrainedEnd);
  Instruction *coarseGrained = update.clone();
  coarseGrained->insertBefore(coarseGrainedEnd->getIterator());
  setEmptyMetadata(*coarseGrained, "amdgpu.no.fine.grained.memory");
  setEmptyMetadata(*coarseGrained, "amdgpu.no.remote.memory");
  // The back end has cheaper instructions for a result that has no uses.
  if (!update.use_empty()) {
    PHINode *result = IRBuilder<>(&update).CreatePHI(update.getType(), 2);
    update.replaceAllUsesWith(result);
    result->addIncoming(&update, fineGrainedEnd->getParent());
    result->addIncoming(coarseGrained, coarseGrainedEnd->getParent());
  }
  update.moveBefore(fineGrainedEnd->getIterator());
}

/// Returns the ordering that an access keeps when a fence performs its release.
AtomicOrdering removeRelease(AtomicOrdering ordering) {
  return isAcquireOrStronger(ordering) ? AtomicOrdering::Acquire : AtomicOrdering::Monotonic;
}

/// Returns the fence that performs the release of `atomic`, or null if it has no release ordering.
/// For a store or an update, this moves the release to a new fence before it.
FenceInst *extractReleaseFence(Instruction &atomic, SyncScope::ID scope) {
  if (auto *fence = dyn_cast<FenceInst>(&atomic))
    return isReleaseOrStronger(fence->getOrdering()) ? fence : nullptr;
  if (auto *store = dyn_cast<StoreInst>(&atomic);
      store && isReleaseOrStronger(store->getOrdering()))
    store->setOrdering(AtomicOrdering::Monotonic);
  else if (auto *update = dyn_cast<AtomicRMWInst>(&atomic);
           update && isReleaseOrStronger(update->getOrdering()))
    update->setOrdering(removeRelease(update->getOrdering()));
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&atomic);
           exchange && isReleaseOrStronger(exchange->getMergedOrdering())) {
    exchange->setSuccessOrdering(removeRelease(exchange->getSuccessOrdering()));
    exchange->setFailureOrdering(removeRelease(exchange->getFailureOrdering()));
  } else
    return nullptr;
  return IRBuilder<>(&atomic).CreateFence(AtomicOrdering::Release, scope);
}

} // namespace

void enableHardwareAtomics(Function &kernel, const AMDGPU::IsaVersion &isa) {
  SmallVector<AtomicRMWInst *> updatesToVersion;
  for (Instruction &instruction : instructions(kernel)) {
    auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    if (update == nullptr || update->getSyncScopeID() == SyncScope::System)
      continue;
    // `lowerAtomics` has replaced every addition in which a denormal could matter.
    setEmptyMetadata(*update, "amdgpu.ignore.denormal.mode");
    if (hasAgentScope(*update) && !supportsFineGrainedAtomics(isa) && !isPcieOperation(*update))
      updatesToVersion.push_back(update);
  }
  if (updatesToVersion.empty())
    return;
  Value *isFineGrained = loadFineGrainedFlag(kernel);
  for (AtomicRMWInst *update : updatesToVersion)
    versionByMemoryType(*update, *isFineGrained);
}

void insertWaitsAfterReleases(Function &kernel, const AMDGPU::IsaVersion &isa) {
  if (isa.Major != 9)
    return;
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    const std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&instruction);
    if (!instruction.isAtomic() || !scope ||
        (scope != SyncScope::System && !hasAgentScope(instruction)))
      continue;
    if (FenceInst *fence = extractReleaseFence(instruction, *scope)) {
      IRBuilder<> builder(fence->getNextNode());
      builder.CreateIntrinsic(Intrinsic::amdgcn_s_waitcnt, {}, {builder.getInt32(0)});
    }
  }
}

} // namespace loopgrid
