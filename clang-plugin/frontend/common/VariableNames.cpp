// Converts the front end's annotations on variables to names of IR values.
#include "frontend/common/VariableNames.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Also names the values stored to `address`, which replace the variable after SROA.
void nameVariable(Value &address, StringRef name) {
  address.getContext().setDiscardValueNames(false);
  for (User *user : address.users()) {
    auto *store = dyn_cast<StoreInst>(user);
    Value *value = store ? store->getValueOperand() : nullptr;
    if (!value || value == &address || value->hasName() || !isa<Argument, Instruction>(value))
      continue;
    if (isa<Argument>(value)) {
      value->setName(name);
      address.setName(name + ".addr");
    } else if (!isa<AllocaInst>(value)) {
      value->setName(name + ".");
    }
  }
  if (!address.hasName())
    address.setName(name);
}

/// In `double *p = q`, an unnamed `q` gets the name `p`.
void nameCopySources(Function &function) {
  for (BasicBlock &block : reverse(function))
    for (Instruction &instruction : reverse(block))
      if (auto *load = dyn_cast<LoadInst>(&instruction); load && load->hasName())
        if (auto *source = dyn_cast<AllocaInst>(load->getPointerOperand());
            source && !source->hasName())
          nameVariable(*source, load->getName().split('.').first);
}

bool applyAnnotation(CallInst &annotation) {
  StringRef name;
  if (!getConstantStringInfo(annotation.getArgOperand(1), name) ||
      !name.consume_front(nameAnnotation))
    return false;
  nameVariable(*annotation.getArgOperand(0), name);
  const SmallPtrSet<Value *, 4> operands(annotation.arg_begin() + 1, annotation.arg_end());
  annotation.eraseFromParent();
  for (Value *operand : operands)
    if (auto *text = dyn_cast<GlobalVariable>(operand); text && text->use_empty())
      text->eraseFromParent();
  return true;
}

struct VariableNamesPass : PassInfoMixin<VariableNamesPass> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) {
    SmallPtrSet<Function *, 8> annotatedFunctions;
    for (Function &function : module)
      if (function.getIntrinsicID() == Intrinsic::var_annotation)
        for (User *call : make_early_inc_range(function.users()))
          if (Function *caller = cast<CallInst>(call)->getFunction();
              applyAnnotation(*cast<CallInst>(call)))
            annotatedFunctions.insert(caller);
    for (Function *function : annotatedFunctions)
      nameCopySources(*function);
    return annotatedFunctions.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

struct DiscardNamesPass : PassInfoMixin<DiscardNamesPass> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) {
    if (module.getContext().shouldDiscardValueNames())
      return PreservedAnalyses::all();
    for (Function &function : module) {
      for (Argument &argument : function.args())
        argument.setName("");
      for (BasicBlock &block : function) {
        block.setName("");
        for (Instruction &instruction : block)
          instruction.setName("");
      }
    }
    module.getContext().setDiscardValueNames(true);
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

template <typename Pass>
void registerAtPipelineStart(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(Pass()); });
}

} // namespace

void registerVariableNames(PassBuilder &builder) {
  registerAtPipelineStart<VariableNamesPass>(builder);
}

void registerDiscardNames(PassBuilder &builder) {
  registerAtPipelineStart<DiscardNamesPass>(builder);
}

} // namespace loopgrid
