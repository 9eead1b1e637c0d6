// Emits a kernel in which the threads along x workshare each iteration's inner loops.
//
// All threads of a team execute the serial code between those loops redundantly, so its values and
// branches are uniform. Only the leader, the first thread, executes its side effects.
#include "lowering/Emitters.h"
#include "lowering/GpuEmitter.h"
#include "schedule/Band.h"
#include "schedule/TeamLoops.h"
#include "support/DeviceFunctions.h"

using namespace llvm;

namespace loopgrid {
namespace {

class RowTeamEmitter : public GpuEmitter {
public:
  using GpuEmitter::GpuEmitter;

private:
  enum class Mode : uint8_t { Serial, Worksharing, LeaderOnly };

  bool needsConvergentSteps() const override { return mapping.isLoadBalanced; }

  Value *getPrivateSliceIndex() override {
    return builder.CreateAdd(builder.CreateMul(getLinearBlockId(), getBlockSize(1)),
                             getThreadId(1));
  }

  void emitThreadLoops() override {
    variantInfo.sharedBytes = needsConvergentSteps() ? 16 : 0;
    variantInfo.teamReductionBytes = abi::broadcastBytes;
    lane = getThreadId(0);
    laneCount = getBlockSize(0);
    GpuEmitter::emitThreadLoops();
  }

  void emitIterations(IterationList iterations) override {
    emitRemainingBlocks(0, iterations.front());
  }

  void emitRemainingBlocks(size_t first, UnrolledIteration &iteration) {
    hasTotal = builder.getTrue();
    for (const Loop *phase : ArrayRef(teams.phaseLoops).take_front(variantInfo.extraPhases))
      if (const size_t nextIndex =
              find(bodyBlocks, phase->ir->getHeader()) - bodyBlocks.begin() + 1;
          nextIndex > first) {
        emitBlocks(ArrayRef(bodyBlocks).slice(first, nextIndex - first), bodyBlocks[nextIndex],
                   iteration);
        return builder.createIf(continues, [&] { emitRemainingBlocks(nextIndex, iteration); });
      }
    // After the last team loop, only the leader executes the body.
    const auto *epilogue =
        std::find_if(bodyBlocks.begin() + first, bodyBlocks.end(), [&](const BasicBlock *block) {
          return none_of(teams.loops, [&](const Loop *loop) {
            return nest.dominators.dominates(block, loop->ir->getHeader());
          });
        });
    emitBlocks({bodyBlocks.begin() + first, epilogue}, *epilogue, iteration);
    // Other threads may still be reading memory that the leader is about to write.
    if (!isCombiningLoop(*nest.getLoopFor(*std::prev(epilogue))))
      emitTeamBarrier();
    mode = Mode::LeaderOnly;
    emitBodyEpilogue(builder.CreateAnd(emitIsLeader(), hasTotal), {epilogue, bodyBlocks.end()},
                     iteration);
    mode = Mode::Serial;
  }

