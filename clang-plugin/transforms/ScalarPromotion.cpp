// Scalar promotion: keeps an array element that a loop updates repeatedly in a register.
#include "analysis/dependence/ParallelLegality.h"
#include "nest/PseudoOps.h"
#include "transforms/Transforms.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace loopgrid {
namespace {

using Accesses = SmallVector<const Access *>;

/// Executes the consecutive instructions `code` only if `condition`. A skipped load yields zero.
void guardInstructions(ArrayRef<Instruction *> code, Value *condition) {
  BasicBlock *head = code.front()->getParent();
  Instruction *thenTerminator =
      SplitBlockAndInsertIfThen(condition, code.front()->getIterator(), false);
  if (auto *load = dyn_cast<LoadInst>(code.back())) {
    PHINode *value = PHINode::Create(load->getType(), 2, "", code.front()->getIterator());
    load->replaceAllUsesWith(value);
    value->addIncoming(Constant::getNullValue(load->getType()), head);
    value->addIncoming(load, thenTerminator->getParent());
  }
  for (Instruction *instruction : code)
    instruction->moveBefore(thenTerminator->getIterator());
}

/// Promotes one element across one loop. No strategy accesses a byte that the loop would not.
class ScalarPromoter {
public:
  ScalarPromoter(TransformContext &context, const Loop &loop, const Access &store)
      : context(context), nest(context.nest), loop(loop), location(store),
        type(getLoadStoreType(store.instruction)), align(getLoadStoreAlignment(store.instruction)),
        builder(loop.ir->getLoopPreheader()->getTerminator()) {
    // `location` represents the load before the loop and the store after it.
    location.instruction = &*builder.GetInsertPoint();
    location.loop = loop.parent;
    for (const Access &access : nest.accesses)
      if (loop.contains(access.loop) && isSameAddress(access, store))
        loopAccesses.push_back(&access);
    builder.SetCurrentDebugLocation(store.instruction->getDebugLoc());
  }

  /// Whether a store in the parent loop dominates `loop`, so the element is safe to access there.
  bool hasDominatingStore() const {
    return any_of(nest.accesses, [&](const Access &access) {
      return access.writes && access.loop == loop.parent &&
             isSameAddress(access, *loopAccesses.front()) &&
             nest.dominators.dominates(access.instruction, location.instruction);
    });
  }

  /// Returns true if the element was promoted.
  bool promoteElement() {
    // `independent` permits racing stores; promotion would have to find the last stored value.
    if ((isAssertedParallel(loop) &&
         none_of(loopAccesses, [](const Access *access) { return access->reads; })) ||
        !isUnaliasedInLoop() || !hoistOutOfLoop(loop, location.pointer))
      return false;
    if (!loop.parent)
      return promoteAcrossLaunch();
    if (hasDominatingStore())
      return promoteAfterStore();
    return promoteIfUnconditional() || promoteDelta();
  }

private:
  bool isIndependentOf(const Access &other) {
    return context.getDependences().isRemovable({&location, &other, {loop.parent}}, !loop.parent,
                                                checks);
  }

  bool isUnaliasedInLoop() {
    return all_of(nest.accesses, [&](const Access &other) {
      return !loop.contains(other.loop) || is_contained(loopAccesses, &other) ||
             isIndependentOf(other);
    });
  }

  /// Rewrites `accesses` to use a register that is initialized to `initial`. Returns its value at
  /// `end`, which becomes the builder's insertion point.
  Value *rewriteAccesses(Value *initial, ArrayRef<const Access *> accesses, Instruction *end) {
    context.addRuntimeChecks(checks);
    AllocaInst *variable = IRBuilder<>(nest.getPrologue().getTerminator()).CreateAlloca(type);
    setSourceName(*variable, location.array->name);
    builder.CreateStore(initial, variable);
    for (const Access *access : accesses)
      access->instruction->setOperand(access->writes ? 1 : 0, variable);
    builder.SetInsertPoint(end->getParent(), end->getIterator());
    builder.SetCurrentDebugLocation(loopAccesses.back()->instruction->getDebugLoc());
    const WeakTrackingVH final = builder.CreateLoad(type, variable);
    PromoteMemToReg(variable, nest.dominators);
    return final;
  }

