// Emits a kernel whose blocks copy operands to shared memory with coalesced loads, and whose
// threads each compute a register tile from there.
#include "lowering/Emitters.h"
#include "lowering/GpuEmitter.h"
#include "support/TargetInfo.h"

#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace loopgrid {
namespace {

class TileEmitter : public GpuEmitter {
public:
  using GpuEmitter::GpuEmitter;

private:
  /// The layout of a `SharedMemoryTile` in one buffer.
  struct TileLayout {
    const SharedMemoryTile *sharedTile;
    Type *elementType;
    unsigned rowCount, columnCount, pitch; ///< in elements
    uint64_t offset;
  };

  bool needsConvergentSteps() const override { return true; }

  size_t getAxisIndex(const Loop *loop) const { return loop == tiling.x ? 0 : 1; }
  unsigned getVectorWidth(size_t axis) const { return schedule.axes[axis].coarsening.vectorWidth; }

  unsigned getBlockExtent(size_t axis) const {
    return schedule.requiredBlock.at(axis) * schedule.axes[axis].coarsening.factor;
  }

  unsigned getTileLength(const Loop *loop) const {
    return loop == tiling.tiledLoop ? tiling.depth : getBlockExtent(getAxisIndex(loop));
  }

  void emitThreadLoops() override {
    for (const SharedMemoryTile &sharedTile : tiling.sharedTiles) {
      Type *elementType = sharedTile.access->instruction->getType();
      const uint64_t size = nest.entry->getDataLayout().getTypeStoreSize(elementType);
      // The padding avoids bank conflicts within a column, and keeps vectors aligned.
      const unsigned paddingBytes =
          tiling.tiledLoop ? GpuTargetInfo::vectorBytes : GpuTargetInfo::bankBytes;
      const unsigned padding = std::max<unsigned>(1, paddingBytes / size);
      const unsigned columnCount = getTileLength(sharedTile.columnLoop);
      const TileLayout &tile =
          tiles.emplace_back(TileLayout{&sharedTile, elementType, getTileLength(sharedTile.rowLoop),
                                        columnCount, columnCount + padding, bufferBytes});
      bufferBytes += alignTo(tile.rowCount * tile.pitch * size, GpuTargetInfo::vectorBytes);
    }
    variantInfo.sharedBytes = bufferBytes * (tiling.tiledLoop ? 2 : 1);
    GpuEmitter::emitThreadLoops();
  }

  using Index = UnrolledIteration::BaseAndOffset; ///< its `base` is an `i32`

  /// Visits the row and column of each element of each tile that this thread copies.
  void forEachElement(function_ref<void(const TileLayout &, Index, Index)> visitElement) {
    const unsigned threadCount = schedule.requiredBlock[0] * schedule.requiredBlock[1];
    Value *thread = builder.truncateToI32(getLinearThreadId());
    for (const TileLayout &tile : tiles) {
      const unsigned fastLength = tile.sharedTile->isTransposed ? tile.rowCount : tile.columnCount;
      const Index fastIndex{builder.CreateURem(thread, builder.getInt32(fastLength)), 0};
      Value *first = builder.CreateUDiv(thread, builder.getInt32(fastLength));
      for (const unsigned pass : seq(tile.rowCount * tile.columnCount / threadCount)) {
        const Index slowIndex{first, pass * threadCount / fastLength};
        tile.sharedTile->isTransposed ? visitElement(tile, fastIndex, slowIndex)
                                      : visitElement(tile, slowIndex, fastIndex);
      }
    }
  }

  /// Loads the thread's elements from global memory. Unless `isFullTile`, indices are clamped to
  /// the loop's last iteration.
  Values loadTileElements(UnrolledIteration iteration, Value *depthStart, bool isFullTile) {
    Values elements;
    forEachElement([&](const TileLayout &tile, Index row, Index column) {
      iteration.splitIndices.clear();
      if (tiling.triangle) // in row 0, the axis index is the inner induction variable
        iteration.valueMap[tiling.triangle->outer->inductionVariable] = zero;
      for (auto [loop, index] : {std::pair(tile.sharedTile->rowLoop, row),
                                 std::pair(tile.sharedTile->columnLoop, column)}) {
        Value *first = builder.CreateNUWAdd(
            loop == tiling.tiledLoop ? depthStart : tileOrigin.at(getAxisIndex(loop)),
            builder.extendToI64(index.base));
        Value *&inductionVariable = iteration.valueMap[loop->inductionVariable] =
            builder.createAddImm(first, index.offset);
        if (isFullTile || (tiling.tiledLoop && loop != tiling.tiledLoop))
          iteration.splitIndices[loop->inductionVariable] = {first, index.offset};
        else
          inductionVariable = builder.createUMin(
              inductionVariable, builder.CreateSub(loader.getCopy(loop->tripCount), one));
      }
      clearValueCache();
      Instruction *load = tile.sharedTile->access->instruction->clone();
      load->setOperand(0, emitAddress(*tile.sharedTile->access, iteration));
      elements.push_back(builder.Insert(load));
    });
    return elements;
  }

