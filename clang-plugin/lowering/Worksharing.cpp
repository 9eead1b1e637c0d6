// The part of `BandEmitter` that emits one thread's iterations of a workshared loop.
#include "lowering/BandEmitter.h"

#include "schedule/Band.h"

using namespace llvm;

namespace loopgrid {

Values BandEmitter::getStartValues(const Loop &loop, ArrayRef<UnrolledIteration> iterations,
                                   const Reducer &reducer) {
  Values values;
  for (const UnrolledIteration &iteration : iterations)
    append_range(values, reducer.getStartValues([&](PHINode *phi) {
      return mapValue(iteration, phi->getIncomingValueForBlock(loop.ir->getLoopPreheader()));
    }));
  return values;
}

Coarsening BandEmitter::getCoarsening(const Loop &loop) const {
  if (is_contained(teams.loops, &loop))
    return teams.coarsening;
  const auto *rows = schedule.getMapping<RowTeamMapping>();
  return rows && &loop == rows->unrollAndJamLoop ? RowTeamMapping::jamCoarsening : Coarsening();
}

Values BandEmitter::emitPartialReductions(const Loop &loop, ArrayRef<UnrolledIteration> iterations,
                                          const Reducer &reducer, ValueList indices,
                                          ValueList partials) {
  SmallVector<UnrolledIteration, 0> unrolled;
  Values next(partials);
  for (auto [unrollIndex, index] : enumerate(indices))
    for (const UnrolledIteration &outer : iterations) {
      UnrolledIteration &iteration = unrolled.emplace_back(outer);
      iteration.valueMap[loop.inductionVariable] = index;
      if (const unsigned offset = unrollIndex % getCoarsening(loop).vectorWidth; indices.size() > 1)
        iteration.splitIndices[loop.inductionVariable] = {indices[unrollIndex - offset], offset};
    }
  setPhiValues(reducer.getPhis(), unrolled, partials);
  emitBlocks(getUnconditionalBlocks(nest, &loop), loop.ir->getHeader(), unrolled);
  Value **field = next.begin();
  for (const UnrolledIteration &iteration : unrolled) {
    ValueList flags = assignedFlags[&loop];
    for (const PHINode *phi : reducer.getPhis()) {
      *field = phi ? mapValue(iteration, phi->getIncomingValueForBlock(loop.ir->getLoopLatch()))
                   : builder.CreateSelect(mapValue(iteration, flags.consume_front()),
                                          mapValue(iteration, loop.inductionVariable), *field);
      ++field;
    }
  }
  return next;
}

/// An out-of-bounds vector is clamped to the last one and its results are discarded. A loop without
/// side effects is then branch-free, and CSE reuses its loads and arithmetic in later loops.
Values BandEmitter::emitSingleStep(const Loop &loop, IterationList iterations,
                                   const Reducer &reducer, Value *lane, Value *laneCount) {
  const Coarsening coarsening = teams.coarsening;
  Value *end = loader.getCopy(teams.loops.front()->tripCount);
  const Values start = getStartValues(loop, iterations, reducer);
  Values identities;
  for ([[maybe_unused]] const unsigned unrollIndex : seq(coarsening.vectorWidth))
    append_range(identities, start);
  Values combined = start;
  for (unsigned firstUnrollIndex = 0; firstUnrollIndex < coarsening.factor;
       firstUnrollIndex += coarsening.vectorWidth) {
    Value *first =
        getIterationIndex({builder.createMulImm(lane, coarsening.vectorWidth), laneCount, end},
                          coarsening, builder.getInt64(firstUnrollIndex));
    Value *inBounds = builder.CreateICmpULT(first, end);
    Values indices = {builder.createUMin(
        first, builder.CreateSub(end, builder.getInt64(coarsening.vectorWidth)))};
    for (const unsigned offset : seq(1U, coarsening.vectorWidth))
      indices.push_back(builder.createAddImm(indices.front(), offset));
    auto emitVector = [&] {
      const Values results = emitPartialReductions(loop, iterations, reducer, indices, identities);
      Values next = combined;
      for (const unsigned unrollIndex : seq(coarsening.vectorWidth))
        next = reducer.combineValues(
            next, ValueList(results).slice(unrollIndex * combined.size(), combined.size()));
      return next;
    };
    if (hasSideEffects(loop))
      combined = builder.createIfElse(inBounds, emitVector, [&] { return combined; });
    else
      for (auto [field, next] : enumerate(emitVector()))
        combined[field] = builder.CreateSelect(inBounds, next, combined[field]);
  }
  return combined;
}

std::pair<Value *, Value *> BandEmitter::getPartBounds(Value *tripCount, Value *part,
                                                       Value *partCount, uint64_t granularity) {
  if (!partCount)
    return {zero, tripCount};
  Value *size = builder.createAlignTo(builder.createCeilDiv(tripCount, partCount), granularity);
  return {builder.CreateMul(part, size),
          builder.createUMin(tripCount, builder.CreateMul(builder.createAddImm(part, 1), size))};
}

Values BandEmitter::emitWorksharingLoop(const Loop &loop, IterationList iterations,
                                        const Reducer &reducer, Value *lane, Value *laneCount,
                                        Value *part, Value *partCount) {
  constexpr uint64_t teamGranularity = 64;
  const bool isTeamLoop = is_contained(teams.loops, &loop);
  const auto *rows = schedule.getMapping<RowTeamMapping>();
  if (rows && rows->isSingleStep && isTeamLoop)
    return emitSingleStep(loop, iterations, reducer, lane, laneCount);
  const Coarsening coarsening = getCoarsening(loop);
  const auto [partBegin, end] = getPartBounds(mapValue(iterations.front(), loop.tripCount), part,
                                              partCount, isTeamLoop ? teamGranularity : 1);
  Value *begin = builder.CreateAdd(builder.createMulImm(lane, coarsening.vectorWidth), partBegin);
  auto emitAtIndices = [&](ValueList indices, ValueList partials) {
    return emitPartialReductions(loop, iterations, reducer, indices, partials);
  };
  const Values start = getStartValues(loop, iterations, reducer);
  if (coarsening.factor == 1)
    return builder.createFor(begin, end, laneCount, start, emitAtIndices);

  // The full-step loops carry their index, which is where the next loop starts.
  Values carried = {begin};
  for ([[maybe_unused]] const unsigned unrollIndex : seq(coarsening.factor))
    append_range(carried, start);
  // Unless the offsets are constants, strength reduction would keep a pointer in registers for each
  // array and iteration. It does not rewrite a clamped index.
  const bool clampsIndex = rows && !isa<Constant>(laneCount);
  auto emitFullSteps = [&](unsigned factor) {
    Value *lastOffset =
        getIterationIndex({zero, laneCount, end}, coarsening, builder.getInt64(factor - 1));
    Value *step = builder.createMulImm(laneCount, factor);
    carried = builder.createFor(
        carried.front(), builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, end, lastOffset), step,
        carried, [&](Value *, ValueList values) {
          Value *first = values.front();
          Values indices;
          for (const unsigned unrollIndex : seq(factor))
            indices.push_back(getIterationIndex({first, laneCount, end}, coarsening,
                                                builder.getInt64(unrollIndex)));
          Values next = emitAtIndices(indices, values.drop_front());
          Value *after = builder.CreateNUWAdd(first, step);
          next.insert(next.begin(), clampsIndex ? builder.createUMin(after, end) : after);
          return next;
        });
    builder.disableUnrolling();
  };
  emitFullSteps(coarsening.factor);
  // The remainder loop serializes its loads, whose latency would dominate in a short row.
  if (const unsigned halfFactor = coarsening.factor / 2;
      halfFactor >= std::max(coarsening.vectorWidth, 2U))
    emitFullSteps(halfFactor);

