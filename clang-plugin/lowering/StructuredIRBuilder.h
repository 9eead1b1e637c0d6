// An IR builder that also creates loops, branches and calls of the runtimes.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace loopgrid {

using Values = llvm::SmallVector<llvm::Value *>;
using ValueList = llvm::ArrayRef<llvm::Value *>;

/// Its insertion point is always the end of a block that has no terminator.
class StructuredIRBuilder : public llvm::IRBuilder<> {
public:
  explicit StructuredIRBuilder(llvm::BasicBlock *block) : IRBuilder(block) {}

  llvm::Function &getFunction() const { return *GetInsertBlock()->getParent(); }
  llvm::BasicBlock *createBlock() const;
  /// Creates an alloca in the entry block, aligned to at least 8 bytes.
  llvm::AllocaInst *createEntryAlloca(llvm::Type *type) const;

  /// Runs `body(index, carried)` while `index < end`, and returns the last carried values.
  Values createFor(llvm::Value *begin, llvm::Value *end, llvm::Value *step, ValueList carried,
                   llvm::function_ref<Values(llvm::Value *, ValueList)> body);
  void createFor(llvm::Value *begin, llvm::Value *end, llvm::Value *step,
                 llvm::function_ref<void(llvm::Value *)> body);

  /// If `entryCondition`, repeats `body`, which returns a continue flag and the next `carried`.
  void createWhile(llvm::Value *entryCondition, ValueList carried,
                   llvm::function_ref<std::pair<llvm::Value *, Values>(ValueList)> body);

  /// Both apply to the most recently completed loop.
  void addLoopHint(llvm::StringRef name, llvm::Metadata *argument = nullptr);
  void disableUnrolling() { addLoopHint("llvm.loop.unroll.disable"); }

  /// If `emitElse` returns fewer values than `emitThen`, the missing ones are poison.
  Values createIfElse(llvm::Value *condition, llvm::function_ref<Values()> emitThen,
                      llvm::function_ref<Values()> emitElse);
  void createIf(llvm::Value *condition, llvm::function_ref<void()> emitThen,
                llvm::function_ref<void()> emitElse = nullptr);

  /// Calls a C function of the host or device runtime. A null `result` means `void`.
  llvm::CallInst *callRuntime(llvm::StringRef name, llvm::Type *result, ValueList arguments);

  llvm::Value *extendToI64(llvm::Value *value) { return CreateZExt(value, getInt64Ty()); }
  llvm::Value *truncateToI32(llvm::Value *value) { return CreateTrunc(value, getInt32Ty()); }
  llvm::Value *createAddImm(llvm::Value *value, uint64_t amount);
  llvm::Value *createMulImm(llvm::Value *value, uint64_t factor);
  llvm::Value *createUMin(llvm::Value *left, llvm::Value *right);
  llvm::Value *createUMax(llvm::Value *left, llvm::Value *right);
  llvm::Value *createCeilDiv(llvm::Value *dividend, llvm::Value *divisor);
  llvm::Value *createAlignTo(llvm::Value *value, uint64_t multiple);

private:
  llvm::Instruction *lastBackEdge = nullptr;
};

/// Creates an empty internal function with the function attributes of `prototype`.
llvm::Function *createFunction(const llvm::Function &prototype,
                               llvm::ArrayRef<llvm::Type *> parameters, const llvm::Twine &name);

} // namespace loopgrid
