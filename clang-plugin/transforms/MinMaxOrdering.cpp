#include "transforms/MinMaxOrdering.h"

#include "nest/ConditionalUpdate.h"
#include "nest/RecurrenceChain.h"
#include "nest/ReplaySlice.h"
#include "support/DeviceFunctions.h"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace loopgrid {
namespace {

using Ordering = Reduction::Ordering;

/// Whether the program observes how iterations map to threads. It then has no serial equivalent.
bool dependsOnThreadMapping(const Nest &nest) {
  return any_of(nest.blocks, [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &instruction) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const auto kind = call ? classifyDeviceFunction(*call) : std::nullopt;
      return kind == DeviceFunction::WaveOperation || kind == DeviceFunction::BlockOperation ||
             (kind == DeviceFunction::Query && nest.root->annotation.blockCount != 0);
    });
  });
}

enum class Replayability : uint8_t { Never, WithoutAliasing, Always };

/// A replay runs after `loop`, so `loop` must not have changed the memory that the replay reads.
Replayability getReplayability(const ReplaySlice &slice, const Loop &loop, const Nest &nest) {
  SmallPtrSet<const Array *, 4> writtenArrays;
  SmallPtrSet<const Value *, 16> describedInstructions;
  bool writesSharedMemory = false;
  for (const Access &access : nest.accesses) {
    describedInstructions.insert(access.instruction);
    if (!access.writes || !loop.contains(access.loop))
      continue;
    if (access.array->kind == Array::Kind::Unknown)
      return Replayability::Never;
    writtenArrays.insert(access.array);
    writesSharedMemory |= access.array->kind != Array::Kind::Private;
  }
  for (const Value *value : slice)
    if (const auto *instruction = dyn_cast<Instruction>(value);
        instruction && loop.ir->contains(instruction) &&
        (instruction->mayHaveSideEffects() || isa<AllocaInst>(instruction) ||
         (instruction->mayReadFromMemory() && !describedInstructions.contains(instruction))))
      return Replayability::Never;
  for (const Access &access : nest.accesses)
    if (loop.contains(access.loop) && slice.contains(access.instruction) &&
        (writtenArrays.contains(access.array) ||
         (access.array->kind == Array::Kind::Unknown && !writtenArrays.empty())))
      return Replayability::Never;
  return writesSharedMemory ? Replayability::WithoutAliasing : Replayability::Always;
}

std::optional<Ordering> chooseOrdering(const Reduction &reduction, const Loop &loop,
                                       TransformContext &context, bool mayAssumeNoAlias) {
  const Replayability replayability =
      getReplayability(findReplaySlice(reduction, loop), loop, context.nest);
  if (replayability == Replayability::Always)
    return Ordering::Replay;
  if (replayability == Replayability::WithoutAliasing && mayAssumeNoAlias) {
    context.addRuntimeChecks();
    context.nest.inPlaceGroups.clear();
    return Ordering::Replay;
  }
  if (!reduction.orderDependence.isUniform)
    return std::nullopt;
  if (!reduction.orderDependence.onNaNs)
    return Ordering::Ordinal;
  return loop.parent ? std::nullopt : std::optional(Ordering::Contiguous);
}

/// The value that `selectOrPhi` assigns to the reduction variable, or 1.0 if it assigns none.
Value *createAssignedValue(Instruction &selectOrPhi, const RecurrenceChain &chain) {
  // It is cheaper to record an operand even if its comparison fails. That is conservative, and
  // exact for a NaN under an unordered predicate.
  if (auto *select = dyn_cast<SelectInst>(&selectOrPhi);
      select && chain.readers.contains(dyn_cast<Instruction>(select->getCondition())))
    for (const unsigned index : {1U, 2U})
      if (chain.hasMember(select->getOperand(index)))
        return select->getOperand(3 - index);
  Instruction *assigned = selectOrPhi.clone();
  assigned->insertBefore(selectOrPhi.getIterator());
  for (Use &input : assigned->operands())
    if (isSelectOrPhiInput(input) && chain.hasMember(input))
      input.set(ConstantFP::get(selectOrPhi.getType(), 1.0));
  return assigned;
}