  Instruction *getExitPoint() const { return &*loop.getExitBlock()->getFirstInsertionPt(); }
  LoadInst *createLoad() { return builder.CreateAlignedLoad(type, location.pointer, align); }
  StoreInst *createStore(Value *value) {
    return builder.CreateAlignedStore(value, location.pointer, align);
  }

  Value *createBitsDiffer(Value *a, Value *b) {
    Type *bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    return builder.CreateICmpNE(builder.CreateBitCast(a, bits), builder.CreateBitCast(b, bits));
  }

  /// The host reads the element before the launch, and writes it afterwards if it has changed.
  bool promoteAcrossLaunch() {
    if (location.array->kind != Array::Kind::Direct)
      return false;
    context.result.removesAccesses = true;
    IRBuilder<> prologue(nest.getPrologue().getTerminator());
    Value *initial =
        createPseudoOp(prologue, PseudoOp::Read, {location.pointer, prologue.getTrue()}, type);
    Value *final = rewriteAccesses(initial, loopAccesses, getExitPoint());
    BasicBlock &epilogue = nest.getEpilogue();
    PHINode *result = PHINode::Create(type, 2, "", epilogue.begin());
    for (BasicBlock *from : predecessors(&epilogue))
      result->addIncoming(from == nest.exit ? final : initial, from);
    builder.SetInsertPoint(epilogue.getFirstInsertionPt());
    createPseudoOp(builder, PseudoOp::Write,
                   {location.pointer, createBitsDiffer(result, initial), result});
    return true;
  }

  /// Also promotes the accesses directly before and after the loop, so that one store remains.
  bool promoteAfterStore() {
    const Access *preceding = findPrecedingAccess();
    Accesses accesses = findFollowingAccesses();
    Instruction *end =
        accesses.empty() ? getExitPoint() : accesses.back()->instruction->getNextNode();
    append_range(accesses, loopAccesses);
    Value *initial = !preceding          ? createLoad()
                     : preceding->writes ? preceding->instruction->getOperand(0)
                                         : preceding->instruction;
    createStore(rewriteAccesses(initial, accesses, end));
    if (preceding && preceding->writes)
      preceding->instruction->eraseFromParent();
    return true;
  }

  bool promoteIfUnconditional() {
    auto isAlwaysExecuted = [&](const Access *access) {
      return context.executesInEveryIteration(access->instruction->getParent(), loop, checks);
    };
    const bool storesAlways = any_of(loopAccesses, [&](const Access *access) {
      return access->writes && isAlwaysExecuted(access);
    });
    if (!storesAlways && none_of(loopAccesses, isAlwaysExecuted))
      return false;
    // Straight-line code schedules better, so prefer a run-time check to a zero-trip guard.
    Value *isNonEmpty = nullptr;
    if (const std::optional<RuntimeCheck> check = context.createNonEmptyCheck(loop))
      checks.push_back(*check);
    else
      isNonEmpty = builder.CreateIsNotNull(loop.tripCount);
    LoadInst *initial = createLoad();
    Value *final = rewriteAccesses(initial, loopAccesses, getExitPoint());
    Value *needsStore = storesAlways ? isNonEmpty : createBitsDiffer(final, initial);
    StoreInst *last = createStore(final);
    if (needsStore)
      guardInstructions(last, needsStore);
    if (isNonEmpty)
      guardInstructions(initial, isNonEmpty);
    return true;
  }

  /// For `if (...) sum[i] += x`: the loop accumulates a delta, which is applied if any update ran.
  bool promoteDelta() {
    SmallVector<ReadModifyWrite> updates;
    for (const Access *access : loopAccesses) {
      const std::optional<ReadModifyWrite> update = findReadModifyWrite(nest, *access);
      if (!update || update->minMaxOperand ||
          (!updates.empty() && update->op != updates.front().op))
        return false;
      updates.push_back(*update);
    }
    if (any_of(nest.loops, [&](const Loop &inner) {
          return loop.contains(&inner) && inner.annotation.mode == marker::ParallelismMode::Seq;
        }))
      return false;
    Constant *identity = nullptr;
    for (const ReadModifyWrite &update : updates)
      identity = prepareIdentity(update);
    Value *needsStore = createExecutedFlag(updates);
    Value *delta = rewriteAccesses(identity, loopAccesses, getExitPoint());
    builder.SetInsertPoint(getExitPoint());
    needsStore = builder.CreateIsNotNull(needsStore);
    LoadInst *old = createLoad();
    const AtomicRMWInst::BinOp operation = getAtomicOperation(updates.front().op, type);
    auto *sum = cast<Instruction>(buildAtomicRMWValue(operation, builder, old, delta));
    guardInstructions({old, sum, createStore(sum)}, needsStore);
    return true;
  }

