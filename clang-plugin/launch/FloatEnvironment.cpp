#include "launch/FloatEnvironment.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Matches calls of the runtime and of the functions that `outlineRegion` creates.
bool callsLoopgrid(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const StringRef name = call ? call->getCalledOperand()->getName() : "";
  return name.starts_with("loopgrid_") || name.contains(".loopgrid");
}

} // namespace

bool preserveFloatEnvironment(Module &module) {
  Type *environmentType =
      IntegerType::get(module.getContext(), module.getTargetTriple().isX86() ? 256 : 64);
  SmallVector<Instruction *> calls;
  for (Function &function : module)
    if (function.hasFnAttribute(Attribute::StrictFP))
      append_range(calls,
                   make_pointer_range(make_filter_range(instructions(function), callsLoopgrid)));
  for (Instruction *call : calls) {
    IRBuilder<> builder(call);
    builder.setIsFPConstrained(true);
    Value *environment = builder.CreateIntrinsic(Intrinsic::get_fpenv, {environmentType}, {});
    builder.SetInsertPoint(call->getNextNode());
    builder.CreateIntrinsic(Intrinsic::set_fpenv, {environmentType}, {environment});
  }
  return !calls.empty();
}

} // namespace loopgrid
