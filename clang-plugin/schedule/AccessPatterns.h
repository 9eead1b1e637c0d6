// The inputs of schedule selection: strides, data reuse and the estimated cost of the body.
#pragma once

#include "schedule/Schedule.h"

namespace loopgrid {

/// The change in an access's address between consecutive iterations of a loop.
enum class Stride : uint8_t { None, Unit, Short, Long, Irregular };

Stride classifyStride(const Nest &nest, const Access &access, const Loop &loop);

/// Whether a load of the same address in all lanes scores as coalesced, or as zero.
enum class Broadcasts : uint8_t { Ignore, Count };

/// Scores how well the accesses in `scope` coalesce if consecutive lanes run consecutive iterations
/// of `loop`. Higher is better.
int scoreCoalescing(const Nest &nest, const Loop &loop, const Loop &scope,
                    Broadcasts broadcasts = Broadcasts::Ignore);

/// Returns true if at least 1/8 of the accesses that vary with `laneLoop` have a long stride along
/// it and unit stride along `loop`.
bool hasTransposedAccesses(const Nest &nest, const Loop &loop, const Loop &laneLoop);

/// Counts the loads whose values are reused by adjacent iterations of `loop`.
unsigned countReusedLoads(const Nest &nest, const Loop &loop);

/// Returns the loops of `band`, starting with the one that coalesces best.
llvm::SmallVector<const Loop *, 4> sortByCoalescing(const Nest &nest,
                                                    llvm::ArrayRef<const Loop *> band);

/// Estimates an instruction count. For `loop` it covers one iteration, in which each inner loop
/// counts once unless it is fully unrolled.
unsigned estimateCost(const llvm::BasicBlock &block);
unsigned estimateCost(const Loop &loop);

/// Returns the size in bytes of a load, store or atomic.
uint64_t getAccessSize(const Access &access);

/// Returns true if `loop` has a constant trip count that is too small for worksharing.
bool isShortLoop(const Loop &loop);

/// A short loop is fully unrolled if the result is small, so that its offsets become constants.
bool isFullyUnrolled(const Loop &loop);

int64_t getConstantTerm(const Polynomial &polynomial);

/// Returns true if a load follows a store to another array, so that no-alias metadata helps.
bool hasLoadAfterStore(const Nest &nest);

/// Returns true if aliasing can be checked from closed-form footprints, without an inspector.
bool hasKnownFootprints(const Nest &nest);

/// Returns true if `loop` has no library call or gather that a CPU would have to scalarize.
bool isProfitableToVectorize(const Nest &nest, const Loop &loop);

/// Returns true if the body queries its thread mapping or calls a wave or block collective.
bool dependsOnThreadMapping(const Nest &nest);
bool usesBlockOperations(const Nest &nest);

bool hasPrivateArrays(const Nest &nest);

/// Returns true if a thread may interleave the instructions of several iterations.
bool canInterleave(const Nest &nest);

/// Returns true if every loop is counted and has a nest-invariant trip count.
bool hasInvariantTripCounts(const Nest &nest);

/// Returns true if a reduction of the root has `Reduction::Ordering::Contiguous`.
bool needsContiguousRanges(const Nest &nest);

/// Returns true if `loop` can be executed for out-of-bounds iterations of `axes`: it has no branch
/// or side effect, and only the loads of `sharedTiles` vary with `axes`.
bool isSpeculatable(const Nest &nest, const Loop &loop, llvm::ArrayRef<const Loop *> axes,
                    llvm::ArrayRef<SharedMemoryTile> sharedTiles);

/// Returns an array that is only updated by one commutative atomic operator, or null.
const Array *findArrayReduction(const Nest &nest);

} // namespace loopgrid
