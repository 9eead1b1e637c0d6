// Emits the function that each CPU thread runs.
#include "lowering/BandEmitter.h"
#include "lowering/Emitters.h"
#include "schedule/AccessPatterns.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Returns true if `loop` is innermost and has only floating-point min/max reductions.
bool isFloatMinMaxLoop(const Loop &loop) {
  return loop.children.empty() && !loop.reductions.empty() &&
         all_of(loop.reductions, [](const Reduction &reduction) {
           return is_contained({ReductionOperator::Min, ReductionOperator::Max}, reduction.op) &&
                  !reduction.hasOrdinal() && reduction.key->getType()->isFloatingPointTy();
         });
}

/// Such calls are scalarized. Under `-ffast-math` a vector library may implement them.
bool callsScalarLibrary(const Loop &loop) {
  return any_of(loop.ir->blocks(), [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &instruction) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      return call && isa<FPMathOperator>(call) && !call->hasApproxFunc() &&
             !isa<IntrinsicInst>(call);
    });
  });
}

/// The band is divided into rectangular chunks, whose static assignment to threads depends only on
/// the thread count. Reductions are therefore bitwise reproducible.
class CpuEmitter : public BandEmitter {
public:
  using BandEmitter::BandEmitter;

private:
  Value *getThreadId() {
    return emitInEntryBlock([&] { return builder.extendToI64(builder.getFunction().getArg(1)); });
  }
  Value *getThreadCount() {
    return emitInEntryBlock([&] { return builder.extendToI64(builder.getFunction().getArg(2)); });
  }
  Value *getPrivateSliceIndex() override { return getThreadId(); }

  Value *emitThreadReduction(Value *value, Reducer &reducer, Value *scratch,
                             Value *arrivalCounter) {
    return builder.callRuntime("loopgrid_gather_threads", builder.getInt1Ty(),
                               {value, builder.getInt32(reducer.getSize()), reducer.getCombiner(),
                                builder.truncateToI32(getThreadId()),
                                builder.truncateToI32(getThreadCount()), scratch, arrivalCounter});
  }

  Value *emitGridReduction(Value *value) override {
    return emitThreadReduction(value, rootReducer, loadHeaderSlot(abi::ScratchSlot),
                               loadHeaderSlot(abi::CountersSlot));
  }

  void emitInLastBlock(Value *flags, BlockBody body) override {
    builder.createIf(builder.CreateIsNotNull(flags), [&] { body(flags, zero, one); });
  }

  void emitThreadLoops() override {
    if (schedule.reductionArray) {
      Value *copyOffset = builder.CreateAdd(
          builder.createMulImm(getThreadCount(),
                               alignTo(variantInfo.gridReductionBytes, abi::cacheLineBytes)),
          builder.CreateMul(getThreadId(),
                            builder.createAlignTo(loadHeaderSlot(abi::ArrayReductionBytesSlot),
                                                  abi::cacheLineBytes)));
      initializePrivateCopy(builder.CreatePtrAdd(loadHeaderSlot(abi::ScratchSlot), copyOffset),
                            zero, one);
    }
    if (teams.loops.empty())
      emitChunkLoop();
    else
      emitChunk({zero}, {getExtent(schedule.axes.front())});
    if (schedule.reductionArray)
      mergePrivateCopy(zero, one);
    rewriteMinMaxIntrinsics();
  }

