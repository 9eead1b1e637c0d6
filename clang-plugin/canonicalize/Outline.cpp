#include "canonicalize/Outline.h"

#include "canonicalize/Invariants.h"
#include "canonicalize/LoopNormalization.h"
#include "canonicalize/Simplify.h"
#include "nest/PseudoOps.h"
#include "nest/SourceNames.h"
#include "support/DeviceFunctions.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The values that a region uses and the enclosing function defines.
struct LiveIns {
  SetVector<Value *> arguments;
  /// Cloned in the prologue, operands first: local allocas, and arithmetic that relates inputs.
  SetVector<Instruction *> rematerialized;

  void addValue(Value *value, const SESERegion &region) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (instruction ? region.blocks.contains(instruction->getParent()) ||
                          rematerialized.contains(instruction)
                    : !isa<Argument>(value))
      return;
    if (!instruction || !isRematerializable(*instruction, region)) {
      arguments.insert(value);
      return;
    }
    for (Value *operand : instruction->operand_values())
      addValue(operand, region);
    rematerialized.insert(instruction);
  }

  static bool isRematerializable(const Instruction &instruction, const SESERegion &region) {
    if (isa<AllocaInst>(instruction))
      return any_of(instruction.users(), [&](const User *user) {
        const auto *start = dyn_cast<LifetimeIntrinsic>(user);
        return start && start->getIntrinsicID() == Intrinsic::lifetime_start &&
               region.blocks.contains(const_cast<BasicBlock *>(start->getParent()));
      });
    if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      return address->hasAllConstantIndices() && isa<AllocaInst>(address->getPointerOperand());
    return isArithmetic(instruction);
  }

  static bool isArithmetic(const Instruction &instruction) {
    return instruction.getType()->isIntegerTy() &&
           is_contained<unsigned>({Instruction::SExt, Instruction::ZExt, Instruction::Add,
                                   Instruction::Sub, Instruction::Mul, Instruction::Shl},
                                  instruction.getOpcode());
  }
};

SmallVector<Instruction *> findOutputs(const SESERegion &region) {
  SmallPtrSet<const BasicBlock *, 32> regionBlocks(from_range, region.blocks);
  // Exception cleanups run only after the serial fallback, so they use no output of a launch.
  df_iterator_default_set<const BasicBlock *> reachableAfter;
  reachableAfter.insert(region.blocks.front());
  const BasicBlock *after = region.exiting->getSingleSuccessor();
  bool hasSearched = false;
  SetVector<Instruction *> outputs;
  for (BasicBlock *block : region.blocks)
    for (Instruction &instruction : *block)
      if (any_of(instruction.uses(), [&](const Use &use) {
            const BasicBlock *useBlock = cast<Instruction>(use.getUser())->getParent();
            if (regionBlocks.contains(useBlock))
              return false;
            if (!std::exchange(hasSearched, true))
              for ([[maybe_unused]] const BasicBlock *reached :
                   depth_first_ext(after, reachableAfter)) {
              }
            const auto *phi = dyn_cast<PHINode>(use.getUser());
            const BasicBlock *from = phi ? phi->getIncomingBlock(use) : useBlock;
            return from == region.exiting ||
                   (reachableAfter.contains(from) && !regionBlocks.contains(from));
          }))
        outputs.insert(&instruction);
  // A later region rematerializes arithmetic, so the operands are outputs too.
  for (size_t index = 0; index < outputs.size(); ++index)
    if (LiveIns::isArithmetic(*outputs[index]))
      for (Value *operand : outputs[index]->operand_values())
        if (auto *source = dyn_cast<Instruction>(operand);
            source && regionBlocks.contains(source->getParent()))
          outputs.insert(source);
  return to_vector(outputs);
}