  Value *getElementAddress(const TileLayout &tile, Value *start, Value *row, Value *column) {
    return builder.CreateInBoundsGEP(
        tile.elementType, builder.CreatePtrAdd(getSharedMemory(tile.offset), start),
        builder.CreateNUWAdd(builder.createMulImm(row, tile.pitch), column));
  }

  void storeTileElements(ValueList elements, Value *start) {
    forEachElement([&](const TileLayout &tile, Index row, Index column) {
      builder.CreateStore(
          elements.consume_front(),
          builder.CreateConstInBoundsGEP1_32(tile.elementType,
                                             getElementAddress(tile, start, row.base, column.base),
                                             row.offset * tile.pitch + column.offset));
    });
    emitBarrier();
  }

  std::pair<Value *, Align> emitAlignedAddress(const Access &access,
                                               const UnrolledIteration &iteration) override {
    const auto *tile = find_if(
        tiles, [&](const TileLayout &layout) { return layout.sharedTile->access == &access; });
    if (tile == tiles.end())
      return GpuEmitter::emitAlignedAddress(access, iteration);
    // An iteration's index in the tile is its thread's index plus a constant.
    auto getThreadOffset = [&](size_t axis) {
      return builder.createMulImm(builder.truncateToI32(getThreadId(static_cast<int>(axis))),
                                  getVectorWidth(axis));
    };
    auto getIterationOffset = [&](size_t axis) {
      const unsigned width = getVectorWidth(axis);
      return iteration.unrollIndices.at(axis) / width * width * schedule.requiredBlock.at(axis) +
             iteration.unrollIndices.at(axis) % width;
    };
    const size_t axis = getAxisIndex(tile->sharedTile->columnLoop);
    const unsigned offset =
        getIterationOffset(axis) + (tiling.tiledLoop ? 0 : getIterationOffset(1) * tile->pitch);
    Value *first = getOrEmitValue({nullptr}, [&] {
      return getElementAddress(*tile, bufferOffset,
                               tiling.tiledLoop ? depthIndex : getThreadOffset(1),
                               getThreadOffset(axis));
    });
    const uint64_t size = nest.entry->getDataLayout().getTypeStoreSize(tile->elementType);
    return {getOrEmitValue({nullptr, builder.getInt32(offset)},
                           [&] {
                             return builder.CreateConstInBoundsGEP1_32(tile->elementType, first,
                                                                       offset);
                           }),
            commonAlignment(Align(size * getVectorWidth(axis)), offset * size)};
  }

  /// With a tiled loop, the last tile along x or y is shifted back until it is full. Its iterations
  /// that overlap the previous tile are then treated as out of bounds.
  SmallVector<UnrolledIteration, 0> createTileIterations(ArrayRef<IndexRange> ranges) {
    SmallVector<IndexRange> shifted(ranges);
    std::array<Value *, 2> unclampedOrigin{};
    for (const int axis : {0, 1}) {
      Value *threadOffset = builder.createMulImm(getThreadId(axis), getVectorWidth(axis));
      unclampedOrigin.at(axis) = tileOrigin.at(axis) =
          builder.CreateSub(ranges[axis].first, threadOffset);
      if (tiling.tiledLoop)
        tileOrigin.at(axis) = builder.createUMin(
            unclampedOrigin.at(axis),
            builder.CreateSub(ranges[axis].end, builder.getInt64(getBlockExtent(axis))));
      shifted[axis].first = builder.CreateNUWAdd(tileOrigin.at(axis), threadOffset);
    }
    auto iterations = createIterations(shifted, !tiling.tiledLoop);
    clearValueCache();
    if (!tiling.tiledLoop)
      return iterations;
    for (UnrolledIteration &iteration : iterations) {
      auto isInOwnTile = [&](int axis) {
        Value *index = iteration.valueMap[schedule.axes[axis].loops.front()->inductionVariable];
        return getOrEmitValue(
            index, [&] { return builder.CreateICmpUGE(index, unclampedOrigin.at(axis)); });
      };
      iteration.inBoundsPredicate = builder.CreateAnd({isInOwnTile(0), isInOwnTile(1)});
      if (const std::optional<TriangularDomain> &triangle = tiling.triangle) {
        Value *&inner = iteration.valueMap[triangle->inner->inductionVariable];
        Value *outer = iteration.valueMap.at(triangle->outer->inductionVariable);
        iteration.inBoundsPredicate =
            builder.CreateAnd(iteration.inBoundsPredicate, emitIsInTriangle(inner, outer));
        if (triangle->slope < 0) {
          inner = builder.CreateSub(inner, outer);
          iteration.splitIndices.clear();
        }
      }
    }
    return iterations;
  }