  /// Teams defer their long rows, which the whole block then runs one at a time.
  void emitBlockStep(ArrayRef<IndexRange> ranges) override {
    if (!needsConvergentSteps())
      return emitStep(ranges);
    constexpr uint64_t maxShortRowSteps = 16;
    const Loop &loop = *teams.loops.front();
    const size_t loopIndex = find(bodyBlocks, loop.ir->getHeader()) - bodyBlocks.begin();
    Value *deferredRowMask = getSharedMemory(0);
    builder.createIf(builder.CreateIsNull(getLinearThreadId()),
                     [&] { builder.CreateStore(builder.getInt32(0), deferredRowMask); });
    emitBarrier();
    UnrolledIteration iteration = createIterations(ranges, true).front();
    builder.createIf(iteration.inBoundsPredicate, [&] {
      emitBlocks(ArrayRef(bodyBlocks).take_front(loopIndex), bodyBlocks[loopIndex], iteration);
      builder.createIf(
          builder.CreateICmpULE(mapValue(iteration, loop.tripCount),
                                builder.createMulImm(laneCount, maxShortRowSteps)),
          [&] { emitRemainingBlocks(loopIndex, iteration); },
          [&] {
            builder.createIf(emitIsLeader(), [&] {
              builder.CreateAtomicRMW(
                  AtomicRMWInst::Or, deferredRowMask,
                  builder.CreateShl(builder.getInt32(1), builder.truncateToI32(getThreadId(1))),
                  Align(4), AtomicOrdering::Monotonic);
            });
          });
    });
    emitBarrier();
    Value *deferredRows = builder.CreateLoad(builder.getInt32Ty(), deferredRowMask);
    emitBarrier();

    lane = getLinearThreadId();
    laneCount = getThreadCount();
    builder.createWhile(
        builder.CreateIsNotNull(deferredRows), deferredRows, [&](ValueList pending) {
          SmallVector<IndexRange> row(ranges);
          Value *team =
              builder.CreateBinaryIntrinsic(Intrinsic::cttz, pending.front(), builder.getTrue());
          row.front().first = builder.CreateAdd(
              builder.CreateSub(row.front().first, getThreadId(1)), builder.extendToI64(team));
          emitStep(row);
          Value *remaining = builder.CreateAnd(
              pending.front(), builder.CreateSub(pending.front(), builder.getInt32(1)));
          return std::pair(builder.CreateIsNotNull(remaining), Values{remaining});
        });
    builder.addLoopHint("llvm.licm.disable");
  }

  Value *emitIsLeader() { return builder.CreateIsNull(lane); }
  void emitTeamBarrier() {
    builder.callRuntime("loopgrid_row_barrier", nullptr, builder.truncateToI32(laneCount));
  }

  /// Returns true if the team combines its partial results at the exit of `loop`.
  bool isCombiningLoop(const Loop &loop) const {
    return any_of(teams.loops, [&](const Loop *teamLoop) {
      return &getCombiningLoop(schedule, *teamLoop) == &loop;
    });
  }

  void emitLoop(const Loop &loop, IterationList iterations) override {
    const bool combines = isCombiningLoop(loop);
    if (is_contained(teams.phaseLoops, &loop))
      continues = emitPhase(loop, iterations, zero, one, [&] {
        emitTeamLoop(loop, iterations, combines, true);
        return builder.CreateAnd(emitIsLeader(), hasTotal);
      });
    else if (combines || is_contained(teams.loops, &loop) || &loop == mapping.unrollAndJamLoop)
      emitTeamLoop(loop, iterations, combines,
                   combines && teams.phaseLoops.empty() && teams.isSplit);
    else
      GpuEmitter::emitLoop(loop, iterations);
  }

  /// Emits a team loop or a loop around one. If `combines`, the team then reduces its results.
  void emitTeamLoop(const Loop &loop, IterationList iterations, bool combines, bool isSplit) {
    const bool isTeamLoop = is_contained(teams.loops, &loop);
    Reducer reducer(builder, loop.reductions, iterations.size());
    if (hasSideEffects(loop))
      emitTeamBarrier();
    mode = isTeamLoop ? Mode::Worksharing : Mode::Serial;
    const Values partials = emitWorksharingLoop(loop, iterations, reducer, isTeamLoop ? lane : zero,
                                                isTeamLoop ? laneCount : one, getBlockId(2),
                                                isSplit ? getGridSize(2) : nullptr);
    mode = Mode::Serial;
    if (hasSideEffects(loop) || (combines && partials.empty()))
      emitTeamBarrier();
    // The barrier keeps other threads from writing what a replay still reads.
    auto finalizeTotals = [&](ValueList totals, Value *isComplete) {
      finalizeReductions(loop, iterations, reducer, totals);
      for (UnrolledIteration &iteration : iterations)
        emitReplays(loop, iteration, isComplete, [&] { emitTeamBarrier(); });
    };
    if (!combines && !isTeamLoop)
      return finalizeTotals(partials, builder.getTrue());
    if (partials.empty() || !combines)
      return finalizeReductions(loop, iterations, reducer, partials);

    variantInfo.teamReductionBytes = std::max(variantInfo.teamReductionBytes, reducer.getSize());
    Value *value = reducer.packValues(partials);
    auto emitReduction = [&] {
      builder.callRuntime("loopgrid_row_reduce", nullptr,
                          {value, builder.getInt32(reducer.getSize() / 4), reducer.getCombiner(),
                           builder.truncateToI32(laneCount), getReductionMemory()});
    };
    emitReduction();
    if (isSplit)
      hasTotal = emitSplitReduction(value, getStartValues(loop, iterations, reducer), reducer, zero,
                                    one, lane, laneCount, emitReduction);
    finalizeTotals(reducer.loadValues(value), isSplit ? hasTotal : builder.getTrue());
  }