Function *declareFunction(const OutlinedFunction &outlined, Function &host) {
  LLVMContext &context = host.getContext();
  Type *pointer = PointerType::getUnqual(context);
  SmallVector<Type *> parameters = {pointer};
  for (const Value *input : outlined.inputs)
    parameters.push_back(input->getType());
  parameters.append(outlined.outputs.size(), pointer);
  Function *function = Function::Create(
      FunctionType::get(Type::getInt1Ty(context), parameters, false), GlobalValue::InternalLinkage,
      host.getName() + ".loopgrid", host.getParent());
  for (const Attribute &attribute : host.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() || attribute.hasAttribute(Attribute::UWTable) ||
        attribute.hasAttribute(Attribute::SanitizeAddress))
      function->addFnAttr(attribute);

  for (auto [input, argument] : zip(outlined.inputs, drop_begin(function->args()))) {
    copySourceName(argument, *input);
    bool canBeNull = false;
    bool canBeFreed = false;
    const uint64_t bytes =
        input->getType()->isPointerTy()
            ? input->getPointerDereferenceableBytes(host.getDataLayout(), canBeNull, canBeFreed)
            : 0;
    if (bytes > 0 && !canBeNull)
      argument.addAttr(isa<AllocaInst>(input)
                           ? Attribute::getWithDereferenceableBytes(context, bytes)
                           : Attribute::get(context, readableAttribute, utostr(bytes)));
  }
  return function;
}

/// Removes stack restores, assumptions, libm's effect on `errno`, and `restrict` alias scopes,
/// which would not hold between the interleaved iterations of a kernel.
void stripHostOnlyIR(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    instruction.dropDbgRecords();
    for (const unsigned kind :
         {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_DIAssignID})
      instruction.setMetadata(kind, nullptr);
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call)
      continue;
    if (isa<NoAliasScopeDeclInst, AssumeInst>(call) ||
        call->getIntrinsicID() == Intrinsic::stackrestore ||
        (call->isLifetimeStartOrEnd() && !isa<AllocaInst>(call->getArgOperand(0)))) {
      call->eraseFromParent();
      continue;
    }
    const auto kind = classifyDeviceFunction(*call);
    if (kind == DeviceFunction::Pure)
      call->setDoesNotAccessMemory();
    else if (kind == DeviceFunction::WritesPointers)
      call->setOnlyAccessesArgMemory();
    else if (kind == DeviceFunction::Query)
      call->setOnlyAccessesInaccessibleMemory();
    else
      continue;
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
  }
}

void cloneRegion(const SESERegion &region, const LiveIns &inputs,
                 const OutlinedFunction &outlined) {
  Function &function = *outlined.function;
  ValueToValueMapTy map;
  for (auto [input, argument] : zip(outlined.inputs, drop_begin(function.args())))
    map[input] = &argument;
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  SmallVector<BasicBlock *> copies = {builder.GetInsertBlock()};
  for (Instruction *instruction : inputs.rematerialized)
    map[instruction] = builder.Insert(instruction->clone(), instruction->getName());
  createPseudoOp(builder, PseudoOp::Begin, {});

  for (BasicBlock *block : region.blocks) {
    BasicBlock *copy = copies.emplace_back(CloneBasicBlock(block, map, "", &function));
    map[block] = copy;
    for (PHINode &phi : copy->phis())
      phi.removeIncomingValueIf(
          [&](unsigned index) { return !region.blocks.contains(phi.getIncomingBlock(index)); },
          false);
    if (auto *invoke = dyn_cast<InvokeInst>(copy->getTerminator())) {
      CallInst *call = createCallMatchingInvoke(invoke);
      call->insertBefore(invoke->getIterator());
      IRBuilder<>(invoke).CreateBr(invoke->getNormalDest());
      invoke->replaceAllUsesWith(call);
      invoke->eraseFromParent();
    }
  }
  builder.CreateBr(copies[1]);
  copies.back()->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(copies.back());
  createPseudoOp(builder, PseudoOp::End, {});
  for (auto [output, argument] :
       zip(outlined.outputs, drop_begin(function.args(), 1 + outlined.inputs.size())))
    builder.CreateStore(output, &argument);
  builder.CreateRet(builder.getTrue());
  for (BasicBlock *block : copies)
    for (Instruction &instruction : *block)
      instruction.dropDbgRecords();
  remapInstructionsInBlocks(copies, map);
  stripHostOnlyIR(function);
}

