#include "nest/KernelArguments.h"

#include "abi/Launch.h"
#include "nest/PseudoOps.h"

#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Whether a kernel can refer to `constant` directly. A variable's address must be an argument.
bool isSelfContained(const Constant *constant) {
  if (const auto *global = dyn_cast<GlobalVariable>(constant))
    return global->isConstant() && global->hasDefinitiveInitializer();
  if (isa<GlobalAlias, BlockAddress>(constant))
    return false;
  return isa<GlobalValue>(constant) || all_of(constant->operand_values(), [](const Value *operand) {
           return isSelfContained(cast<Constant>(operand));
         });
}

} // namespace

KernelArguments::KernelArguments() : nextSlot(abi::HeaderSlotCount) {}

unsigned KernelArguments::getOrAssignSlot(Value *value) {
  const auto [entry, isNew] = slots.try_emplace(value, nextSlot);
  if (isNew)
    nextSlot += divideCeil(DataLayout().getTypeAllocSize(value->getType()), sizeof(uint64_t));
  return entry->second;
}

Value *loadSlot(IRBuilderBase &builder, unsigned slot, Type *type) {
  Value *slots = builder.GetInsertBlock()->getParent()->getArg(0);
  return builder.CreateAlignedLoad(
      type, builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), slots, slot), Align(8));
}

KernelArgumentLoader::KernelArgumentLoader(KernelArguments &slots, Function &function)
    : slots(slots), function(function) {}

Value *KernelArgumentLoader::loadInEntry(unsigned slot, Type *type) {
  IRBuilder<> builder(function.getEntryBlock().getTerminator());
  return loadSlot(builder, slot, type);
}

Value *KernelArgumentLoader::getCopy(Value *invariant) {
  const auto *constant = dyn_cast<Constant>(invariant);
  if (constant ? isSelfContained(constant) : !isa<Instruction, Argument>(invariant))
    return invariant;
  if (Value *copy = copies.lookup(invariant))
    return copy;
  // Extensions are rematerialized, so that the optimizer knows the range of the value.
  if (!isa<GEPOperator, AllocaInst, SExtInst, ZExtInst>(invariant))
    return copies[invariant] = loadInEntry(slots.getOrAssignSlot(invariant), invariant->getType());

  Instruction *copy = constant ? cast<ConstantExpr>(constant)->getAsInstruction()
                               : cast<Instruction>(invariant)->clone();
  for (Use &operand : copy->operands())
    operand.set(getCopy(operand));
  copy->insertBefore(function.getEntryBlock().getTerminator()->getIterator());
  return copies[invariant] = copy;
}

void cloneBody(const Nest &nest, IRBuilderBase &builder, KernelArgumentLoader &loader,
               ValueToValueMapTy &map) {
  SmallVector<BasicBlock *> copies;
  for (BasicBlock *block : nest.blocks)
    map[block] =
        copies.emplace_back(CloneBasicBlock(block, map, "", builder.GetInsertBlock()->getParent()));
  builder.CreateBr(copies.front());
  auto *exit = cast<BasicBlock>(map[nest.exit]);
  exit->getTerminator()->eraseFromParent();

  for (BasicBlock *block : copies)
    for (Instruction &instruction : make_early_inc_range(*block)) {
      if (isMetaInstruction(instruction)) {
        instruction.eraseFromParent();
        continue;
      }
      for (Use &operand : instruction.operands())
        operand.set(map.count(operand) ? static_cast<Value *>(map[operand])
                                       : loader.getCopy(operand));
      if (auto *phi = dyn_cast<PHINode>(&instruction))
        for (unsigned index = 0; index < phi->getNumIncomingValues(); ++index)
          phi->setIncomingBlock(index, cast<BasicBlock>(map[phi->getIncomingBlock(index)]));
    }
  builder.SetInsertPoint(exit);
}

} // namespace loopgrid