  Values combined(ValueList(carried).slice(1, start.size()));
  for (const unsigned unrollIndex : seq(1U, coarsening.factor))
    combined = reducer.combineValues(
        combined, ValueList(carried).slice(1 + unrollIndex * start.size(), start.size()));
  combined = builder.createFor(
      carried.front(), end, builder.createMulImm(laneCount, coarsening.vectorWidth), combined,
      [&](Value *first, ValueList previous) {
        if (coarsening.vectorWidth == 1)
          return emitAtIndices(first, previous);
        Values after = builder.createFor(
            first, builder.createUMin(end, builder.createAddImm(first, coarsening.vectorWidth)),
            one, previous, emitAtIndices);
        builder.disableUnrolling();
        return after;
      });
  builder.disableUnrolling();
  return combined;
}

void BandEmitter::finalizeReductions(const Loop &loop, IterationList iterations,
                                     const Reducer &reducer, ValueList totals) {
  const size_t fieldCount = reducer.getPhis().size();
  for (auto [index, iteration] : enumerate(iterations))
    setPhiValues(
        reducer.getPhis(), iteration,
        reducer.getFinalValues(totals.slice(index * fieldCount, fieldCount), [&](PHINode *phi) {
          return mapValue(iteration, phi->getIncomingValueForBlock(loop.ir->getLoopPreheader()));
        }));
}

} // namespace loopgrid
