#include "targets/AddressSpaces.h"

#include "targets/Passes.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

void moveToGlobalSpace(GlobalVariable &variable) {
  auto *moved = new GlobalVariable(*variable.getParent(), variable.getValueType(),
                                   /*isConstant=*/true, GlobalValue::InternalLinkage,
                                   variable.getInitializer(), "", &variable,
                                   GlobalValue::NotThreadLocal, globalAddressSpace);
  moved->takeName(&variable);
  moved->setAlignment(variable.getAlign());
  variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
  variable.eraseFromParent();
}

void moveToAddressSpace(AllocaInst &local, unsigned space) {
  IRBuilder<> builder(&local);
  AllocaInst *moved = builder.CreateAlloca(local.getAllocatedType(), space, local.getArraySize());
  moved->setAlignment(local.getAlign());
  for (User *user : make_early_inc_range(local.users()))
    if (auto *marker = dyn_cast<LifetimeIntrinsic>(user)) {
      IRBuilder<>(marker).CreateIntrinsic(marker->getIntrinsicID(), moved->getType(), {moved});
      marker->eraseFromParent();
    }
  builder.SetInsertPointPastAllocas(local.getFunction());
  local.replaceAllUsesWith(builder.CreateAddrSpaceCast(moved, local.getType()));
  local.eraseFromParent();
}

void castThroughGlobalSpace(Value &pointer, BasicBlock::iterator insertPoint) {
  auto *global = new AddrSpaceCastInst(
      &pointer, PointerType::get(pointer.getContext(), globalAddressSpace), "", insertPoint);
  auto *generic = new AddrSpaceCastInst(global, pointer.getType(), "", insertPoint);
  pointer.replaceUsesWithIf(generic, [&](const Use &use) { return use.getUser() != global; });
}

/// Returns true if `instruction` yields a private or shared address that may be captured.
bool isCapturedLocalAddress(const Instruction &instruction) {
  return isa<AllocaInst, CallInst>(instruction) && instruction.getType()->isPointerTy() &&
         capturesAnything(PointerMayBeCaptured(&instruction, /*ReturnCaptures=*/true,
                                               CaptureComponents::Provenance, capturesAnything,
                                               /*MaxUsesToExplore=*/UINT_MAX));
}

void markGlobalPointers(Function &kernel) {
  SmallVector<Instruction *> pointers;
  if (none_of(instructions(kernel), isCapturedLocalAddress))
    for (Instruction &instruction : instructions(kernel))
      if (isa<LoadInst, IntToPtrInst>(instruction) && instruction.getType()->isPointerTy())
        pointers.push_back(&instruction);
  for (Instruction *pointer : pointers)
    castThroughGlobalSpace(*pointer, std::next(pointer->getIterator()));
  for (Argument &argument : kernel.args())
    if (argument.getType()->isPointerTy())
      castThroughGlobalSpace(argument, kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
}

} // namespace

void assignAddressSpaces(Module &module) {
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    moveToGlobalSpace(variable);
  const unsigned privateSpace = module.getDataLayout().getAllocaAddrSpace();
  for (Function &kernel : make_filter_range(module, isKernel)) {
    markGlobalPointers(kernel);
    SmallVector<AllocaInst *> allocasToMove;
    for (Instruction &instruction : kernel.getEntryBlock())
      if (auto *local = dyn_cast<AllocaInst>(&instruction);
          local != nullptr && local->getAddressSpace() != privateSpace)
        allocasToMove.push_back(local);
    for (AllocaInst *local : allocasToMove)
      moveToAddressSpace(*local, privateSpace);
  }
}

} // namespace loopgrid
