// Code common to GPU and CPU kernels: a thread's steps through the band, worksharing of team loops,
// partial reductions and private memory.
#pragma once

#include "lowering/ArrayReduction.h"
#include "lowering/BodyEmitter.h"
#include "lowering/Kernels.h"
#include "lowering/Reducer.h"

namespace loopgrid {

/// A thread's iterations in one step of an axis or a team loop. All fields are `i64`.
struct IndexRange {
  llvm::Value *first;       ///< the index of its first iteration
  llvm::Value *threadCount; ///< of the threads that share the step
  llvm::Value *end;
};

/// The first index on an axis that has iterations, and the number of indices from it.
struct AxisRange {
  llvm::Value *first, *extent;
};
AxisRange emitAxisRange(StructuredIRBuilder &builder, const Schedule &schedule, const Axis &axis,
                        llvm::function_ref<llvm::Value *(llvm::Value *)> getValue);

class BandEmitter : public BodyEmitter {
public:
  BandEmitter(Kernel &kernel, KernelArguments &arguments);
  void emitKernel();

protected:
  /// Emits the loops over the thread's iterations of the band.
  virtual void emitThreadLoops() = 0;
  /// Reduces `value` over all threads. Returns an `i1` that is true in the thread with the total.
  virtual llvm::Value *emitGridReduction(llvm::Value *value) = 0;
  /// After `emitGridReduction`: if the `i32` `flags` of the thread with the total are not zero,
  /// runs `body` with them in each thread of its block. Other threads pass zero.
  using BlockBody =
      llvm::function_ref<void(llvm::Value *flags, llvm::Value *lane, llvm::Value *laneCount)>;
  virtual void emitInLastBlock(llvm::Value *flags, BlockBody body) = 0;
  /// In a `BlockBody`: reduces `value` over the block in thread order, into the first thread.
  virtual void reduceBlockInOrder(llvm::Value * /*value*/, Reducer & /*reducer*/) {}
  /// Signals completion, from the thread that wrote the results if `isSingleThread`, or from all.
  virtual void emitCompletionSignal(bool /*isSingleThread*/) {}
  /// Returns the index of the thread's slice of `abi::PrivateSlot`.
  virtual llvm::Value *getPrivateSliceIndex() = 0;
  /// Emits `iterations`, which are all in bounds.
  virtual void emitIterations(IterationList iterations);
  llvm::Value *emitInstruction(llvm::Instruction &instruction,
                               UnrolledIteration &iteration) override;

  AxisRange getAxisRange(const Axis &axis);
  llvm::Value *getExtent(const Axis &axis) { return getAxisRange(axis).extent; }
  /// Creates one step's iterations, with their indices and start values. `ranges` has one per axis.
  llvm::SmallVector<UnrolledIteration, 0> createIterations(llvm::ArrayRef<IndexRange> ranges,
                                                           bool checksBounds);
  /// Emits one step: interleaved if all iterations are in bounds, and otherwise as a loop.
  void emitStep(llvm::ArrayRef<IndexRange> ranges);
  /// If `condition`, runs the body's trailing `blocks` and accumulates the reductions.
  void emitBodyEpilogue(llvm::Value *condition, llvm::ArrayRef<llvm::BasicBlock *> blocks,
                        IterationList iterations);