  /// Returns an `i8` that is nonzero after the loop if one of `updates` executed. The delta may be
  /// zero even then, and the footprint must still cover what the original body accesses.
  Value *createExecutedFlag(ArrayRef<ReadModifyWrite> updates) {
    Type *byte = builder.getInt8Ty();
    AllocaInst *flag = IRBuilder<>(nest.getPrologue().getTerminator()).CreateAlloca(byte);
    setSourceName(*flag, "a flag for " + location.array->name);
    builder.CreateStore(builder.getInt8(0), flag);
    for (const ReadModifyWrite &update : updates) {
      IRBuilder<> updateBuilder(update.store->instruction);
      updateBuilder.CreateStore(updateBuilder.CreateOr(updateBuilder.CreateLoad(byte, flag), 1),
                                flag);
    }
    const WeakTrackingVH final = IRBuilder<>(getExitPoint()).CreateLoad(byte, flag);
    PromoteMemToReg(flag, nest.dominators);
    return final;
  }

  /// Adds the element's accesses in `instructions` to `found`. Returns false at one that may alias.
  template <class InstructionRange>
  bool collectAccesses(InstructionRange &&instructions, Accesses &found) {
    for (const Instruction &instruction : instructions) {
      const Access *access = nest.getAccess(&instruction);
      if (access && isSameAddress(*access, *loopAccesses.front()))
        found.push_back(access);
      else if (access ? !isIndependentOf(*access)
                      : instruction.mayReadOrWriteMemory() && !getPseudoOp(&instruction))
        return false;
    }
    return true;
  }

  const Access *findPrecedingAccess() {
    Accesses found;
    for (const BasicBlock *block = loop.ir->getLoopPreheader();
         block && block->getSingleSuccessor() && collectAccesses(reverse(*block), found) &&
         found.empty();)
      block = block->getSinglePredecessor();
    return found.empty() ? nullptr : found.front();
  }

  Accesses findFollowingAccesses() {
    Accesses found;
    for (const BasicBlock *block = loop.getExitBlock();
         block && block->getSinglePredecessor() && collectAccesses(*block, found);)
      block = block->getSingleSuccessor();
    return found;
  }

  TransformContext &context;
  Nest &nest;
  const Loop &loop;
  Access location;
  Type *type;
  Align align;
  IRBuilder<> builder;
  Accesses loopAccesses;
  RuntimeChecks checks;
};

bool hasInvariantAddress(const Loop &loop, const Access &access) {
  auto isVariant = [&](Value *value) { return !loop.ir->isLoopInvariant(value); };
  const Type *type = getLoadStoreType(access.instruction);
  return !access.offset->value.hasVariable(isVariant) && !isVariant(access.array->base) &&
         !isPrivateToIteration(access, &loop) && (type->isIntegerTy() || type->isFloatingPointTy());
}

bool promoteOneAccumulator(TransformContext &context, PromotionScope scope) {
  for (const Loop &loop : context.nest.loops) {
    if (!loop.inductionVariable || findSideEffect(context.nest, loop) ||
        !loop.parent != (scope == PromotionScope::RootLoop))
      continue;
    for (const Access &store : context.nest.accesses) {
      if (!store.writes || !loop.contains(store.loop) || !isSimpleAccess(store) ||
          !hasInvariantAddress(loop, store))
        continue;
      ScalarPromoter promoter(context, loop, store);
      if ((scope == PromotionScope::AfterStore && !promoter.hasDominatingStore()) ||
          !promoter.promoteElement())
        continue;
      context.addRemark("an element of " + getDisplayName(*store.array) +
                        " stays in a register during " + getDisplayName(loop));
      context.invalidateAnalyses();
      return true;
    }
  }
  return false;
}

} // namespace

void promoteAccumulators(TransformContext &context, PromotionScope scope) {
  while (promoteOneAccumulator(context, scope)) {
  }
}

} // namespace loopgrid
