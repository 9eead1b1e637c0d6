// The part of `BandEmitter` that recomputes a minimum or maximum serially, for the data on which
// its parallel result may differ from the serial one.
#include "lowering/BandEmitter.h"
#include "nest/ConditionalUpdate.h"
#include "nest/ReplaySlice.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

using Copies = DenseMap<const Value *, Value *>;

/// `total` is the parallel result. `specialValues` is null if there is no assignment to record.
Value *emitReplayCondition(StructuredIRBuilder &builder, const Reduction &reduction, Value *initial,
                           Value *total, Value *specialValues) {
  const OrderDependence &dependence = reduction.orderDependence;
  Type *type = total->getType();
  Value *zero = ConstantFP::getZero(type);
  Value *recorded = specialValues ? builder.CreateBitCast(specialValues, type) : zero;
  Value *condition =
      dependence.onNaNs ? builder.CreateFCmpUNO(initial, recorded) : builder.getFalse();
  if (!dependence.onZeros)
    return condition;
  auto isNegativeZero = [&](Value *value) { return builder.createIsFPClass(value, fcNegZero); };
  Value *mayTie = builder.CreateOr(isNegativeZero(initial), isNegativeZero(recorded));
  // `Reducer::getFinalValues` has kept an initial zero.
  if (dependence.isUniform && !reduction.updatesOnEqual)
    mayTie = builder.CreateAnd(mayTie, builder.CreateFCmpUNE(initial, zero));
  return builder.CreateOr(condition, builder.CreateAnd(builder.CreateFCmpOEQ(total, zero), mayTie));
}

/// Emits a serial copy of `slice`. Returns the copy of each value and block.
Copies cloneSlice(StructuredIRBuilder &builder, const Loop &loop, const ReplaySlice &slice,
                  function_ref<Value *(Value *)> getOuterValue) {
  Copies copies;
  for (Value *value : slice)
    if (const auto *instruction = dyn_cast<Instruction>(value);
        !instruction || !loop.ir->contains(instruction))
      copies[value] = getOuterValue(value);
  copies[loop.ir->getLoopPreheader()] = builder.GetInsertBlock();
  SmallVector<Instruction *> clones;
  for (BasicBlock *block : loop.ir->blocks()) {
    BasicBlock *copy = builder.createBlock();
    copies[block] = copy;
    for (Instruction &instruction : *block)
      if (slice.contains(&instruction)) {
        copies[&instruction] = clones.emplace_back(instruction.clone());
        clones.back()->insertInto(copy, copy->end());
      }
  }
  auto getBlockCopy = [&](const BasicBlock *block) { return cast<BasicBlock>(copies.at(block)); };
  builder.CreateBr(getBlockCopy(loop.ir->getHeader()));
  // The other exits end the program, and the parallel run has already passed them.
  BasicBlock *otherExit = builder.createBlock(), *exit = builder.createBlock();
  IRBuilder<>(otherExit).CreateUnreachable();
  copies[loop.getExitBlock()] = exit;
  for (Instruction *clone : clones) {
    for (Use &operand : clone->operands())
      operand.set(copies.lookup_or(operand, otherExit));
    if (auto *phi = dyn_cast<PHINode>(clone))
      for (const unsigned index : seq(phi->getNumIncomingValues()))
        phi->setIncomingBlock(index, getBlockCopy(phi->getIncomingBlock(index)));
  }
  // An unrolled replay would increase the register count of the whole kernel.
  LLVMContext &context = builder.getContext();
  MDNode *hints = MDNode::getDistinct(
      context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
  hints->replaceOperandWith(0, hints);
  for (const llvm::Loop *nestedLoop : loop.ir->getLoopsInPreorder())
    if (const BasicBlock *latch = nestedLoop->getLoopLatch())
      getBlockCopy(latch)->getTerminator()->setMetadata(LLVMContext::MD_loop, hints);
  builder.SetInsertPoint(exit);
  return copies;
}

void setInitialValue(const Copies &copies, const Loop &loop, const PHINode &phi, Value *value) {
  cast<PHINode>(copies.at(&phi))
      ->setIncomingValueForBlock(cast<BasicBlock>(copies.at(loop.ir->getLoopPreheader())), value);
}

/// Replaces `update` by a store that runs if its operand is a zero and its comparison holds.
void replaceWithZeroStore(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  Value *operand = update.getValOperand();
  auto insertGuard = [&](Value *condition) {
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false));
  };
  insertGuard(builder.CreateFCmpOEQ(operand, ConstantFP::getZero(operand->getType())));
  insertGuard(builder.CreateFCmp(getConditionalUpdate(update)->predicate, operand,
                                 loadElement(builder, update)));
  builder.CreateAlignedStore(operand, update.getPointerOperand(), update.getAlign())
      ->setAtomic(AtomicOrdering::Monotonic);
  update.eraseFromParent();
}

} // namespace

