#include "lowering/BandEmitter.h"

#include "nest/Reductions.h"
#include "schedule/Band.h"

using namespace llvm;

namespace loopgrid {
namespace {

/// Adds an `i1` to the nest that follows the def-use chain of `phi` through one iteration of
/// `loop`. Returns its value at the latch, which is true if the variable was assigned.
Value *addAssignedFlag(PHINode &phi, const Loop &loop) {
  LLVMContext &context = phi.getContext();
  const auto chain = collectChain(phi, loop);
  DenseMap<const Value *, Value *> flags = {{&phi, ConstantInt::getFalse(context)}};
  auto getFlag = [&](const Value *value) {
    return flags.lookup_or(value, ConstantInt::getTrue(context));
  };
  for (Instruction *member : drop_begin(chain)) {
    Value *falseValue = ConstantInt::getFalse(context);
    if (const auto *merge = dyn_cast<PHINode>(member)) {
      PHINode *flag = PHINode::Create(falseValue->getType(), merge->getNumOperands(), "",
                                      member->getIterator());
      for (BasicBlock *from : merge->blocks())
        flag->addIncoming(falseValue, from);
      flags[member] = flag;
    } else {
      flags[member] = SelectInst::Create(member->getOperand(0), falseValue, falseValue, "",
                                         member->getIterator());
    }
  }
  for (const Instruction *member : drop_begin(chain))
    for (const Use &operand : drop_begin(member->operands(), isa<SelectInst>(member)))
      cast<Instruction>(flags[member])->setOperand(operand.getOperandNo(), getFlag(operand));
  return getFlag(phi.getIncomingValueForBlock(loop.ir->getLoopLatch()));
}

} // namespace

BandEmitter::BandEmitter(Kernel &kernel, KernelArguments &arguments)
    : BodyEmitter(*kernel.nest, kernel.schedule, arguments, *kernel.function),
      teams(schedule.getTeams()), variantInfo(kernel.variantInfo),
      rootReducer(builder, schedule.band.empty() ? ArrayRef<Reduction>() : nest.root->reductions) {
  if (schedule.band.empty())
    return;
  bodyBlocks = getUnconditionalBlocks(nest, schedule.band);
  auto addFlags = [&](ArrayRef<const Loop *> loops) {
    Values &flags = assignedFlags[loops.front()];
    for (const Reduction &reduction : loops.front()->reductions)
      if (reduction.hasOrdinal()) {
        PHINode *phi = reduction.payload.empty() ? reduction.key : reduction.payload.front();
        flags.push_back(addAssignedFlag(*getInnermostPhi(loops, phi), *loops.back()));
      }
    append_range(extraLiveValues, flags);
  };
  addFlags(schedule.band);
  for (const Loop *loop : teams.loops)
    addFlags(loop);
  if (const auto *rows = schedule.getMapping<RowTeamMapping>(); rows && rows->unrollAndJamLoop)
    addFlags(rows->unrollAndJamLoop);
  markReplayInputsLive();
  computeLiveValues();
}

Value *BandEmitter::loadHeaderSlot(abi::HeaderSlot slot) {
  return loader.loadInEntry(slot, slot >= abi::ArrayReductionBytesSlot
                                      ? static_cast<Type *>(builder.getInt64Ty())
                                      : builder.getPtrTy());
}

void BandEmitter::emitKernel() {
  bindSpilledArrays();
  ValueToValueMapTy finalValues;
  auto writeResults = [&] {
    for (auto [field, result] : enumerate(nest.getEpilogue().phis())) {
      Value *value = result.getIncomingValueForBlock(nest.exit);
      storeWholeBytes(
          builder, nest.isInvariant(value) ? loader.getCopy(value) : &*finalValues[value],
          builder.CreateStructGEP(getResultsType(nest), loadHeaderSlot(abi::ResultsSlot), field));
    }
  };
  if (schedule.band.empty()) {
    cloneBody(nest, builder, loader, finalValues);
    writeResults();
    builder.CreateRetVoid();
    return;
  }

  auto getInitial = [&](PHINode *phi) {
    return loader.getCopy(phi->getIncomingValueForBlock(nest.root->ir->getLoopPreheader()));
  };
  rootStartValues = rootReducer.getStartValues(getInitial);
  accumulator = rootReducer.createVariable(rootStartValues);
  const auto *deferredZeros = find_if(nest.root->reductions, [](const Reduction &reduction) {
    return reduction.ordering == Reduction::Ordering::DeferredZeros;
  });
  const bool defersZeros = deferredZeros != nest.root->reductions.end();
  const bool hasResults = !nest.getEpilogue().phis().empty() || defersZeros;
  variantInfo.gridReductionBytes = hasResults ? rootReducer.getSize() : 0;
  emitThreadLoops();
  const bool hasTotal = hasResults && !rootReducer.getPhis().empty();
  if (hasResults) {
    Value *packed = rootReducer.packValues(rootReducer.loadValues(accumulator));
    Value *isLast = hasTotal ? emitGridReduction(packed) : builder.getTrue();
    if (defersZeros) {
      Value *signs = rootReducer.loadValues(
          packed)[find(rootReducer.getPhis(), deferredZeros->key) - rootReducer.getPhis().begin()];
      emitInLastBlock(builder.CreateSelect(isLast, signs, builder.getInt32(0)),
                      [&](Value *flags, Value *lane, Value *laneCount) {
                        storeDeferredZeros(flags, lane, laneCount);
                      });
    }
    UnrolledIteration iteration;
    finalizeReductions(*nest.root, iteration, rootReducer, rootReducer.loadValues(packed));
    emitReplays(*nest.root, iteration, isLast);
    for (const auto &[phi, value] : iteration.valueMap)
      finalValues[phi] = value;
    builder.createIf(isLast, [&] {
      writeResults();
      if (hasTotal)
        emitCompletionSignal(true);
    });
  }
  if (!hasTotal)
    emitCompletionSignal(false);
  builder.CreateRetVoid();
}

void BandEmitter::bindSpilledArrays() {
  const ArrayRef<const Array *> arrays = schedule.spilledArrays;
  for (const size_t index : seq(arrays.size()))
    loader.setCopy(
        arrays[index]->base, emitInEntryBlock([&] {
          Value *slice = builder.CreateMul(getPrivateSliceIndex(),
                                           emitPrivateBytes(builder, arrays, loadInvariant));
          return builder.CreatePtrAdd(
              loadHeaderSlot(abi::PrivateSlot),
              builder.CreateAdd(
                  slice, emitPrivateBytes(builder, arrays.take_front(index), loadInvariant)));
        }));
}

AxisRange BandEmitter::getAxisRange(const Axis &axis) {
  AxisRange range{};
  emitInEntryBlock([&] {
    range = emitAxisRange(builder, schedule, axis, loadInvariant);
    return range.extent;
  });
  return range;
}

void BandEmitter::setInductionVariables(const Axis &axis, Value *index,
                                        UnrolledIteration &iteration) {
  for (const Loop *loop : reverse(drop_begin(axis.loops))) {
    iteration.valueMap[loop->inductionVariable] =
        builder.CreateURem(index, loader.getCopy(loop->tripCount));
    index = builder.CreateUDiv(index, loader.getCopy(loop->tripCount));
  }
  iteration.valueMap[axis.loops.front()->inductionVariable] = index;
}

/// Every iteration starts from `rootStartValues`, which removes the loop-carried dependence.
UnrolledIteration BandEmitter::createInitialIteration() {
  UnrolledIteration iteration;
  for (auto [phi, start] : zip(rootReducer.getPhis(), rootStartValues))
    for (size_t depth = 1; phi && depth <= schedule.band.size(); ++depth)
      iteration.valueMap[getInnermostPhi(ArrayRef(schedule.band).take_front(depth), phi)] = start;
  return iteration;
}

Value *BandEmitter::getIterationIndex(const IndexRange &range, Coarsening coarsening,
                                      Value *unrollIndex) {
  Value *width = builder.getInt64(coarsening.vectorWidth);
  Value *vectorStart = builder.CreateMul(builder.CreateUDiv(unrollIndex, width), width);
  return builder.CreateNUWAdd(
      builder.CreateNUWAdd(range.first, builder.CreateNUWMul(vectorStart, range.threadCount)),
      builder.CreateURem(unrollIndex, width));
}

SmallVector<UnrolledIteration, 0> BandEmitter::createIterations(ArrayRef<IndexRange> ranges,
                                                                bool checksBounds) {
  SmallVector<UnrolledIteration, 0> iterations = {createInitialIteration()};
  for (size_t axisIndex = ranges.size(); axisIndex-- > 0;) {
    const Axis &axis = schedule.axes[axisIndex];
    const IndexRange &range = ranges[axisIndex];
    SmallVector<UnrolledIteration, 0> product;
    Values indices, inBounds;
    for (const unsigned unrollIndex : seq(axis.coarsening.factor)) {
      const unsigned offset = unrollIndex % axis.coarsening.vectorWidth;
      indices.push_back(offset != 0 ? builder.createAddImm(indices[unrollIndex - offset], offset)
                        : unrollIndex != 0 ? getIterationIndex(range, axis.coarsening,
                                                               builder.getInt64(unrollIndex))
                                           : range.first);
      inBounds.push_back(checksBounds ? builder.CreateICmpULT(indices.back(), range.end) : nullptr);
    }
    for (const UnrolledIteration &outer : iterations)
      for (const unsigned unrollIndex : seq(axis.coarsening.factor)) {
        UnrolledIteration &iteration = product.emplace_back(outer);
        setInductionVariables(axis, indices[unrollIndex], iteration);
        if (const unsigned offset = unrollIndex % axis.coarsening.vectorWidth;
            axis.coarsening.factor > 1) {
          iteration.splitIndices[axis.loops.front()->inductionVariable] = {
              indices[unrollIndex - offset], offset};
          iteration.unrollIndices.at(axisIndex) = unrollIndex;
        }
        if (Value *&predicate = iteration.inBoundsPredicate; checksBounds)
          predicate = predicate ? builder.CreateAnd(predicate, inBounds[unrollIndex])
                                : inBounds[unrollIndex];
      }
    iterations = std::move(product);
  }
  return iterations;
}

void BandEmitter::emitRemainderLoop(ArrayRef<IndexRange> ranges, size_t axisIndex,
                                    UnrolledIteration iteration) {
  if (axisIndex == 0)
    return emitIterations(iteration);
  const Axis &axis = schedule.axes[--axisIndex];
  const IndexRange &range = ranges[axisIndex];
  auto emitAtIndex = [&](Value *index) {
    setInductionVariables(axis, index, iteration);
    emitRemainderLoop(ranges, axisIndex, iteration);
  };
  if (axis.coarsening.factor == 1)
    return emitAtIndex(range.first);
  builder.createFor(zero, builder.getInt64(axis.coarsening.factor), one, [&](Value *unrollIndex) {
    Value *index = getIterationIndex(range, axis.coarsening, unrollIndex);
    builder.createIf(builder.CreateICmpULT(index, range.end), [&] {
      if (axis.coarsening.alignmentOffset == 0)
        return emitAtIndex(index);
      Value *offset = builder.getInt64(axis.coarsening.alignmentOffset),
            *shifted = builder.CreateAdd(index, offset);
      emitAtIndex(
          builder.CreateSelect(builder.CreateICmpULT(shifted, range.end), shifted,
                               builder.CreateSub(shifted, builder.createUMax(range.end, offset))));
    });
  });
  builder.disableUnrolling();
}

void BandEmitter::emitStep(ArrayRef<IndexRange> ranges) {
  auto emitRemainder = [&] { emitRemainderLoop(ranges, ranges.size(), createInitialIteration()); };
  SmallVector<IndexRange> shifted(ranges);
  shifted.front().first =
      builder.createAddImm(shifted.front().first, schedule.axes.front().coarsening.alignmentOffset);
  Values inBounds;
  for (auto [axis, range] : zip(schedule.axes, shifted))
    if (axis.coarsening.factor > 1)
      inBounds.push_back(builder.CreateICmpULT(
          getIterationIndex(range, axis.coarsening, builder.getInt64(axis.coarsening.factor - 1)),
          range.end));
  if (inBounds.empty())
    return emitRemainder();
  builder.createIf(
      builder.CreateAnd(inBounds),
      [&] {
        auto iterations = createIterations(shifted, false);
        emitIterations(iterations);
      },
      emitRemainder);
}

void BandEmitter::emitIterations(IterationList iterations) {
  emitBlocks(bodyBlocks, getBodyEnd(), iterations);
  for (const UnrolledIteration &iteration : iterations)
    accumulateIteration(iteration);
}

void BandEmitter::emitBodyEpilogue(Value *condition, ArrayRef<BasicBlock *> blocks,
                                   IterationList iterations) {
  builder.createIf(condition, [&] {
    emitBlocks(blocks, getBodyEnd(), iterations);
    for (const UnrolledIteration &iteration : iterations)
      accumulateIteration(iteration);
  });
}

void BandEmitter::accumulateIteration(const UnrolledIteration &iteration) {
  Values contribution;
  ArrayRef<Value *> flags = assignedFlags[nest.root];
  for (PHINode *phi : rootReducer.getPhis()) {
    if (phi) {
      contribution.push_back(mapValue(
          iteration, getInnermostPhi(schedule.band, phi)
                         ->getIncomingValueForBlock(schedule.band.back()->ir->getLoopLatch())));
      continue;
    }
    Value *ordinal = zero;
    for (const Loop *loop : schedule.band)
      ordinal = builder.CreateAdd(builder.CreateMul(ordinal, loader.getCopy(loop->tripCount)),
                                  mapValue(iteration, loop->inductionVariable));
    contribution.push_back(builder.CreateSelect(mapValue(iteration, flags.consume_front()), ordinal,
                                                builder.getInt64(-1)));
  }
  rootReducer.storeValues(
      rootReducer.combineValues(rootReducer.loadValues(accumulator), contribution), accumulator);
}

void BandEmitter::initializePrivateCopy(Value *address, Value *lane, Value *laneCount) {
  const PrivatizedReduction::Header header{loadHeaderSlot(abi::ArrayReductionSlot),
                                           loadHeaderSlot(abi::ArrayReductionBytesSlot),
                                           loadHeaderSlot(abi::SpeculationSlot)};
  privateCopy = std::make_unique<PrivatizedReduction>(
      builder, getRepresentativeUpdate(*schedule.reductionArray, nest), header, address);
  privateCopy->fillWithIdentity(lane, laneCount);
}

Value *BandEmitter::emitInstruction(Instruction &instruction, UnrolledIteration &iteration) {
  Value *copy = BodyEmitter::emitInstruction(instruction, iteration);
  auto *update = dyn_cast<AtomicRMWInst>(copy);
  if (!update)
    return copy;
  if (!schedule.reductionArray || none_of(nest.accesses, [&](const Access &access) {
        return access.instruction == &instruction && access.array == schedule.reductionArray;
      })) {
    update->removeFromParent();
    return insertAtomicUpdate(builder, *update);
  }
  privateCopy->redirectUpdate(*update, loader.getCopy(schedule.reductionArray->base),
                              schedule.isCpu());
  return PoisonValue::get(instruction.getType());
}

AxisRange emitAxisRange(StructuredIRBuilder &builder, const Schedule &schedule, const Axis &axis,
                        function_ref<Value *(Value *)> getValue) {
  Value *zero = builder.getInt64(0), *one = builder.getInt64(1);
  const auto *tiling = schedule.getMapping<TileMapping>();
  const std::optional<TriangularDomain> triangle = tiling ? tiling->triangle : std::nullopt;
  if (!triangle || !is_contained({triangle->outer, triangle->inner}, axis.loops.front())) {
    Value *extent = getValue(axis.loops.front()->tripCount);
    for (const Loop *loop : drop_begin(axis.loops))
      extent = builder.CreateMul(extent, getValue(loop->tripCount));
    return {zero, extent};
  }
  auto clampToZero = [&](Value *value) {
    return builder.CreateBinaryIntrinsic(Intrinsic::smax, value, zero);
  };
  Value *rowCount = getValue(triangle->outer->tripCount),
        *base = triangle->base.emitValue(builder, getValue);
  const bool isIncreasing = triangle->slope > 0;
  if (axis.loops.front() == triangle->inner)
    return {zero,
            clampToZero(isIncreasing ? builder.CreateAdd(base, builder.CreateSub(rowCount, one))
                                     : base)};
  if (!isIncreasing)
    return {zero, builder.createUMin(rowCount, clampToZero(base))};
  Value *first = clampToZero(builder.CreateSub(one, base));
  return {first, builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, rowCount, first)};
}

Value *emitPrivateBytes(StructuredIRBuilder &builder, ArrayRef<const Array *> arrays,
                        function_ref<Value *(Value *)> getValue) {
  constexpr uint64_t alignment = 64;
  Value *bytes = builder.getInt64(0);
  for (const Array *array : arrays) {
    auto *variable = cast<AllocaInst>(array->base);
    Value *arrayBytes = builder.createMulImm(
        builder.extendToI64(getValue(variable->getArraySize())),
        variable->getDataLayout().getTypeAllocSize(variable->getAllocatedType()));
    bytes = builder.CreateAdd(bytes, builder.createAlignTo(arrayBytes, alignment));
  }
  return bytes;
}

StructType *getResultsType(const Nest &nest) {
  SmallVector<Type *> types;
  for (const PHINode &result : nest.getEpilogue().phis())
    types.push_back(result.getType());
  return StructType::get(nest.entry->getContext(), types);
}

} // namespace loopgrid