/// Splits off the prologue and epilogue blocks. With `isFinal`, erases `Begin` and `End`.
std::optional<Body> splitAtBodyBounds(Function &function, bool isFinal) {
  CallInst *begin = findPseudoOp(function.getEntryBlock(), PseudoOp::Begin);
  CallInst *end = nullptr;
  for (BasicBlock &block : function)
    end = end ? end : findPseudoOp(block, PseudoOp::End);
  if (!begin || !end || !isa<ReturnInst>(end->getParent()->getTerminator()))
    return std::nullopt;
  BasicBlock *entry = begin->getParent()->splitBasicBlock(begin->getNextNode());
  // Hoisted instructions are appended to the prologue, and must precede `PseudoOp::Begin`.
  begin->moveBefore(entry->begin());
  BasicBlock *exit = end->getParent()->splitBasicBlock(end);
  exit->splitBasicBlock(end->getNextNode());
  if (isFinal) {
    begin->eraseFromParent();
    end->eraseFromParent();
  }
  return Body{entry, exit};
}

/// Hoists each alloca of invariant size, and leaves a `lifetime.start` at its old position.
void hoistVariableLengthArrays(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *array = dyn_cast<AllocaInst>(&instruction);
        array && !isFromPrologue(array) && isFromPrologue(array->getArraySize())) {
      IRBuilder<>(array).CreateLifetimeStart(array);
      array->moveBefore(function.getEntryBlock().getTerminator()->getIterator());
    }
}

/// Hoists the arithmetic before the first branch to the prologue, and sinks that after the last to
/// the epilogue, so that a body with one loop contains nothing else.
void moveCodeOutOfBody(const Body &body) {
  BasicBlock &prologue = body.entry->getParent()->getEntryBlock();
  BasicBlock *first = body.entry;
  for (; first && first->getSinglePredecessor(); first = first->getSingleSuccessor())
    for (Instruction &instruction : make_early_inc_range(*first))
      if (first != body.exit->getSingleSuccessor() && !instruction.isTerminator() &&
          !isa<PHINode, LoadInst>(instruction) && !instruction.mayHaveSideEffects() &&
          all_of(instruction.operand_values(), [](Value *operand) {
            return isFromPrologue(operand) && !isa<AllocaInst>(operand);
          }))
        instruction.moveBefore(prologue.getTerminator()->getIterator());
  hoistInvariants(*body.entry);

  BasicBlock *epilogue = body.exit->getSingleSuccessor();
  for (BasicBlock *last = body.exit; last && last != &prologue && last->getSingleSuccessor();
       last = last->getSinglePredecessor()) {
    if (last->getSinglePredecessor())
      FoldSingleEntryPHINodes(last);
    for (Instruction &instruction : make_early_inc_range(reverse(*last)))
      if (!instruction.isTerminator() && !isa<PHINode>(instruction) &&
          !instruction.mayReadOrWriteMemory() && all_of(instruction.users(), [&](const User *user) {
            return cast<Instruction>(user)->getParent() == epilogue;
          }))
        instruction.moveBefore(epilogue->begin());
  }
  for (Instruction &instruction : make_early_inc_range(reverse(prologue)))
    if (isInstructionTriviallyDead(&instruction))
      instruction.eraseFromParent();
}

