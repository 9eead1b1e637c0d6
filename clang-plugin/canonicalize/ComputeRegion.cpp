#include "canonicalize/ComputeRegion.h"

#include "canonicalize/Clauses.h"
#include "canonicalize/HostConstants.h"
#include "canonicalize/Inlining.h"
#include "canonicalize/Instrumentation.h"
#include "canonicalize/LibraryState.h"
#include "canonicalize/Simplify.h"
#include "support/Attributes.h"
#include "support/Markers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A variable declared in a loop is uninitialized in each iteration. Storing `undef` keeps SROA
/// from creating a header phi for the previous iteration's value.
void storeUndefAtLifetimeStart(const ComputeRegion &region) {
  constexpr uint64_t maxPromotedSize = 512;
  for (BasicBlock *block : region.blocks)
    for (Instruction &instruction : *block) {
      const auto *start = dyn_cast<LifetimeIntrinsic>(&instruction);
      auto *variable = start && start->getIntrinsicID() == Intrinsic::lifetime_start
                           ? dyn_cast<AllocaInst>(start->getArgOperand(0))
                           : nullptr;
      if (variable && variable->isStaticAlloca() &&
          variable->getAllocationSize(block->getDataLayout())->getFixedValue() <= maxPromotedSize)
        IRBuilder<>(instruction.getNextNode())
            .CreateAlignedStore(UndefValue::get(variable->getAllocatedType()), variable,
                                variable->getAlign());
    }
}

} // namespace

abi::Directive ComputeRegion::getDirective() const {
  return static_cast<abi::Directive>(cast<ConstantInt>(begin->getArgOperand(1))->getZExtValue());
}

std::vector<Function *> findFunctionsWithRegions(Module &module) {
  Function *begin = module.getFunction(marker::region);
  if (!begin)
    return {};
  begin->setCannotDuplicate();
  SmallPtrSet<const Function *, 16> found;
  for (const User *user : begin->users())
    found.insert(cast<Instruction>(user)->getFunction());
  std::vector<Function *> functions;
  for (Function &function : module)
    if (found.contains(&function))
      functions.push_back(&function);
  return functions;
}

std::vector<ComputeRegion> findRegions(Function &function) {
  std::vector<ComputeRegion> regions;
  for (Instruction &instruction : instructions(function))
    if (isMarker(&instruction, marker::region))
      regions.push_back({cast<CallInst>(&instruction), {}, {}});

  DenseMap<const BasicBlock *, const ComputeRegion *> regionsByBeginBlock;
  for (ComputeRegion &region : regions) {
    region.begin->getParent()->splitBasicBlock(region.begin->getNextNode());
    for (User *user : region.begin->getArgOperand(2)->users())
      if (isMarker(user, marker::regionEnd))
        region.ends.push_back(cast<CallInst>(user));
    for (CallInst *end : region.ends)
      end->getParent()->splitBasicBlock(end);
  }
  for (const ComputeRegion &region : regions)
    regionsByBeginBlock[region.begin->getParent()] = &region;

  for (ComputeRegion &region : regions) {
    region.blocks.insert(region.begin->getParent()->getSingleSuccessor());
    for (size_t index = 0; index < region.blocks.size(); ++index) {
      BasicBlock *block = region.blocks[index];
      if (const ComputeRegion *inner = regionsByBeginBlock.lookup(block))
        for (CallInst *end : inner->ends)
          region.blocks.insert(end->getParent());
      else
        for (BasicBlock *successor : successors(block))
          if (!is_contained(region.ends, &successor->front()))
            region.blocks.insert(successor);
    }
  }
  return regions;
}

std::vector<ComputeRegion> prepareRegions(Function &function, FunctionAnalysisManager &analyses) {
  function.addFnAttr(hasNestsAttribute);
  // An indirect call through a local pointer or a lambda becomes direct only after SROA.
  constexpr unsigned inliningRounds = 3;
  for (unsigned round = 0; round < inliningRounds; ++round) {
    for (const ComputeRegion &region : findRegions(function))
      inlineCalls(region.blocks.getArrayRef());
    for (const ComputeRegion &region : findRegions(function)) {
      dropInstrumentation(region.blocks.getArrayRef());
      storeUndefAtLifetimeStart(region);
    }
    const bool hasIndirectCall = any_of(instructions(function), [](const Instruction &instruction) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      return call && call->isIndirectCall();
    });
    promoteLocals(function, analyses);
    if (!hasIndirectCall)
      break;
  }
  for (const ComputeRegion &region : findRegions(function)) {
    resolveAliases(region);
    exposeLibraryState(region);
  }
  applyClauses(function, findRegions(function));
  simplifyFunction(function, analyses);
  std::vector<ComputeRegion> regions = findRegions(function);
  for_each(regions, hoistHostConstants);
  return regions;
}

bool eraseMarkers(Module &module) {
  bool changed = false;
  for (const char *name : {marker::iteration, marker::privateCopy, marker::reduction, marker::loop,
                           marker::regionEnd, marker::region})
    if (Function *function = module.getFunction(name)) {
      while (!function->use_empty()) {
        auto *call = cast<Instruction>(function->user_back());
        if (!call->use_empty())
          call->replaceAllUsesWith(PoisonValue::get(call->getType()));
        call->eraseFromParent();
      }
      function->eraseFromParent();
      changed = true;
    }
  return changed;
}

} // namespace loopgrid