  Value *emitIsInTriangle(Value *x, Value *y) {
    if (tiling.triangle->slope < 0)
      return builder.CreateICmpUGE(x, y);
    Value *base =
        emitInEntryBlock([&] { return tiling.triangle->base.emitValue(builder, loadInvariant); });
    return builder.CreateICmpSLT(x, builder.CreateAdd(y, base));
  }

  void emitBlockStep(ArrayRef<IndexRange> ranges) override {
    if (!tiling.triangle)
      return emitTile(ranges);
    SmallVector<IndexRange> shifted(ranges);
    Value *firstRow = getAxisRange(schedule.axes[1]).first;
    shifted[1].first = builder.CreateAdd(shifted[1].first, firstRow);
    shifted[1].end = builder.CreateAdd(shifted[1].end, firstRow);
    // The tile intersects the triangle if its corner farthest from the diagonal is inside.
    auto getTileBound = [&](int axis, bool isLast) {
      Value *threadOffset = builder.createMulImm(getThreadId(axis), getVectorWidth(axis));
      return builder.createAddImm(builder.CreateSub(shifted[axis].first, threadOffset),
                                  isLast ? getBlockExtent(axis) - 1 : 0);
    };
    const bool isIncreasing = tiling.triangle->slope > 0;
    Value *x = getTileBound(0, !isIncreasing), *y = getTileBound(1, isIncreasing);
    builder.createIf(emitIsInTriangle(x, y), [&] { emitTile(shifted); });
  }

  void emitTile(ArrayRef<IndexRange> ranges) {
    auto iterations = createTileIterations(ranges);
    ArrayRef<BasicBlock *> blocks = bodyBlocks;
    bufferOffset = builder.getInt32(0);
    if (const Loop *loop = tiling.tiledLoop) {
      BasicBlock *header = loop->ir->getHeader();
      const ArrayRef<BasicBlock *> precedingBlocks =
          blocks.take_until([&](BasicBlock *block) { return block == header; });
      emitBodyPrologue(precedingBlocks, header, iterations);
      if (tiling.isSplit)
        emitSplitLoop(*loop, iterations);
      else
        emitLoopPart(*loop, iterations, zero, loader.getCopy(loop->tripCount),
                     getIncomingValues(*loop, loop->ir->getLoopPreheader(), iterations));
      blocks = blocks.drop_front(precedingBlocks.size() + 1);
    } else {
      storeTileElements(loadTileElements(iterations.front(), nullptr, false), bufferOffset);
    }
    // Under `abi::Aligned`, the iterations of a vector are all in bounds or all out of bounds.
    const size_t width = schedule.vectorAccesses.empty() ? 1 : getVectorWidth(0);
    for (size_t first = 0; first < iterations.size(); first += width)
      emitBodyEpilogue(iterations[first].inBoundsPredicate, blocks,
                       IterationList(iterations).slice(first, width));
    emitBarrier();
  }

  /// Code that cannot trap needs no bounds predicate, so the iterations can share its values.
  void emitBodyPrologue(ArrayRef<BasicBlock *> blocks, BasicBlock *next, IterationList iterations) {
    if (all_of(blocks, [](const BasicBlock *block) {
          return block->getSingleSuccessor() && none_of(*block, [](const Instruction &instruction) {
                   return isa<LoadInst>(instruction) || instruction.isIntDivRem();
                 });
        }))
      return emitBlocks(blocks, next, iterations);
    for (UnrolledIteration &iteration : iterations)
      emitPredicatedBlocks(iteration.inBoundsPredicate, blocks, next, iteration);
  }