/// Clones `body`. The epilogue gets a phi for each value that it uses from the two copies.
Body duplicateBody(const Body &body) {
  Function &function = *body.entry->getParent();
  BasicBlock *epilogue = body.exit->getSingleSuccessor();
  SmallVector<BasicBlock *> copies;
  ValueToValueMapTy map;
  for (BasicBlock *block : to_vector(depth_first(body.entry)))
    if (block != epilogue)
      map[block] = copies.emplace_back(CloneBasicBlock(block, map, "", &function));
  remapInstructionsInBlocks(copies, map);
  const Body copy{copies.front(), cast<BasicBlock>(map[body.exit])};

  IRBuilder<> builder(function.getEntryBlock().getTerminator());
  builder.CreateCondBr(builder.getTrue(), body.entry, copy.entry);
  function.getEntryBlock().getTerminator()->eraseFromParent();

  DenseMap<Value *, PHINode *> results;
  for (Instruction *instruction : to_vector(make_pointer_range(*epilogue)))
    for (Use &operand : instruction->operands()) {
      if (isFromPrologue(operand) || cast<Instruction>(operand)->getParent() == epilogue)
        continue;
      PHINode *&result = results[operand];
      if (!result) {
        result = PHINode::Create(operand->getType(), 2, "", epilogue->getFirstNonPHIIt());
        result->addIncoming(operand, body.exit);
        result->addIncoming(map[operand], copy.exit);
      }
      operand.set(result);
    }
  return copy;
}

} // namespace

std::optional<OutlinedFunction> outlineRegion(const SESERegion &region,
                                              FunctionAnalysisManager &analyses) {
  LiveIns inputs;
  for (BasicBlock *block : region.blocks)
    for (Instruction &instruction : *block)
      for (const Use &operand : instruction.operands())
        if (const auto *phi = dyn_cast<PHINode>(&instruction);
            !phi || region.blocks.contains(phi->getIncomingBlock(operand)))
          inputs.addValue(operand, region);
  OutlinedFunction result{nullptr, to_vector(inputs.arguments), findOutputs(region), {}, {}};
  Function &function = *(result.function = declareFunction(result, *region.exiting->getParent()));
  cloneRegion(region, inputs, result);

  std::optional<Body> body = splitAtBodyBounds(function, false);
  if (body) {
    hoistScalars(*body->entry, *body->exit->getSingleSuccessor());
    simplifyFunction(function, analyses);
    body = splitAtBodyBounds(function, true);
  }
  analyses.clear(function, function.getName());
  if (!body) {
    function.eraseFromParent();
    return std::nullopt;
  }
  normalizeLoops(*body->entry);
  moveCodeOutOfBody(*body);
  hoistVariableLengthArrays(function);
  hoistInvariants(*body->entry);
  result.transformed = *body;
  result.original = duplicateBody(*body);
  return result;
}

void emitOutlinedCall(const OutlinedFunction &outlined, const SESERegion &region,
                      Value *construct) {
  BasicBlock *entry = region.blocks.front();
  BasicBlock *serial = entry->splitBasicBlock(entry->begin());
  BasicBlock *after = region.exiting->splitBasicBlock(region.exiting->getTerminator());
  BasicBlock *launched = BasicBlock::Create(entry->getContext(), "", entry->getParent(), serial);

  IRBuilder<> builder(entry->getContext());
  builder.SetInsertPointPastAllocas(entry->getParent());
  SmallVector<Value *> arguments = {construct};
  append_range(arguments, outlined.inputs);
  for (const Instruction *output : outlined.outputs)
    arguments.push_back(builder.CreateAlloca(output->getType()));
  entry->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(entry);
  builder.SetCurrentDebugLocation(cast<Instruction>(construct)->getDebugLoc());
  builder.CreateCondBr(builder.CreateCall(outlined.function, arguments), launched, serial);

  builder.SetInsertPoint(launched);
  builder.SetInsertPoint(builder.CreateBr(after));
  for (auto [output, address] :
       zip(outlined.outputs, drop_begin(arguments, 1 + outlined.inputs.size()))) {
    SSAUpdater updater;
    updater.Initialize(output->getType(), output->getName());
    updater.AddAvailableValue(output->getParent(), output);
    updater.AddAvailableValue(launched, builder.CreateLoad(output->getType(), address));
    for (Use &use : make_early_inc_range(output->uses()))
      if (!region.blocks.contains(cast<Instruction>(use.getUser())->getParent()))
        updater.RewriteUse(use);
    updater.UpdateDebugValues(output);
  }
}

} // namespace loopgrid
