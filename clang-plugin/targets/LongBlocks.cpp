#include "targets/LongBlocks.h"

#include "support/Attributes.h"
#include "targets/AddressSpaces.h"
#include "targets/Passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace loopgrid {
namespace {

constexpr size_t accessesPerRegion = 64;

/// If `block` has more than `maxAccessCount` accesses that satisfy `isCounted`,
/// calls `addBarrier` after every `accessesPerRegion` of them. Returns true if it did.
bool insertBarriers(BasicBlock &block, size_t maxAccessCount,
                    function_ref<bool(const Instruction &)> isCounted,
                    function_ref<void(IRBuilder<> &)> addBarrier) {
  const auto accesses = to_vector(make_pointer_range(make_filter_range(block, isCounted)));
  if (accesses.size() <= maxAccessCount)
    return false;
  for (size_t index = accessesPerRegion; index < accesses.size(); index += accessesPerRegion) {
    IRBuilder<> builder(accesses[index]);
    addBarrier(builder);
  }
  return true;
}

/// Emits no instruction, and orders the machine instructions that access memory.
void addHostBarrier(IRBuilder<> &builder) {
  CallInst *barrier = builder.CreateCall(InlineAsm::get(
      FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false), "", "", /*hasSideEffects=*/true));
  barrier->setDoesNotThrow();
  barrier->setOnlyAccessesInaccessibleMemory();
}

struct LongHostBlocksPass : PassInfoMixin<LongHostBlocksPass> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) const {
    constexpr size_t maxStoreCount = 128;
    if (!function.hasFnAttribute(hasNestsAttribute))
      return PreservedAnalyses::all();
    // The loop vectorizer does not analyze the stores of a loop that is marked parallel, and a
    // barrier would stop it, so those stores get barriers after it runs, and the others before.
    const auto isCounted = [this](const Instruction &instruction) {
      return isa<StoreInst>(instruction) &&
             instruction.hasMetadata(LLVMContext::MD_access_group) == isAfterVectorizer;
    };
    bool changed = false;
    for (BasicBlock &block : function)
      changed |= insertBarriers(block, maxStoreCount, isCounted, addHostBarrier);
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  bool isAfterVectorizer;
};

} // namespace

void insertSchedulingBarriers(Module &module) {
  constexpr size_t maxAccessCount = 256;
  if (!module.getTargetTriple().isAMDGCN())
    return;
  // A tile's unrolled loop reads shared memory hundreds of times, and depends on its schedule.
  const auto accessesDeviceMemory = [](const Instruction &instruction) {
    return instruction.isAtomic() || (isa<LoadInst, StoreInst>(instruction) &&
                                      getLoadStoreAddressSpace(&instruction) != sharedAddressSpace);
  };
  for (Function &kernel : make_filter_range(module, isKernel))
    for (BasicBlock &block : kernel)
      insertBarriers(block, maxAccessCount, accessesDeviceMemory, [](IRBuilder<> &builder) {
        builder.CreateIntrinsic(Intrinsic::amdgcn_sched_barrier, {builder.getInt32(0)});
      });
}

void registerLongBlockPasses(PassBuilder &builder) {
  builder.registerVectorizerStartEPCallback([](FunctionPassManager &passes, OptimizationLevel) {
    passes.addPass(LongHostBlocksPass{{}, /*isAfterVectorizer=*/false});
  });
  builder.registerVectorizerEndEPCallback([](FunctionPassManager &passes, OptimizationLevel) {
    passes.addPass(LongHostBlocksPass{{}, /*isAfterVectorizer=*/true});
  });
}

} // namespace loopgrid
