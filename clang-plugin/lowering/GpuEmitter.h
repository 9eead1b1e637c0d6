// Emits a GPU kernel in which each thread runs whole iterations. The other kinds derive from it.
#pragma once

#include "lowering/BandEmitter.h"

namespace loopgrid {

class GpuEmitter : public BandEmitter {
public:
  using BandEmitter::BandEmitter;

protected:
  /// Emits a grid-stride loop over the band, so that any grid gives the same result.
  void emitThreadLoops() override;
  /// Returns true if all threads of a block must execute each step, even those out of bounds.
  virtual bool needsConvergentSteps() const { return false; }
  virtual void emitBlockStep(llvm::ArrayRef<IndexRange> ranges) { emitStep(ranges); }
  llvm::Value *emitGridReduction(llvm::Value *value) override;
  void emitInLastBlock(llvm::Value *flags, BlockBody body) override;
  void reduceBlockInOrder(llvm::Value *value, Reducer &reducer) override;
  void emitCompletionSignal(bool isSingleThread) override;
  llvm::Value *getPrivateSliceIndex() override;

  // These return `i64` values.
  llvm::Value *getThreadId(int dimension) { return emitQuery("loopgrid_thread_id", dimension); }
  llvm::Value *getBlockId(int dimension) { return emitQuery("loopgrid_block_id", dimension); }
  llvm::Value *getBlockSize(int dimension) { return emitQuery("loopgrid_block_size", dimension); }
  llvm::Value *getGridSize(int dimension) { return emitQuery("loopgrid_grid_size", dimension); }
  llvm::Value *getLinearThreadId();
  llvm::Value *getThreadCount();
  llvm::Value *getLinearBlockId();

  llvm::Value *getSharedMemory(uint64_t offset);
  /// Returns the shared memory for reductions, which follows `variantInfo.sharedBytes`.
  llvm::Value *getReductionMemory() { return getSharedMemory(variantInfo.sharedBytes); }
  void emitBarrier() { builder.callRuntime("loopgrid_block_barrier", nullptr, {}); }

  llvm::Value *callGridReduction(llvm::StringRef name, llvm::Value *value);
  /// With several blocks along z, passes `value` to the last one to arrive, which then runs
  /// `emitReduction` on it again. Returns an `i1` that is true in the block with the total.
  llvm::Value *emitSplitReduction(llvm::Value *value, ValueList start, Reducer &reducer,
                                  llvm::Value *team, llvm::Value *teamCount, llvm::Value *lane,
                                  llvm::Value *laneCount, llvm::function_ref<void()> emitReduction);

  /// Calls `emitPhaseLoop`, which sets the final values of `loop` in `iterations` and returns
  /// whether this thread stores them for its team. If an earlier launch ran `loop`, loads them
  /// instead. Returns an `i1` that is true if this launch continues after `loop`.
  llvm::Value *emitPhase(const Loop &loop, IterationList iterations, llvm::Value *team,
                         llvm::Value *teamCount, llvm::function_ref<llvm::Value *()> emitPhaseLoop);

private:
  llvm::Value *getBlockIdInPlane(); ///< among the blocks with the same z
  llvm::Value *emitQuery(llvm::StringRef name, int dimension);
  void emitGridStrideLoop();
};

} // namespace loopgrid
