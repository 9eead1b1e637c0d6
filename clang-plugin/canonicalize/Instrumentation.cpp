#include "canonicalize/Instrumentation.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

bool callsSanitizerHandler(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->getCalledOperand()->getName().starts_with("__ubsan_handle_");
  });
}

void removeSanitizerBranch(BasicBlock &block) {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  if (!branch || branch->isUnconditional() || none_of(successors(&block), callsSanitizerHandler))
    return;
  Value *condition = branch->getCondition();
  branch->setCondition(
      ConstantInt::getBool(block.getContext(), callsSanitizerHandler(branch->getSuccessor(1))));
  ConstantFoldTerminator(&block);
  RecursivelyDeleteTriviallyDeadInstructions(condition);
}

/// Replaces UBSan's overflow intrinsic `checked` by the unchecked operation.
void removeOverflowCheck(WithOverflowInst &checked) {
  if (!checked.hasMetadata(LLVMContext::MD_nosanitize) || !checked.hasOneUse() ||
      !match(checked.user_back(), m_ExtractValue<0>(m_Value())))
    return;
  auto *unchecked = BinaryOperator::Create(checked.getBinaryOp(), checked.getLHS(),
                                           checked.getRHS(), "", checked.getIterator());
  unchecked->setHasNoSignedWrap(checked.isSigned());
  unchecked->setDebugLoc(checked.getDebugLoc());
  checked.user_back()->replaceAllUsesWith(unchecked);
}

} // namespace

void dropInstrumentation(ArrayRef<BasicBlock *> blocks) {
  for (BasicBlock *block : blocks)
    removeSanitizerBranch(*block);
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : make_early_inc_range(*block))
      if (isa<InstrProfInstBase>(instruction) && instruction.use_empty())
        instruction.eraseFromParent();
      else if (auto *checked = dyn_cast<WithOverflowInst>(&instruction))
        removeOverflowCheck(*checked);
}

} // namespace loopgrid
