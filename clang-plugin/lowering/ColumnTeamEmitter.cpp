// Emits a kernel in which the threads along y workshare each iteration's inner loops, while those
// along x run consecutive iterations. The block is convergent at each reduction.
#include "lowering/Emitters.h"
#include "lowering/GpuEmitter.h"
#include "schedule/Band.h"

using namespace llvm;

namespace loopgrid {
namespace {

class ColumnTeamEmitter : public GpuEmitter {
public:
  using GpuEmitter::GpuEmitter;

private:
  bool needsConvergentSteps() const override { return true; }
  Value *emitIsLeader() { return builder.CreateIsNull(getThreadId(1)); }

  void emitBlockStep(ArrayRef<IndexRange> ranges) override {
    auto iterations = createIterations(ranges, true);
    emitRemainingBlocks(bodyBlocks, teams.loops, iterations);
  }

  void emitRemainingBlocks(ArrayRef<BasicBlock *> blocks, ArrayRef<const Loop *> loops,
                           IterationList iterations) {
    const Loop &loop = *loops.consume_front();
    BasicBlock *header = loop.ir->getHeader();
    const ArrayRef<BasicBlock *> precedingBlocks =
        blocks.take_until([&](BasicBlock *block) { return block == header; });
    blocks = blocks.drop_front(precedingBlocks.size() + 1);
    isInSerialCode = true;
    for (UnrolledIteration &iteration : iterations)
      emitPredicatedBlocks(iteration.inBoundsPredicate, precedingBlocks, header, iteration);
    isInSerialCode = false;
    Value *hasTotal = nullptr;
    Value *continues = emitPhase(loop, iterations, getThreadId(0), getBlockSize(0), [&] {
      return hasTotal = builder.CreateAnd(emitTeamLoop(loop, iterations), emitIsLeader());
    });
    if (!loops.empty())
      return builder.createIf(continues, [&] { emitRemainingBlocks(blocks, loops, iterations); });
    for (UnrolledIteration &iteration : iterations)
      emitBodyEpilogue(builder.CreateAnd(iteration.inBoundsPredicate, hasTotal), blocks, iteration);
  }

  Value *emitTeamLoop(const Loop &loop, IterationList iterations) {
    Reducer reducer(builder, loop.reductions, iterations.size());
    if (hasSideEffects(loop))
      emitBarrier();
    const Values partials = builder.createIfElse(
        iterations.front().inBoundsPredicate,
        [&] {
          return emitWorksharingLoop(loop, iterations, reducer, getThreadId(1), getBlockSize(1),
                                     getBlockId(2), teams.isSplit ? getGridSize(2) : nullptr);
        },
        [] { return Values(); });
    if (hasSideEffects(loop))
      emitBarrier();
    if (partials.empty())
      return builder.getTrue();

    variantInfo.teamReductionBytes = std::max(variantInfo.teamReductionBytes, reducer.getSize());
    Value *value = reducer.packFrozenValues(partials);
    auto emitReduction = [&] {
      builder.callRuntime("loopgrid_column_reduce", nullptr,
                          {value, builder.getInt32(reducer.getSize() / 4), reducer.getCombiner(),
                           getReductionMemory()});
    };
    emitReduction();
    Value *hasTotal = teams.isSplit
                          ? emitSplitReduction(value, getStartValues(loop, iterations, reducer),
                                               reducer, getThreadId(0), getBlockSize(0),
                                               getThreadId(1), getBlockSize(1), emitReduction)
                          : builder.getTrue();
    finalizeReductions(loop, iterations, reducer, reducer.loadValues(value));
    if (is_contained(map_range(loop.reductions, std::mem_fn(&Reduction::ordering)),
                     Reduction::Ordering::Replay)) {
      for (UnrolledIteration &iteration : iterations)
        emitReplays(loop, iteration, builder.CreateAnd(iteration.inBoundsPredicate, hasTotal));
      emitBarrier(); // later code may write what a replay reads
    }
    return hasTotal;
  }

  Value *emitInstruction(Instruction &instruction, UnrolledIteration &iteration) override {
    const Access *access = nest.getAccess(&instruction);
    if (!isInSerialCode || !isa<StoreInst>(instruction) || !access ||
        access->array->kind == Array::Kind::Private)
      return GpuEmitter::emitInstruction(instruction, iteration);
    builder.createIf(emitIsLeader(), [&] { GpuEmitter::emitInstruction(instruction, iteration); });
    return nullptr;
  }

  bool isInSerialCode = false;
};

} // namespace

void emitKernel(const ColumnTeamMapping &, Kernel &kernel, KernelArguments &arguments) {
  ColumnTeamEmitter(kernel, arguments).emitKernel();
}

} // namespace loopgrid
