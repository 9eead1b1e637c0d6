#include "nest/PseudoOps.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A pseudo-op's function name is this prefix, the enumerator's value, and the result type.
constexpr StringLiteral prefix = "loopgrid.note.";
constexpr unsigned firstReductionOperand = 5;

} // namespace

CallInst *createPseudoOp(IRBuilderBase &builder, PseudoOp op, ArrayRef<Value *> operands,
                         Type *resultType) {
  resultType = resultType ? resultType : builder.getVoidTy();
  std::string name;
  raw_string_ostream(name) << prefix << static_cast<unsigned>(op) << '.' << *resultType;
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(resultType, true));
  auto *function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  function->setWillReturn();
  if (op == PseudoOp::Read) {
    function->setDoesNotAccessMemory();
  } else {
    function->setCannotDuplicate();
    if (op != PseudoOp::Begin && op != PseudoOp::End)
      function->setOnlyAccessesInaccessibleMemory();
  }
  return builder.CreateCall(callee, operands);
}

std::optional<PseudoOp> getPseudoOp(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  if (!name.consume_front(prefix))
    return std::nullopt;
  return static_cast<PseudoOp>(name.front() - '0');
}

CallInst *findPseudoOp(BasicBlock &block, PseudoOp op) {
  for (Instruction &instruction : block)
    if (getPseudoOp(&instruction) == op)
      return cast<CallInst>(&instruction);
  return nullptr;
}

void addAnnotation(IRBuilderBase &builder, const Annotation &annotation) {
  SmallVector<Value *> operands = {
      builder.getInt32(static_cast<uint32_t>(annotation.mode)), builder.getInt32(annotation.levels),
      builder.getInt32(annotation.blockCount), builder.getInt32(annotation.threadCount),
      ConstantDataArray::getString(builder.getContext(), annotation.indexName, false)};
  for (const DeclaredReduction &reduction : annotation.reductions)
    operands.append({builder.getInt32(static_cast<uint32_t>(reduction.op)),
                     builder.getInt32(static_cast<uint32_t>(reduction.elementKind)),
                     builder.getInt32(reduction.elementSize)});
  createPseudoOp(builder, PseudoOp::Annotation, operands)->setDebugLoc(annotation.location);
}

CallInst *findAnnotationOp(const llvm::Loop &loop, const LoopInfo &loops) {
  for (BasicBlock *block : loop.blocks())
    if (loops.getLoopFor(block) == &loop)
      if (CallInst *op = findPseudoOp(*block, PseudoOp::Annotation))
        return op;
  return nullptr;
}

Annotation getAnnotation(const llvm::Loop &loop, const LoopInfo &loops) {
  Annotation annotation;
  const CallInst *op = findAnnotationOp(loop, loops);
  if (!op) {
    annotation.location = loop.getStartLoc();
    return annotation;
  }
  auto getOperand = [&](unsigned operand) -> uint32_t {
    return cast<ConstantInt>(op->getArgOperand(operand))->getZExtValue();
  };
  annotation.mode = static_cast<marker::ParallelismMode>(getOperand(0));
  annotation.levels = getOperand(1);
  annotation.blockCount = getOperand(2);
  annotation.threadCount = getOperand(3);
  if (const auto *index = dyn_cast<ConstantDataArray>(op->getArgOperand(4)))
    annotation.indexName = index->getAsString();
  annotation.location = op->getDebugLoc();
  for (unsigned operand = firstReductionOperand; operand < op->arg_size(); operand += 3)
    annotation.reductions.push_back({static_cast<ReductionOperator>(getOperand(operand)),
                                     static_cast<marker::ElementKind>(getOperand(operand + 1)),
                                     getOperand(operand + 2)});
  return annotation;
}

bool isMetaInstruction(const Instruction &instruction) {
  if (const std::optional<PseudoOp> op = getPseudoOp(&instruction))
    return op != PseudoOp::Read;
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->isAssumeLikeIntrinsic() && intrinsic->getType()->isVoidTy();
}

void erasePseudoOps(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (function.getName().starts_with(prefix)) {
      while (!function.use_empty())
        cast<Instruction>(function.user_back())->eraseFromParent();
      function.eraseFromParent();
    }
}

} // namespace loopgrid