/// Emits `flags |= bits` after `selectOrPhi`, where `bits` are those of an assigned zero or NaN.
void recordAssignedValue(Instruction &selectOrPhi, const RecurrenceChain &chain,
                         const OrderDependence &dependence, AllocaInst &flags) {
  Type *type = selectOrPhi.getType(), *bitsType = flags.getAllocatedType();
  Value *value = createAssignedValue(selectOrPhi, chain);
  IRBuilder<> builder(selectOrPhi.getParent(), *selectOrPhi.getInsertionPointAfterDef());
  const CmpInst::Predicate predicate = !dependence.onNaNs   ? CmpInst::FCMP_OEQ
                                       : dependence.onZeros ? CmpInst::FCMP_UEQ
                                                            : CmpInst::FCMP_UNO;
  // All ones is a NaN too, and is what a vector comparison gives.
  Value *recorded = dependence.onZeros ? builder.CreateBitCast(value, bitsType)
                                       : Constant::getAllOnesValue(bitsType);
  Value *bits =
      builder.CreateSelect(builder.CreateFCmp(predicate, value, ConstantFP::getZero(type)),
                           recorded, Constant::getNullValue(bitsType));
  builder.CreateStore(builder.CreateOr(builder.CreateLoad(bitsType, &flags), bits), &flags);
}

using HeaderPhis = DenseMap<const BasicBlock *, PHINode *>;

/// Adds an integer variable that is zero before `loop`, and that `addUpdates` loads and stores.
/// Returns its phi in each loop header that has one.
HeaderPhis addFlagVariable(Nest &nest, const Loop &loop, unsigned bitWidth,
                           function_ref<void(AllocaInst &)> addUpdates) {
  IRBuilder<> builder(nest.getPrologue().getTerminator());
  AllocaInst *flags = builder.CreateAlloca(builder.getIntNTy(bitWidth));
  builder.SetInsertPoint(loop.ir->getLoopPreheader()->getTerminator());
  builder.CreateStore(builder.getIntN(bitWidth, 0), flags);
  addUpdates(*flags);

  SmallPtrSet<const PHINode *, 16> existingPhis;
  const auto loops = loop.ir->getLoopsInPreorder();
  for (const llvm::Loop *inner : loops)
    existingPhis.insert_range(make_pointer_range(inner->getHeader()->phis()));
  PromoteMemToReg(flags, nest.dominators);
  HeaderPhis phis;
  for (const llvm::Loop *inner : loops)
    for (PHINode &phi : inner->getHeader()->phis())
      if (!existingPhis.contains(&phi))
        phis[inner->getHeader()] = &phi;
  return phis;
}

/// Adds the variable for `Reduction::specialValues`.
HeaderPhis addSpecialValues(const RecurrenceChain &chain, const OrderDependence &dependence,
                            Nest &nest) {
  SmallSetVector<Instruction *, 4> selectsAndPhis;
  for (const Use *assignment : chain.assignments)
    selectsAndPhis.insert(cast<Instruction>(assignment->getUser()));
  return addFlagVariable(nest, *chain.loop, chain.phi->getType()->getPrimitiveSizeInBits(),
                         [&](AllocaInst &flags) {
                           for (Instruction *selectOrPhi : selectsAndPhis)
                             recordAssignedValue(*selectOrPhi, chain, dependence, flags);
                         });
}

/// Applies `ordering` to `reduction`, and to its parts in the loops inside `loop`.
void applyOrdering(Ordering ordering, const Reduction &reduction, const Loop &loop, Nest &nest) {
  const RecurrenceChain chain(*reduction.key, loop, nest.dominators);
  const OrderDependence dependence = reduction.orderDependence;
  HeaderPhis specialValues;
  if (ordering != Ordering::Ordinal)
    specialValues = addSpecialValues(chain, dependence, nest);
  for (Loop &inner : nest.loops) {
    if (!loop.contains(&inner))
      continue;
    PHINode *phi = specialValues.lookup(inner.ir->getHeader());
    auto *nested = find_if(inner.reductions, [&](const Reduction &candidate) {
      return candidate.key && candidate.op == reduction.op && chain.hasMember(candidate.key);
    });
    if (nested == inner.reductions.end()) {
      inner.isParallel &= phi == nullptr;
      continue;
    }
    nested->orderDependence = dependence;
    nested->updatesOnEqual = reduction.updatesOnEqual;
    nested->ordering = ordering;
    nested->specialValues = phi;
  }
}

