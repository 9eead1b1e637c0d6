#include "canonicalize/HostConstants.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool isHostConstant(const Value *value) {
  return isa<GlobalAlias, BlockAddress>(value) ||
         (isa<ConstantExpr, ConstantAggregate>(value) &&
          any_of(cast<Constant>(value)->operand_values(), isHostConstant));
}

bool requiresConstant(const Use &operand) {
  const auto *call = dyn_cast<CallBase>(operand.getUser());
  return isa<LandingPadInst>(operand.getUser()) ||
         (call && (call->isCallee(&operand) || call->isInlineAsm() ||
                   call->getIntrinsicID() == Intrinsic::threadlocal_address));
}

} // namespace

void resolveAliases(const ComputeRegion &region) {
  ValueToValueMapTy variables;
  for (GlobalAlias &alias : region.begin->getModule()->aliases())
    if (auto *variable = dyn_cast<GlobalVariable>(alias.getAliasee());
        variable && !alias.isInterposable() && !variable->isInterposable())
      variables[&alias] = variable;
  if (variables.empty())
    return;
  for (BasicBlock *block : region.blocks)
    for (Instruction &instruction : *block)
      for (Use &operand : instruction.operands())
        if (isHostConstant(operand))
          operand.set(MapValue(operand, variables, RF_IgnoreMissingLocals));
}

void hoistHostConstants(const ComputeRegion &region) {
  DenseMap<Value *, Value *> inputs;
  for (BasicBlock *block : region.blocks)
    for (Instruction &instruction : *block)
      for (Use &operand : instruction.operands()) {
        const auto *phi = dyn_cast<PHINode>(&instruction);
        if (!isHostConstant(operand) || requiresConstant(operand) ||
            (phi && !region.blocks.contains(phi->getIncomingBlock(operand))))
          continue;
        Value *&input = inputs[operand];
        if (!input)
          input = new FreezeInst(operand, operand->getName(), region.begin->getIterator());
        operand.set(input);
      }
}

} // namespace loopgrid