  /// `minimumnum` and `maximumnum` also ignore NaNs, and the vectorizer accepts them as reductions.
  void rewriteMinMaxIntrinsics() {
    for (Instruction &instruction : instructions(builder.getFunction())) {
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      const Intrinsic::ID kind = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
      if ((kind == Intrinsic::minnum || kind == Intrinsic::maxnum) && call->hasNoSignedZeros())
        call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
            call->getModule(),
            kind == Intrinsic::minnum ? Intrinsic::minimumnum : Intrinsic::maximumnum,
            call->getType()));
    }
  }

  void emitChunkLoop() {
    constexpr uint64_t chunksPerThread = 16;
    // Outer axes are divided first, and the contiguous one only if that gives too few chunks.
    const size_t axisCount = schedule.axes.size();
    Values extents(axisCount), sizes(axisCount), chunkCounts(axisCount);
    Value *requestedCount =
        builder.CreateSelect(builder.CreateICmpEQ(getThreadCount(), one), one,
                             builder.createMulImm(getThreadCount(), chunksPerThread));
    Value *chunkCount = one;
    for (const size_t axis : reverse(seq(axisCount))) {
      extents[axis] = getExtent(schedule.axes[axis]);
      Value *size = builder.createCeilDiv(
          extents[axis],
          builder.createCeilDiv(requestedCount, builder.createUMax(chunkCount, one)));
      size = builder.createAlignTo(builder.createUMax(size, one),
                                   schedule.axes[axis].coarsening.factor);
      sizes[axis] = axis < 2 && mapping.cacheTileSize.at(axis) != 0
                        ? builder.getInt64(mapping.cacheTileSize.at(axis))
                        : size;
      if (axis == 1 && mapping.cacheTileSize[1] != 0)
        sizes[axis] = builder.createUMin(sizes[axis], builder.createMulImm(size, chunksPerThread));
      // Without `freeze`, these divisions make the optimizer fail to compute trip counts.
      sizes[axis] = builder.CreateFreeze(sizes[axis]);
      chunkCounts[axis] = builder.CreateFreeze(builder.createCeilDiv(extents[axis], sizes[axis]));
      chunkCount = builder.CreateMul(chunkCount, chunkCounts[axis]);
    }
    auto getFirstChunk = [&](Value *thread) {
      return builder.CreateUDiv(builder.CreateMul(chunkCount, thread), getThreadCount());
    };
    builder.createFor(
        mapping.isCyclic ? getThreadId() : getFirstChunk(getThreadId()),
        mapping.isCyclic ? chunkCount : getFirstChunk(builder.createAddImm(getThreadId(), 1)),
        mapping.isCyclic ? getThreadCount() : one, [&](Value *chunk) {
          Values begins, ends;
          for (auto [extent, size, countOnAxis] : zip(extents, sizes, chunkCounts)) {
            begins.push_back(builder.CreateMul(builder.CreateURem(chunk, countOnAxis), size));
            ends.push_back(builder.createUMin(builder.CreateAdd(begins.back(), size), extent));
            chunk = builder.CreateUDiv(chunk, countOnAxis);
          }
          emitChunk(begins, ends);
        });
  }

  void emitChunk(ValueList begins, ValueList ends, SmallVector<IndexRange> ranges = {}) {
    if (begins.empty())
      return emitStep(ranges);
    const Axis &axis = schedule.axes[begins.size() - 1];
    const bool isVectorLoop = begins.size() == 1 && axis.coarsening.factor == 1;
    if (isVectorLoop)
      accessGroups.push_back(MDNode::getDistinct(builder.getContext(), {}));
    builder.createFor(begins.back(), ends.back(), builder.getInt64(axis.coarsening.factor),
                      [&](Value *index) {
                        ranges.insert(ranges.begin(), {index, one, ends.back()});
                        emitChunk(begins.drop_back(), ends.drop_back(), ranges);
                      });
    if (isVectorLoop)
      builder.addLoopHint("llvm.loop.parallel_accesses", accessGroups.pop_back_val());
  }

  void emitLoop(const Loop &loop, IterationList iterations) override {
    if (!loop.isParallel || isFullyUnrolled(loop))
      return BandEmitter::emitLoop(loop, iterations);
    accessGroups.push_back(MDNode::getDistinct(builder.getContext(), {}));
    if (isFloatMinMaxLoop(loop))
      emitMinMaxLoop(loop, iterations);
    else
      BandEmitter::emitLoop(loop, iterations);
    builder.addLoopHint("llvm.loop.parallel_accesses", accessGroups.pop_back_val());
    if (callsScalarLibrary(loop))
      builder.addLoopHint("llvm.loop.vectorize.width",
                          ConstantAsMetadata::get(builder.getInt32(1)));
  }

  /// Each iteration starts from the start values, and a vectorizable operator combines the results.
  void emitMinMaxLoop(const Loop &loop, IterationList iterations) {
    const Reducer reducer(builder, loop.reductions, iterations.size());
    const Values start = getStartValues(loop, iterations, reducer);
    const Values totals = builder.createFor(
        zero, mapValue(iterations.front(), loop.tripCount), one, start,
        [&](Value *index, ValueList partials) {
          return reducer.combineValues(
              partials, emitPartialReductions(loop, iterations, reducer, index, start));
        });
    finalizeReductions(loop, iterations, reducer, totals);
    for (UnrolledIteration &iteration : iterations)
      emitReplays(loop, iteration, builder.getTrue());
  }

  /// Marks accesses as parallel for the vectorizer, except private ones, which iterations reuse.
  Value *emitInstruction(Instruction &instruction, UnrolledIteration &iteration) override {
    Value *copy = BandEmitter::emitInstruction(instruction, iteration);
    if (isa<LoadInst, StoreInst>(copy) && !accessGroups.empty() &&
        none_of(nest.accesses, [&](const Access &access) {
          return access.instruction == &instruction &&
                 (access.array->kind == Array::Kind::Private ||
                  access.array->kind == Array::Kind::Unknown);
        }))
      cast<Instruction>(copy)->setMetadata(LLVMContext::MD_access_group, accessGroups.back());
    return copy;
  }

  /// With a team loop, each thread runs every iteration of the band and one part of the team loop.
  void emitIterations(IterationList iterations) override {
    if (teams.loops.empty())
      return BandEmitter::emitIterations(iterations);
    const Loop &loop = *teams.loops.front();
    const size_t loopIndex = find(bodyBlocks, loop.ir->getHeader()) - bodyBlocks.begin();
    emitBlocks(ArrayRef(bodyBlocks).take_front(loopIndex), bodyBlocks[loopIndex], iterations);
    Reducer reducer(builder, loop.reductions, iterations.size());
    Value *value = reducer.packValues(
        emitWorksharingLoop(loop, iterations, reducer, zero, one, getThreadId(), getThreadCount()));
    variantInfo.teamReductionBytes = Reducer(builder, loop.reductions).getSize();
    Value *rootIndex = mapValue(iterations.front(), nest.root->inductionVariable);
    Value *scratchOffset =
        builder.createMulImm(builder.CreateMul(rootIndex, getThreadCount()),
                             alignTo(variantInfo.teamReductionBytes, abi::cacheLineBytes));
    Value *hasTotal = emitThreadReduction(
        value, reducer, builder.CreatePtrAdd(loadHeaderSlot(abi::ScratchSlot), scratchOffset),
        builder.CreateGEP(builder.getInt32Ty(), loadHeaderSlot(abi::CountersSlot), rootIndex));
    finalizeReductions(loop, iterations, reducer, reducer.loadValues(value));
    for (UnrolledIteration &iteration : iterations)
      emitReplays(loop, iteration, hasTotal);
    for (UnrolledIteration &iteration : iterations)
      emitBodyEpilogue(hasTotal, ArrayRef(bodyBlocks).drop_front(loopIndex + 1), iteration);
  }

  const CpuMapping &mapping = std::get<CpuMapping>(schedule.mapping);
  SmallVector<MDNode *> accessGroups; ///< one for each open parallel loop
};

} // namespace

void emitKernel(const CpuMapping &, Kernel &kernel, KernelArguments &arguments) {
  CpuEmitter(kernel, arguments).emitKernel();
}

} // namespace loopgrid