  /// Emits the iterations of `loop` assigned to `lane` of `laneCount`, within `part` of `partCount`
  /// if non-null. Returns the partial results for `reducer`, which has a copy per iteration.
  Values emitWorksharingLoop(const Loop &loop, IterationList iterations, const Reducer &reducer,
                             llvm::Value *lane, llvm::Value *laneCount, llvm::Value *part = nullptr,
                             llvm::Value *partCount = nullptr);
  /// Emits the body of `loop` at `indices` for all `iterations`, each from its own entries of
  /// `partials`. Returns `partials` with those entries updated.
  Values emitPartialReductions(const Loop &loop, llvm::ArrayRef<UnrolledIteration> iterations,
                               const Reducer &reducer, ValueList indices, ValueList partials);
  /// Returns the bounds of `part` of `partCount`, or of the whole loop if `partCount` is null.
  std::pair<llvm::Value *, llvm::Value *> getPartBounds(llvm::Value *tripCount, llvm::Value *part,
                                                        llvm::Value *partCount,
                                                        uint64_t granularity);
  Values getStartValues(const Loop &loop, llvm::ArrayRef<UnrolledIteration> iterations,
                        const Reducer &reducer);
  /// Sets the final values of `loop` in `iterations` from the team's `totals`.
  void finalizeReductions(const Loop &loop, IterationList iterations, const Reducer &reducer,
                          ValueList totals);
  /// After `finalizeReductions` with the totals of the whole loop: if `hasTotal`, recomputes each
  /// reduction whose data require it, and then runs `afterReplay`.
  void emitReplays(const Loop &loop, UnrolledIteration &iteration, llvm::Value *hasTotal,
                   llvm::function_ref<void()> afterReplay = nullptr);

  /// Fills the private copy of the reduction array at `address`, using `laneCount` threads.
  void initializePrivateCopy(llvm::Value *address, llvm::Value *lane, llvm::Value *laneCount);
  void mergePrivateCopy(llvm::Value *lane, llvm::Value *laneCount) {
    privateCopy->mergeIntoArray(lane, laneCount);
  }

  llvm::Value *loadHeaderSlot(abi::HeaderSlot slot);
  llvm::BasicBlock *getBodyEnd() const { return schedule.band.back()->ir->getHeader(); }

  const TeamMapping &teams;
  abi::VariantInfo &variantInfo; ///< receives the buffer sizes that are computed during emission
  llvm::SmallVector<llvm::BasicBlock *> bodyBlocks;
  Reducer rootReducer;
  Values rootStartValues;
  llvm::Value *accumulator = nullptr; ///< the thread's partial result for `rootReducer`

private:
  void setInductionVariables(const Axis &axis, llvm::Value *index, UnrolledIteration &iteration);
  UnrolledIteration createInitialIteration();
  void emitRemainderLoop(llvm::ArrayRef<IndexRange> ranges, size_t axisIndex,
                         UnrolledIteration iteration);
  llvm::Value *getIterationIndex(const IndexRange &range, Coarsening coarsening,
                                 llvm::Value *unrollIndex);
  Values emitSingleStep(const Loop &loop, IterationList iterations, const Reducer &reducer,
                        llvm::Value *lane, llvm::Value *laneCount);
  Coarsening getCoarsening(const Loop &loop) const;
  void accumulateIteration(const UnrolledIteration &iteration);
  void bindSpilledArrays();
  void markReplayInputsLive();
  /// Replays a uniform reduction of the root in the last block if `needsReplay`. Returns the final
  /// values of its key and payload, which are otherwise `totals`.
  Values replayInBlock(const Reduction &reduction, llvm::Value *needsReplay, ValueList totals);
  /// The second pass of `Reduction::Ordering::DeferredZeros`, whose total is `signs`.
  void storeDeferredZeros(llvm::Value *signs, llvm::Value *lane, llvm::Value *laneCount);

  std::unique_ptr<PrivatizedReduction> privateCopy;
  /// For each ordinal of the root and of the team loops, whether an iteration assigned it.
  llvm::SmallDenseMap<const Loop *, Values, 2> assignedFlags;
};

/// Emits the total size in bytes of `arrays` in `abi::PrivateSlot`.
llvm::Value *emitPrivateBytes(StructuredIRBuilder &builder, llvm::ArrayRef<const Array *> arrays,
                              llvm::function_ref<llvm::Value *(llvm::Value *)> getValue);

/// Returns the type of `abi::ResultsSlot`: a field for each phi of the epilogue.
llvm::StructType *getResultsType(const Nest &nest);

} // namespace loopgrid
