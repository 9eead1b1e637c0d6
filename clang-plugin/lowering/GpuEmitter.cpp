#include "lowering/GpuEmitter.h"

using namespace llvm;

namespace loopgrid {

Value *GpuEmitter::emitQuery(StringRef name, int dimension) {
  const bool hasTwoDimensions =
      !is_contained({abi::ScheduleKind::Map, abi::ScheduleKind::Explicit}, schedule.getKind());
  const bool isBlockQuery = name == "loopgrid_block_size" || name == "loopgrid_thread_id";
  if (dimension == noDimension || (dimension == 2 && hasTwoDimensions && isBlockQuery))
    return builder.getInt64(name.ends_with("size") ? 1 : 0);
  if (name == "loopgrid_block_size" && dimension < 2 && schedule.requiredBlock.at(dimension) != 0)
    return builder.getInt64(schedule.requiredBlock.at(dimension));
  return emitInEntryBlock([&] {
    return builder.extendToI64(
        builder.callRuntime(name, builder.getInt32Ty(), builder.getInt32(dimension)));
  });
}

Value *GpuEmitter::getLinearThreadId() {
  Value *row =
      builder.CreateNUWAdd(builder.CreateNUWMul(getThreadId(2), getBlockSize(1)), getThreadId(1));
  return builder.CreateNUWAdd(builder.CreateNUWMul(row, getBlockSize(0)), getThreadId(0));
}

Value *GpuEmitter::getThreadCount() {
  return builder.CreateNUWMul(builder.CreateNUWMul(getBlockSize(0), getBlockSize(1)),
                              getBlockSize(2));
}

Value *GpuEmitter::getLinearBlockId() {
  Value *row = builder.CreateAdd(builder.CreateMul(getBlockId(2), getGridSize(1)), getBlockId(1));
  return builder.CreateAdd(builder.CreateMul(row, getGridSize(0)), getBlockId(0));
}

Value *GpuEmitter::getBlockIdInPlane() {
  return builder.CreateAdd(builder.CreateMul(getBlockId(1), getGridSize(0)), getBlockId(0));
}

Value *GpuEmitter::getPrivateSliceIndex() {
  return builder.CreateAdd(builder.CreateMul(getLinearBlockId(), getThreadCount()),
                           getLinearThreadId());
}

Value *GpuEmitter::getSharedMemory(uint64_t offset) {
  return emitInEntryBlock([&] {
    return builder.CreatePtrAdd(
        builder.callRuntime("loopgrid_shared_memory", builder.getPtrTy(), {}),
        builder.getInt64(offset));
  });
}

/// A block usually executes one step. So all axes share one loop with a mixed-radix increment, and
/// LICM is disabled: values kept live for a second step would only increase register pressure.
void GpuEmitter::emitGridStrideLoop() {
  Values starts, strides, inRange;
  for (const Axis &axis : schedule.axes) {
    Value *blockExtent =
        builder.createMulImm(getBlockSize(axis.blockDimension), axis.coarsening.factor);
    starts.push_back(builder.CreateNUWMul(getBlockId(axis.gridDimension), blockExtent));
    strides.push_back(builder.CreateNUWMul(getGridSize(axis.gridDimension), blockExtent));
    inRange.push_back(builder.CreateICmpULT(starts.back(), getExtent(axis)));
  }
  builder.createWhile(builder.CreateAnd(inRange), starts, [&](ValueList origins) {
    SmallVector<IndexRange> ranges;
    Values inBounds = {builder.getTrue()};
    for (auto [axis, origin] : zip(schedule.axes, origins)) {
      Value *first =
          builder.CreateNUWAdd(origin, builder.createMulImm(getThreadId(axis.blockDimension),
                                                            axis.coarsening.vectorWidth));
      ranges.push_back({first, getBlockSize(axis.blockDimension), getExtent(axis)});
      if (!needsConvergentSteps())
        inBounds.push_back(builder.CreateICmpULT(first, getExtent(axis)));
    }
    builder.createIf(builder.CreateAnd(inBounds), [&] { emitBlockStep(ranges); });

    Values next;
    Value *carry = builder.getTrue();
    for (auto [range, origin, start, stride] : zip(ranges, origins, starts, strides)) {
      Value *advanced = builder.CreateSelect(carry, builder.CreateNUWAdd(origin, stride), origin);
      carry = builder.CreateICmpUGE(advanced, range.end);
      next.push_back(next.size() + 1 < origins.size() ? builder.CreateSelect(carry, start, advanced)
                                                      : advanced);
    }
    return std::pair(builder.CreateNot(carry), next);
  });
  const bool isLinearMap = schedule.axes.size() == 1 && schedule.getMapping<FlatMapping>();
  builder.disableUnrolling();
  if (!isLinearMap)
    builder.addLoopHint("llvm.licm.disable");
}

void GpuEmitter::emitThreadLoops() {
  if (schedule.reductionArray) {
    uint32_t maxValueBytes = variantInfo.gridReductionBytes;
    for (const Loop *loop : teams.loops)
      maxValueBytes = std::max(
          {maxValueBytes, Reducer(builder, loop->reductions).getSize(), abi::broadcastBytes});
    initializePrivateCopy(
        getSharedMemory(variantInfo.sharedBytes +
                        abi::getReductionBufferBytes(maxValueBytes, abi::maxWaves)),
        getLinearThreadId(), getThreadCount());
    emitBarrier();
  }
  emitGridStrideLoop();
  if (schedule.reductionArray) {
    emitBarrier();
    mergePrivateCopy(getLinearThreadId(), getThreadCount());
  }
}

Value *GpuEmitter::emitGridReduction(Value *value) {
  if (!teams.loops.empty()) // team reductions use the same shared memory
    emitBarrier();
  return callGridReduction("loopgrid_grid_reduce", value);
}

Value *GpuEmitter::callGridReduction(StringRef name, Value *value) {
  return builder.callRuntime(name, builder.getInt1Ty(),
                             {value, rootReducer.packValues(rootStartValues),
                              builder.getInt32(rootReducer.getSize() / 4),
                              rootReducer.getCombiner(), loadHeaderSlot(abi::ScratchSlot),
                              loadHeaderSlot(abi::CountersSlot), getReductionMemory()});
}

void GpuEmitter::emitInLastBlock(Value *flags, BlockBody body) {
  Value *variable = builder.createEntryAlloca(flags->getType());
  builder.CreateStore(flags, variable);
  // A row of more lanes than a wave is the whole block.
  builder.callRuntime(
      "loopgrid_row_broadcast", nullptr,
      {variable, builder.getInt32(1), builder.getInt32(UINT32_MAX), getReductionMemory()});
  flags = builder.CreateLoad(flags->getType(), variable);
  builder.createIf(builder.CreateIsNotNull(flags), [&] {
    body(flags, getLinearThreadId(), getThreadCount());
    emitBarrier();
  });
}

void GpuEmitter::reduceBlockInOrder(Value *value, Reducer &reducer) {
  variantInfo.teamReductionBytes = std::max(variantInfo.teamReductionBytes, reducer.getSize());
  builder.callRuntime("loopgrid_block_reduce_in_order", nullptr,
                      {value, builder.getInt32(reducer.getSize() / 4), reducer.getCombiner(),
                       getReductionMemory()});
}

void GpuEmitter::emitCompletionSignal(bool isSingleThread) {
  if (isSingleThread)
    builder.callRuntime("loopgrid_announce", nullptr, loadHeaderSlot(abi::CompletionFlagSlot));
  else
    builder.callRuntime(
        "loopgrid_announce_last", nullptr,
        {loadHeaderSlot(abi::CompletionFlagSlot),
         builder.CreateConstGEP1_32(builder.getInt32Ty(), loadHeaderSlot(abi::CountersSlot),
                                    abi::counterCount)});
}

Value *GpuEmitter::emitPhase(const Loop &loop, IterationList iterations, Value *team,
                             Value *teamCount, function_ref<Value *()> emitPhaseLoop) {
  const size_t phase = find(teams.phaseLoops, &loop) - teams.phaseLoops.begin();
  if (phase >= variantInfo.extraPhases) {
    emitPhaseLoop();
    return builder.getTrue();
  }
  uint64_t pitch = 0;
  for (const Loop *phaseLoop : drop_end(teams.phaseLoops))
    pitch = std::max<uint64_t>(
        pitch, alignTo(Reducer(builder, phaseLoop->reductions, iterations.size()).getSize(), 16));
  Value *teamIndex = builder.CreateAdd(builder.CreateMul(getBlockIdInPlane(), teamCount), team);
  Value *address = builder.CreatePtrAdd(
      loadHeaderSlot(abi::PrivateSlot),
      builder.createMulImm(
          builder.createAddImm(builder.createMulImm(teamIndex, variantInfo.extraPhases), phase),
          pitch));

  const Reducer reducer(builder, loop.reductions, iterations.size());
  Value *isSplit = builder.CreateICmpUGT(getGridSize(2), one);
  Value *isComputed =
      builder.CreateICmpUGT(loadHeaderSlot(abi::PhaseSlot), builder.getInt64(phase));
  const Values finalValues = builder.createIfElse(
      isComputed, [&] { return reducer.loadValues(address); },
      [&] {
        Value *storesTotals = emitPhaseLoop();
        Values values = getPhiValues(reducer.getPhis(), iterations);
        builder.createIf(builder.CreateAnd(isSplit, storesTotals),
                         [&] { reducer.storeValues(values, address); });
        return values;
      });
  setPhiValues(reducer.getPhis(), iterations, finalValues);
  return builder.CreateOr(isComputed, builder.CreateNot(isSplit));
}

Value *GpuEmitter::emitSplitReduction(Value *value, ValueList start, Reducer &reducer, Value *team,
                                      Value *teamCount, Value *lane, Value *laneCount,
                                      function_ref<void()> emitReduction) {
  auto emitGather = [&] {
    Value *group = getBlockIdInPlane();
    Value *partOffset = builder.CreateMul(group, builder.CreateMul(getGridSize(2), teamCount));
    Value *isLast = builder.callRuntime(
        "loopgrid_gather_parts", builder.getInt1Ty(),
        {value, reducer.packValues(start), builder.getInt32(reducer.getSize() / 4),
         reducer.getCombiner(), builder.truncateToI32(team), builder.truncateToI32(teamCount),
         builder.truncateToI32(lane), builder.truncateToI32(laneCount),
         builder.truncateToI32(getBlockId(2)), builder.truncateToI32(getGridSize(2)),
         builder.CreatePtrAdd(loadHeaderSlot(abi::ScratchSlot),
                              builder.createMulImm(partOffset, alignTo(reducer.getSize(), 8))),
         builder.CreateGEP(builder.getInt32Ty(), loadHeaderSlot(abi::CountersSlot), group),
         getReductionMemory()});
    builder.createIf(isLast, emitReduction);
    return Values{isLast};
  };
  return builder
      .createIfElse(builder.CreateICmpUGT(getGridSize(2), one), emitGather,
                    [&] { return Values{builder.getTrue()}; })
      .front();
}

} // namespace loopgrid