/// Whether `recordAssignedValue` can instrument each assignment of `chain`.
bool canRecordAssignments(const RecurrenceChain &chain, const Nest &nest) {
  return none_of(chain.assignments, [&](const Use *assignment) {
    const auto *selectOrPhi = cast<Instruction>(assignment->getUser());
    return selectOrPhi->getType()->isVectorTy() || selectOrPhi->getType() != chain.phi->getType() ||
           (isa<PHINode>(selectOrPhi) && nest.loopInfo.isLoopHeader(selectOrPhi->getParent()));
  });
}

/// Clears `Loop::isParallel`, because of the minimum or maximum `name`.
void rejectLoop(TransformContext &context, Loop &loop, const std::string &name) {
  loop.isParallel = false;
  context.result.serializationReasons.push_back(
      {loop.annotation.location,
       {},
       {},
       "'" + name + "' depends on the order of its updates if a value is NaN or a signed zero",
       "update it with 'fmin' or 'fmax'",
       loop.annotation.mode == marker::ParallelismMode::Independent});
}

/// Emits `flags |= sign` after `update`, if it skips a zero that would replace the element.
void recordDeferredZero(AtomicRMWInst &update, AllocaInst &flags) {
  ConditionalUpdate condition = *getConditionalUpdate(update);
  condition.defersZeros = true;
  setConditionalUpdate(update, condition);
  IRBuilder<> builder(update.getNextNode());
  Value *operand = update.getValOperand();
  Value *isDeferred =
      builder.CreateAnd(builder.CreateFCmpOEQ(operand, ConstantFP::getZero(operand->getType())),
                        builder.CreateFCmp(condition.predicate, operand, &update));
  Value *sign = builder.CreateSelect(builder.createIsFPClass(operand, fcNegZero),
                                     builder.getInt32(DeferredNegativeZero),
                                     builder.getInt32(DeferredPositiveZero));
  Value *bits = builder.CreateSelect(isDeferred, sign, builder.getInt32(0));
  builder.CreateStore(builder.CreateOr(builder.CreateLoad(bits->getType(), &flags), bits), &flags);
}

/// Applies `Reduction::Ordering::DeferredZeros` if an atomic update needs it. The analysis made
/// those updates, so the nest already assumes that its arrays do not alias.
void deferAtomicZeros(TransformContext &context) {
  Nest &nest = context.nest;
  const auto dependent = find_if(nest.accesses, [](const Access &access) {
    const std::optional<ConditionalUpdate> update = getConditionalUpdate(*access.instruction);
    return update && update->dependsOnOrder;
  });
  if (dependent == nest.accesses.end())
    return;
  if (getReplayability(findDeferredZerosSlice(nest), *nest.root, nest) == Replayability::Never)
    return rejectLoop(context, *nest.root, dependent->array->name);
  const HeaderPhis phis = addFlagVariable(nest, *nest.root, 32, [&](AllocaInst &flags) {
    for (AtomicRMWInst *update : findConditionalFloatUpdates(nest))
      recordDeferredZero(*update, flags);
  });
  for (Loop &loop : nest.loops)
    if (PHINode *phi = phis.lookup(loop.ir->getHeader()); phi && loop.inductionVariable) {
      setSourceName(*phi, "a flag for zeros in " + dependent->array->name);
      loop.reductions.push_back({.op = ReductionOperator::Or,
                                 .key = phi,
                                 .payload = {},
                                 .ordering = Ordering::DeferredZeros});
    }
}

} // namespace

void preserveUpdateOrder(TransformContext &context, bool mayAssumeNoAlias) {
  Nest &nest = context.nest;
  if (!nest.root || dependsOnThreadMapping(nest))
    return;
  for (Loop &loop : nest.loops) {
    SmallVector<std::pair<const Reduction *, Ordering>, 2> orderings;
    for (const Reduction &reduction : loop.reductions) {
      if (!loop.isParallel || !reduction.orderDependence.isPresent() ||
          reduction.ordering != Ordering::None)
        continue;
      const std::optional<Ordering> ordering =
          canRecordAssignments(RecurrenceChain(*reduction.key, loop, nest.dominators), nest)
              ? chooseOrdering(reduction, loop, context, mayAssumeNoAlias)
              : std::nullopt;
      if (ordering)
        orderings.emplace_back(&reduction, *ordering);
      else
        rejectLoop(context, loop, getSourceName(reduction.key));
    }
    for (const auto &[reduction, ordering] : orderings)
      if (loop.isParallel)
        applyOrdering(ordering, *reduction, loop, nest);
  }
  if (nest.root->isParallel)
    deferAtomicZeros(context);
}

} // namespace loopgrid