  /// Each thread has its own copy of a stack array, so all threads must execute stores to it.
  bool writesOnlyThreadStack(const Instruction &instruction) const {
    auto writes = make_filter_range(nest.accesses, [&](const Access &access) {
      return access.instruction == &instruction && access.writes;
    });
    return !writes.empty() && all_of(writes, [&](const Access &access) {
      return access.array->kind == Array::Kind::Private &&
             !is_contained(schedule.spilledArrays, access.array);
    });
  }

  Value *emitInstruction(Instruction &instruction, UnrolledIteration &iteration) override {
    if (mode == Mode::Worksharing)
      return GpuEmitter::emitInstruction(instruction, iteration);
    if (auto *call = dyn_cast<CallBase>(&instruction)) { // serial code acts as one thread
      const StringRef name = call->getCalledOperand()->getName();
      if (name == "loopgrid_is_spmd")
        return Constant::getNullValue(call->getType());
      if (is_contained({DeviceFunction::WaveOperation, DeviceFunction::BlockOperation},
                       classifyDeviceFunction(*call)))
        return mapValue(iteration, call->getArgOperand(0));
    }
    const bool isOnExitPath = !nest.root->ir->contains(&instruction);
    if (mode == Mode::LeaderOnly || !hasSideEffect(instruction) || isOnExitPath ||
        writesOnlyThreadStack(instruction))
      return GpuEmitter::emitInstruction(instruction, iteration);

    Type *type = instruction.getType();
    Value *result =
        instruction.use_empty()
            ? nullptr
            : builder.createEntryAlloca(ArrayType::get(builder.getInt8Ty(), abi::broadcastBytes));
    if (result)
      builder.CreateStore(Constant::getNullValue(builder.getIntNTy(8 * abi::broadcastBytes)),
                          result);
    emitTeamBarrier();
    builder.createIf(emitIsLeader(), [&] {
      Value *copy = GpuEmitter::emitInstruction(instruction, iteration);
      if (result)
        builder.CreateStore(copy, result);
    });
    emitTeamBarrier();
    if (!result)
      return nullptr;
    const uint64_t wordCount = divideCeil(instruction.getDataLayout().getTypeStoreSize(type), 4);
    builder.callRuntime("loopgrid_row_broadcast", nullptr,
                        {result, builder.getInt32(wordCount), builder.truncateToI32(laneCount),
                         getReductionMemory()});
    return builder.CreateLoad(type, result);
  }

  const RowTeamMapping &mapping = std::get<RowTeamMapping>(schedule.mapping);
  Mode mode = Mode::Serial;
  Value *lane = nullptr, *laneCount = nullptr, *hasTotal = nullptr, *continues = nullptr;
};

} // namespace

void emitKernel(const RowTeamMapping &, Kernel &kernel, KernelArguments &arguments) {
  RowTeamEmitter(kernel, arguments).emitKernel();
}

} // namespace loopgrid
