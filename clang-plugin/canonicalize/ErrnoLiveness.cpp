#include "canonicalize/ErrnoLiveness.h"

#include "support/DeviceFunctions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool printsErrno(const CallBase &call) {
  return is_contained({"perror", "err", "verr", "warn", "vwarn"},
                      call.getCalledOperand()->getName()) ||
         any_of(call.args(), [](const Value *argument) {
           StringRef format;
           return argument->getType()->isPointerTy() && getConstantStringInfo(argument, format) &&
                  format.contains("%m");
         });
}

bool mayOverwriteErrno(const Function &callee) {
  const StringRef name = callee.getName().ltrim('_');
  return callee.isDeclaration() && !callee.isIntrinsic() && !callee.onlyReadsMemory() &&
         !isMathFunctionName(callee.getName()) && !name.starts_with("loopgrid") &&
         !name.starts_with("acc_") &&
         // `operator delete` and `free` run between a nest and the return of its function.
         !name.starts_with("Zdl") && !name.starts_with("Zda") && name != "free";
}

/// A forward search of the control-flow graph for a read of `errno`.
class ReadSearch {
public:
  explicit ReadSearch(bool isInterprocedural) : isInterprocedural(isInterprocedural) {}

  bool findReadAfter(ArrayRef<CallInst *> calls) {
    for (const CallInst *call : calls)
      addSuccessors(*call, false);
    // NOLINTNEXTLINE(modernize-loop-convert): the worklist grows
    for (size_t index = 0; index < worklist.size(); ++index)
      if (visitInstruction(*worklist[index].getPointer(), worklist[index].getInt()))
        return true;
    return false;
  }

private:
  void addSuccessors(const Instruction &instruction, bool isInCallee) {
    if (!instruction.isTerminator())
      worklist.insert({instruction.getNextNode(), isInCallee});
    else
      for (const BasicBlock *successor : successors(&instruction))
        worklist.insert({&successor->front(), isInCallee});
  }

  /// Returns true if `instruction` reads `errno`. With `isInCallee` the search has entered its
  /// function through a call, and continues after that call separately.
  bool visitInstruction(const Instruction &instruction, bool isInCallee) {
    if (const auto *store = dyn_cast<StoreInst>(&instruction);
        store && isErrnoAddress(store->getPointerOperand()))
      return false;
    if (any_of(instruction.operand_values(), isErrnoAddress))
      return true;
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (const Function *callee = call ? call->getCalledFunction() : nullptr;
        isInterprocedural && callee) {
      if (!callee->isDeclaration())
        worklist.insert({&callee->front().front(), true});
      else if (printsErrno(*call))
        return true;
      else if (mayOverwriteErrno(*callee))
        return false;
    }
    if (isInterprocedural && !isInCallee && isa<ReturnInst>(instruction))
      for (const User *user : instruction.getFunction()->users())
        if (const auto *caller = dyn_cast<CallBase>(user))
          addSuccessors(*caller, false);
    addSuccessors(instruction, isInCallee);
    return false;
  }

  bool isInterprocedural;
  SetVector<PointerIntPair<const Instruction *, 1, bool>> worklist;
};

} // namespace

bool isErrnoAddress(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName() == errnoLocationFunction;
}

bool isErrnoLiveAfter(ArrayRef<CallInst *> calls) {
  return (calls.front()->getModule()->getFunction(errnoLocationFunction) &&
          ReadSearch(false).findReadAfter(calls)) ||
         ReadSearch(true).findReadAfter(calls);
}

} // namespace loopgrid
