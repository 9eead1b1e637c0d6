// The mapping of a nest to a device: the output of schedule selection and the input of lowering.
#pragma once

#include "abi/Launch.h"
#include "nest/Nest.h"

#include <variant>

namespace loopgrid {

/// Thread coarsening: in one step, each of `threadCount` threads runs `factor` iterations, as
/// vectors of `vectorWidth` consecutive ones that start `threadCount * vectorWidth` apart.
struct Coarsening {
  unsigned factor = 1, vectorWidth = 1;
  /// The number of iterations peeled to align the first vector. They execute last.
  unsigned alignmentOffset = 0;
};

inline constexpr int noDimension = -1;

/// Band loops that are mapped to one dimension of the grid, of the block, or of both.
struct Axis {
  /// Outermost first. Several loops are collapsed into one linear index.
  llvm::SmallVector<const Loop *, 2> loops;
  int gridDimension = noDimension, blockDimension = noDimension;
  Coarsening coarsening;
};

/// A load that is staged in shared memory. The tile has a row for each iteration of `rowLoop`, and
/// threads read it along `columnLoop`.
struct SharedMemoryTile {
  const Access *access;
  const Loop *rowLoop, *columnLoop;
  bool isTransposed; ///< the array is contiguous along `rowLoop`
};

/// Under `abi::Aligned`, at the first iteration of each vector of `loop`, the offset of `access`
/// minus its constant term is a multiple of `alignment`. The vector's accesses can then be merged.
struct VectorAccess {
  const Access *access;
  const Loop *loop;
  uint64_t alignment;
};

/// The band's last two loops, if the trip count of `inner` is `base + slope * i`, where `i` is the
/// induction variable of `outer`. Their bounding rectangle is tiled. If `slope` is -1, `inner`
/// starts on the diagonal: its index on its axis is the sum of both induction variables.
struct TriangularDomain {
  const Loop *outer, *inner;
  Polynomial base;
  int slope;
};

/// One thread runs the nest as written.
struct SerialMapping {
  static constexpr auto kind = abi::ScheduleKind::Serial;
};

/// Each thread runs whole iterations of the band.
struct FlatMapping {
  static constexpr auto kind = abi::ScheduleKind::Map;
  bool hasTransposedAccesses = false; ///< some coalesce along the second axis instead of the first
};

/// For `Reduction::Ordering::Contiguous`: each wave runs one contiguous range of the band.
struct ContiguousRangeMapping {
  static constexpr auto kind = abi::ScheduleKind::Map;
};

/// The user's `blocks(B) threads(T)`.
struct ExplicitMapping {
  static constexpr auto kind = abi::ScheduleKind::Explicit;
};

/// Inner loops that are workshared among the threads of a team.
struct TeamMapping {
  llvm::SmallVector<const Loop *, 2> loops;
  Coarsening coarsening;
  bool isSplit = false; ///< a team may span several blocks along z, or all CPU threads
  /// If `isSplit` and the body has several loops: those loops, each run by its own launch.
  llvm::SmallVector<const Loop *, 0> phaseLoops;
};

/// A team is the threads along x.
struct RowTeamMapping : TeamMapping {
  static constexpr auto kind = abi::ScheduleKind::RowTeams;
  static constexpr Coarsening jamCoarsening{4, 4};
  /// The parent of a team loop, which is unrolled and jammed by `jamCoarsening`, or null.
  const Loop *unrollAndJamLoop = nullptr;
  bool isSingleStep = false;   ///< one step covers a row, which then stays in registers
  bool isLoadBalanced = false; ///< a long row is deferred and run by the whole block
};

/// A team is the threads along y.
struct ColumnTeamMapping : TeamMapping {
  static constexpr auto kind = abi::ScheduleKind::ColumnTeams;
};

/// A block stages `sharedTiles` for a rectangle of the band loops `x` and `y`.
struct TileMapping {
  static constexpr auto kind = abi::ScheduleKind::Tile;
  const Loop *x, *y;
  const Loop *tiledLoop; ///< the inner loop that is strip-mined by `depth`; null for a transpose
  llvm::SmallVector<SharedMemoryTile, 2> sharedTiles;
  std::optional<TriangularDomain> triangle = std::nullopt;
  unsigned depth = 1;
  bool isSplit = false; ///< the blocks along z may each run a part of `tiledLoop`
};

/// Threads run rectangular chunks of the band or, if it has a team loop, parts of that.
struct CpuMapping : TeamMapping {
  static constexpr auto kind = abi::ScheduleKind::Cpu;
  std::array<unsigned, 2> cacheTileSize{}; ///< the chunk size on the first two axes, or zero
  bool isCyclic = false;                   ///< chunks are distributed round-robin
};

struct Schedule {
  std::variant<SerialMapping, FlatMapping, ContiguousRangeMapping, ExplicitMapping, RowTeamMapping,
               ColumnTeamMapping, TileMapping, CpuMapping>
      mapping;
  uint32_t preconditions = abi::NoIndexWrap; ///< `abi::Precondition`s

  /// The perfectly nested parallel loops, outermost first.
  llvm::SmallVector<const Loop *, 4> band;
  /// A partition of `band`; the first axis varies fastest.
  llvm::SmallVector<Axis, 3> axes;

  unsigned maxBlockSize = 1, minResidentBlocks = 0;
  std::array<unsigned, 2> requiredBlock{}; ///< zero if any block size works

  llvm::SmallVector<VectorAccess, 0> vectorAccesses;
  const Array *reductionArray = nullptr; ///< privatized in each block or CPU thread
  /// Private arrays that are allocated in `abi::PrivateSlot` instead of on the stack.
  llvm::SmallVector<const Array *, 1> spilledArrays;

  /// Returns null if `mapping` has another type.
  template <class Mapping>
  const Mapping *getMapping() const {
    return std::get_if<Mapping>(&mapping);
  }
  bool isCpu() const { return std::holds_alternative<CpuMapping>(mapping); }
  abi::ScheduleKind getKind() const;
  /// The result has no loops unless `mapping` is a `TeamMapping`.
  const TeamMapping &getTeams() const;
  const Loop *getTiledLoop() const;
  void printMapping(llvm::raw_ostream &out) const;
};

/// Returns the variants, best first. If `conservative`, returns one that needs no run-time check.
std::vector<Schedule> selectGpuSchedules(const Nest &nest, bool conservative);
std::vector<Schedule> selectCpuSchedules(const Nest &nest, bool conservative);
Schedule createSerialSchedule(const Nest &nest);

} // namespace loopgrid