  /// Each block along z runs a part of `loop`, and only the last to finish runs the epilogue.
  void emitSplitLoop(const Loop &loop, IterationList iterations) {
    Reducer reducer(builder, loop.reductions, iterations.size());
    const Values start = getStartValues(loop, iterations, reducer);
    setPhiValues(reducer.getPhis(), iterations, start);
    const auto [begin, end] =
        getPartBounds(loader.getCopy(loop.tripCount), getBlockId(2), getGridSize(2), tiling.depth);
    emitLoopPart(loop, iterations, begin, end, getPhiValues(getCarriedPhis(loop), iterations));

    variantInfo.teamReductionBytes = reducer.getSize();
    Value *value = reducer.packFrozenValues(getPhiValues(reducer.getPhis(), iterations));
    Value *hasTotal = emitSplitReduction(value, start, reducer, getLinearThreadId(),
                                         getThreadCount(), zero, one, [] {});
    finalizeReductions(loop, iterations, reducer, reducer.loadValues(value));
    for (UnrolledIteration &iteration : iterations)
      iteration.inBoundsPredicate = builder.CreateAnd(iteration.inBoundsPredicate, hasTotal);
  }

  void emitLoopPart(const Loop &loop, IterationList iterations, Value *begin, Value *end,
                    ValueList start) {
    setPhiValues(getCarriedPhis(loop), iterations,
                 builder.createIfElse(
                     builder.CreateICmpUGE(begin, end), [&] { return Values(start); },
                     [&] { return emitTiledLoop(loop, iterations, begin, end, start); }));
  }

  /// Double buffering: the next tiles are loaded while the threads compute on the current ones.
  Values emitTiledLoop(const Loop &loop, IterationList iterations, Value *first, Value *last,
                       ValueList start) {
    Value *tripCount = builder.CreateNUWSub(last, first);
    Value *depth = builder.getInt64(tiling.depth);
    // The last tile overlaps the previous one, so only a first tile can be partial.
    Value *lastStart = builder.CreateNUWAdd(
        builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, tripCount, depth), first);
    Value *fullTilesEnd = builder.CreateSub(last, builder.CreateURem(tripCount, depth));
    auto emitDepthLoop = [&](Value *tileStart, Value *begin, Value *end, ValueList carried) {
      return builder.createFor(
          begin, end, builder.getInt32(1), carried, [&](Value *index, ValueList values) {
            depthIndex = index;
            Value *inductionVariable = builder.CreateNUWAdd(tileStart, builder.extendToI64(index));
            for (UnrolledIteration &iteration : iterations)
              iteration.valueMap[loop.inductionVariable] = inductionVariable;
            return emitIterationRows(loop, iterations, values);
          });
    };
    storeTileElements(loadTileElements(iterations.front(), first, false), bufferOffset);
    Values carried = {bufferOffset};
    append_range(carried, start);
    carried = builder.createFor(
        first, fullTilesEnd, depth, carried, [&](Value *tileStart, ValueList values) {
          bufferOffset = values.consume_front();
          const Values next = loadTileElements(
              iterations.front(),
              builder.createUMin(builder.CreateNUWAdd(tileStart, depth), lastStart), true);
          Values results =
              emitDepthLoop(tileStart, builder.getInt32(0), builder.truncateToI32(depth), values);
          builder.addLoopHint("llvm.loop.unroll.full");
          results.insert(results.begin(),
                         builder.CreateSub(builder.getInt32(bufferBytes), bufferOffset));
          storeTileElements(next, results.front());
          return results;
        });
    builder.disableUnrolling();
    bufferOffset = carried.front();
    carried = emitDepthLoop(
        lastStart, builder.truncateToI32(builder.CreateSub(fullTilesEnd, lastStart)),
        builder.truncateToI32(builder.CreateSub(last, lastStart)), ValueList(carried).drop_front());
    builder.disableUnrolling();
    return carried;
  }

  /// Interleaving all iterations would need a register for each one's intermediate values.
  Values emitIterationRows(const Loop &loop, IterationList iterations, ValueList carried) {
    const size_t rowLength = schedule.axes.front().coarsening.factor,
                 valueCount = carried.size() / iterations.size();
    Values next;
    for (size_t first = 0; first < iterations.size(); first += rowLength)
      append_range(next, emitIteration(loop, iterations.slice(first, rowLength),
                                       carried.slice(first * valueCount, rowLength * valueCount)));
    return next;
  }

  const TileMapping &tiling = std::get<TileMapping>(schedule.mapping);
  SmallVector<TileLayout> tiles;
  uint64_t bufferBytes = 0;
  std::array<Value *, 2> tileOrigin{}; ///< the block's first iteration along x and y
  Value *bufferOffset = nullptr, *depthIndex = nullptr; ///< a byte offset and a row, both 32-bit
};

} // namespace

void emitKernel(const TileMapping &, Kernel &kernel, KernelArguments &arguments) {
  TileEmitter(kernel, arguments).emitKernel();
}

} // namespace loopgrid