void BandEmitter::storeDeferredZeros(Value *signs, Value *lane, Value *laneCount) {
  const Loop &root = *nest.root;
  // Zeros of one sign may be stored in any order.
  Value *isMixed =
      builder.CreateICmpEQ(signs, builder.getInt32(DeferredPositiveZero | DeferredNegativeZero));
  Value *step = builder.CreateSelect(isMixed, one, laneCount);
  builder.createIf(builder.CreateICmpULT(lane, step), [&] {
    const SmallVector<AtomicRMWInst *> updates = findConditionalFloatUpdates(nest);
    ReplaySlice slice = findDeferredZerosSlice(nest);
    slice.insert_range(updates);
    const auto copies = cloneSlice(builder, root, slice, loadInvariant);
    setInitialValue(copies, root, *root.inductionVariable, lane);
    auto *inductionVariable = cast<PHINode>(copies.at(root.inductionVariable));
    auto *latch = cast<BasicBlock>(copies.at(root.ir->getLoopLatch()));
    inductionVariable->setIncomingValueForBlock(
        latch, IRBuilder<>(latch->getTerminator()).CreateAdd(inductionVariable, step));
    for (const AtomicRMWInst *update : updates)
      replaceWithZeroStore(*cast<AtomicRMWInst>(copies.at(update)));
  });
}

Values BandEmitter::replayInBlock(const Reduction &reduction, Value *needsReplay,
                                  ValueList totals) {
  const Loop &root = *nest.root;
  Reduction inOrder = reduction;
  inOrder.ordering = Reduction::Ordering::Contiguous;
  Reducer reducer(builder, inOrder);
  auto getInitial = [&](PHINode *phi) {
    return loader.getCopy(phi->getIncomingValueForBlock(root.ir->getLoopPreheader()));
  };
  Value *finalValues = reducer.createVariable(totals);
  emitInLastBlock(builder.CreateZExt(needsReplay, builder.getInt32Ty()), [&](Value *, Value *lane,
                                                                             Value *laneCount) {
    const auto [begin, end] = getPartBounds(loader.getCopy(root.tripCount), lane, laneCount, 1);
    const Copies copies =
        cloneSlice(builder, root, findReplaySlice(reduction, root), loadInvariant);
    setInitialValue(copies, root, *root.inductionVariable, begin);
    const auto *branch = cast<BranchInst>(copies.at(root.ir->getHeader()->getTerminator()));
    cast<ICmpInst>(branch->getCondition())->setOperand(1, end);
    // Any candidate that can be the result replaces the start value.
    Type *type = reduction.key->getType();
    setInitialValue(copies, root, *reduction.key,
                    reduction.orderDependence.onNaNs
                        ? ConstantFP::getQNaN(type)
                        : ConstantFP::getInfinity(type, reduction.op == ReductionOperator::Max));
    Value *key = copies.at(reduction.key);
    Value *isAssigned = builder.CreateOr(
        builder.CreateFCmpORD(key, key),
        builder.createIsFPClass(builder.CreateBitCast(copies.at(reduction.specialValues), type),
                                fcNan));
    Values partials;
    for (const PHINode *phi : reducer.getPhis())
      partials.push_back(phi ? copies.at(phi)
                             : builder.CreateSelect(isAssigned, lane, builder.getInt64(-1)));
    Value *value = reducer.packValues(partials);
    reduceBlockInOrder(value, reducer);
    reducer.storeValues(reducer.getFinalValues(reducer.loadValues(value), getInitial), finalValues);
  });
  return Values(ValueList(reducer.loadValues(finalValues)).take_front(totals.size()));
}

void BandEmitter::markReplayInputsLive() {
  for (const Loop &loop : nest.loops)
    for (const Reduction &reduction : loop.reductions)
      if (reduction.ordering == Reduction::Ordering::Replay &&
          !is_contained(schedule.band, &loop) && (!teams.loops.empty() || schedule.isCpu()))
        for (Value *value : findReplaySlice(reduction, loop))
          if (auto *input = dyn_cast<Instruction>(value); input && !loop.ir->contains(input))
            extraLiveValues.push_back(input);
}

void BandEmitter::emitReplays(const Loop &loop, UnrolledIteration &iteration, Value *hasTotal,
                              function_ref<void()> afterReplay) {
  auto getValue = [&](Value *value) { return mapValue(iteration, value); };
  for (const Reduction &reduction : loop.reductions) {
    if (reduction.ordering != Reduction::Ordering::Replay)
      continue;
    SmallVector<PHINode *> phis = {reduction.key};
    append_range(phis, reduction.payload);
    Value *needsReplay = emitReplayCondition(
        builder, reduction,
        getValue(reduction.key->getIncomingValueForBlock(loop.ir->getLoopPreheader())),
        getValue(reduction.key),
        reduction.specialValues ? getValue(reduction.specialValues) : nullptr);
    needsReplay = builder.CreateIntrinsic(
        Intrinsic::expect, builder.getInt1Ty(),
        {builder.CreateLogicalAnd(hasTotal, needsReplay), builder.getFalse()});
    if (&loop == nest.root && !schedule.isCpu() && reduction.orderDependence.isUniform) {
      setPhiValues(phis, iteration,
                   replayInBlock(reduction, needsReplay, getPhiValues(phis, iteration)));
      continue;
    }
    auto emitReplay = [&] {
      const auto copies = cloneSlice(builder, loop, findReplaySlice(reduction, loop), getValue);
      if (afterReplay)
        afterReplay();
      return Values(map_range(phis, [&](const PHINode *phi) { return copies.at(phi); }));
    };
    auto getTotals = [&] { return getPhiValues(phis, iteration); };
    setPhiValues(phis, iteration, builder.createIfElse(needsReplay, emitReplay, getTotals));
  }
}

} // namespace loopgrid
