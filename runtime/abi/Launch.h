// The nest descriptors in a compiled object, and the runtime calls that launch them.
// The plugin builds these structs as IR constants, so field order and sizes are part of the ABI.
#pragma once

#include "abi/AddressTable.h"
#include "abi/Construct.h"

#include <array>
#include <cstdint>

namespace loopgrid::abi {

/// A kernel's arguments are 8-byte slots. The runtime fills in these leading ones.
enum HeaderSlot : uint32_t {
  CountersSlot, ///< device `uint32_t[counterCount + 1]`, zero before and after the kernel
  ScratchSlot,  ///< device memory that no other running launch uses
  PrivateSlot,  ///< device memory, `Launch::privateBytes` for each thread of the grid
  ResultsSlot,  ///< `Nest::resultBytes` that the kernel writes and the host reads with no copy
  ReportSlot,   ///< the queue's host-mapped `ReportBuffer`, for `printf` and failures
  ArrayReductionSlot, ///< device address of the footprint of `Nest::reductionArray`
  SpeculationSlot,    ///< null unless that footprint is speculative; see `speculationFlagBytes`
  CompletionFlagSlot, ///< null, or a host `uint32_t` that a parallel kernel sets on completion
  ArrayReductionBytesSlot,
  PhaseSlot, ///< the phase index, from 0; see `VariantInfo::extraPhases`
  HeaderSlotCount,
};
inline constexpr uint32_t counterCount = 4096;
/// `SpeculationSlot` points to a flag of this size, followed by a window that receives the updates
/// instead of the reduction array. An update outside the window makes the flag non-zero.
inline constexpr uint32_t speculationFlagBytes = 16;

/// The ELF section that holds each image's `target`, with a NUL after each.
inline constexpr const char *targetsSection = "loopgrid_targets";

/// Every kernel of one object file, compiled for one target.
struct Image {
  const char *target; ///< `gfx942`, `sm_80`, `sim32`, ...
  const void *data;   ///< a code object; PTX with a NUL; or a `SimKernel` for each `Variant::index`
  uint64_t bytes;
};
using SimKernel = void (*)(const uint64_t *slots);

struct Module {
  const Image *images;
  uint64_t imageCount;
};

/// Conditions that are evaluated at launch, and that a variant may require.
enum Precondition : uint32_t {
  /// The analysis' run-time checks pass, and no written array aliases another array.
  RuntimeChecksHold = 1,
  /// The variant's 16-byte vector accesses are aligned.
  Aligned = 2,
  /// No induction variable wraps, so the trip counts are exact. Every variant requires this.
  NoIndexWrap = 4,
  /// A nest flagged `MayExitAbnormally` neither throws nor exits in this launch.
  ExitsNormally = 8,
};

/// How a kernel maps loops to threads. `host/launch/Geometry.h` derives a grid and a block from it.
enum class ScheduleKind : uint32_t {
  Serial,      ///< one thread runs the original nest
  Map,         ///< a thread runs whole iterations
  Explicit,    ///< the user's `blocks(B) threads(T)`
  RowTeams,    ///< the threads along x share an iteration's inner loops
  ColumnTeams, ///< the threads along y share them
  Tile,        ///< a fixed block stages operands in shared memory
  Cpu,
};

enum VariantFlag : uint32_t {
  SplitTeams = 1,           ///< the blocks along z may share the inner loop too
  IrregularTeams = 2,       ///< data-dependent inner trip counts; a long row gets a whole block
  PrivatizedReduction = 4,  ///< each block or CPU thread has a copy of `Nest::reductionArray`
  UsesBlockCollectives = 8, ///< the body calls a block collective, so all threads must be active
  ThreadPrivate = 16,       ///< each thread has `Launch::privateBytes`
  TeamPrivate = 32,         ///< each team has `Launch::privateBytes`
  SingleStep = 64,          ///< a team must cover its row in one step, and keeps it in registers
  PeeledPrefix = 128,       ///< each row's last thread also runs its unaligned prefix, as scalars
  TransposedAccess =
      256, ///< some accesses coalesce along x and others along y; prefer square waves
};

/// Dynamic shared memory holds `VariantInfo::sharedBytes`, a reduction buffer, and the privatized
/// array. The buffer has a value for each of `maxWaves`, or with `ColumnTeams` for each thread.
constexpr uint64_t getReductionBufferBytes(uint64_t valueBytes, uint64_t valueCount) {
  return valueBytes == 0 ? 0 : ((valueBytes + 7) / 8 * 8 * valueCount + 31) / 16 * 16;
}
inline constexpr uint32_t maxWaves = 32;
inline constexpr uint32_t broadcastBytes = 16; ///< minimum `teamReductionBytes` of row teams
/// The alignment of each CPU thread's part of the scratch memory, against false sharing.
inline constexpr uint64_t cacheLineBytes = 64;

inline constexpr uint32_t noExtent = ~0U;

struct VariantInfo {
  ScheduleKind kind;
  uint32_t flags;                      ///< `VariantFlag`s
  uint32_t preconditions;              ///< the `Precondition`s that it requires
  std::array<uint32_t, 3> extentIndex; ///< for x, y and z, an index into `Launch::extents`
  std::array<uint32_t, 3>
      innerExtentIndex;                  ///< the same for `threads(T)` or team loops, inner first
  std::array<uint32_t, 3> coarsening;    ///< iterations that a thread runs in one step
  std::array<uint32_t, 3> requiredBlock; ///< zero unless the kernel requires this block size
  uint32_t innerCoarsening;              ///< iterations of a team's loop in one step
  uint32_t maxBlockSize;                 ///< the largest block that the kernel was compiled for
  uint32_t sharedBytes;                  ///< for tiles
  uint32_t teamReductionBytes;           ///< the largest value that a team reduces
  uint32_t gridReductionBytes;           ///< the value that the whole grid reduces
  /// If teams are split, the kernel is launched this many more times. Each launch runs one more of
  /// their loops, and stores its reduction results in `PrivateSlot` for the next.
  uint32_t extraPhases;
  /// `ScheduleKind::Cpu`: the estimated cost of the atomic updates over that of the rest of the
  /// body.
  uint32_t atomicCostRatio;
};

struct Variant {
  VariantInfo info;
  uint32_t index; ///< among the module's GPU kernels
  const char *symbol;
  /// `ScheduleKind::Cpu` only. Each thread calls it.
  void (*cpuKernel)(const uint64_t *slots, uint32_t thread, uint32_t threadCount);
};

enum ArrayFlag : uint32_t {
  Reads = 1,
  Writes = 2,
  /// The nest dereferences pointers stored in the array, so their targets, the indirect arrays,
  /// must be on the device too.
  HoldsPointers = 4,
  /// A value that the host loaded before the launch. It has no slot, and only the alias check uses
  /// it.
  ReadByHost = 8,
  /// `Nest::inspector` loads from the array, so its result is valid until the array is written.
  Inspected = 16,
  IndirectInspected = 32, ///< it also loads non-pointer values from the indirect arrays
  /// Its footprint may be a whole variable, of which the nest accesses only a part.
  IsVariable = 64,
  /// `Nest::inspector` loads values that the nest reads after writing another array of its group.
  InspectedAfterWrite = 128,
  /// Threads may speculatively read elements that the serial loop skips. Unless the footprint is
  /// known, `RuntimeChecksHold` requires all bytes within its bounds to be readable.
  Speculated = 256,
  /// Its subscripts depend on floating-point results whose rounding differs between devices, so the
  /// inspector's footprint is valid only on the CPU. A GPU needs all bytes within its bounds.
  DeviceDependent = 512,
};

/// The memory that a nest accesses through one base pointer.
struct Array {
  const char *name;
  uint32_t flags; ///< `ArrayFlag`s
  uint32_t slot;  ///< holds the host pointer, which the runtime replaces with the device pointer
  /// Arrays of the same non-zero group may have equal pointers without failing `RuntimeChecksHold`.
  uint32_t inPlaceGroup;
  /// Non-zero if `restrict` or being a distinct variable rules out aliasing with other arrays.
  uint32_t isNoAlias;
};

/// Byte offsets from an array's pointer. Empty when `begin >= end`.
struct Span {
  int64_t begin, end;
};

/// The bytes of one array that one launch accesses.
struct Footprint {
  char *pointer;
  uint64_t isKnown; ///< zero if the other fields are not filled in; see `Nest::inspector`
  Span read, written;
  /// If non-zero, exactly these bytes are written: runs of this length, the first at
  /// `written.begin`, repeated `count[d]` times with stride `pitch[d]`. If zero, any byte may be.
  int64_t runBytes;
  std::array<int64_t, 3> count, pitch;
  /// If non-zero while `isKnown` is zero, `read` and `written` contain every accessed byte but may
  /// include unmapped memory. That suffices for the alias check, but not for a copy.
  uint64_t isBounded = 0;
};

enum NestFlag : uint32_t {
  AssertedParallel = 1,    ///< the user asserted that the nest is parallel
  MayLaunchRepeatedly = 2, ///< its construct may launch more than once
  MayReport = 4,           ///< it may write to the report buffer
  HasCpuTarget = 8,
  HasNoGpuTarget = 16, ///< its file was compiled for the CPU alone
  /// It may throw or exit, and the serial loop must run if it will. See `loopgrid_inspect_end`.
  MayExitAbnormally = 32,
  /// It may store a computed pointer, as a host address, that it or a later nest loads.
  StoresPointers = 64,
  /// It dereferences a pointer that is derived from none of its arrays, so it may access any
  /// memory.
  FollowsUnknownPointers = 128,
  HasNoLoop = 256,
};

inline constexpr uint32_t noArray = ~0U;

/// The reduction operator of `Nest::reductionArray`.
struct ArrayReduction {
  const void *identity;
  uint64_t elementBytes; ///< of one element
  /// Combines into `array` those `partials` that differ from the identity; accesses no other
  /// element.
  void (*mergePartials)(void *array, const void *partials, uint64_t bytes);
  uint64_t observedBytes; ///< initially zero; reserved for the runtime
};

struct Nest {
  const Module *module;
  const char *file;
  uint32_t line;
  uint32_t flags; ///< `NestFlag`s
  uint32_t slotCount;
  uint32_t arrayCount;
  uint32_t variantCount;
  uint32_t resultBytes;
  uint32_t reductionArray; ///< the array that is only updated atomically, or `noArray`
  uint32_t outerLine;      ///< of the loop around its construct, or 0 if that function has none
  const Array *arrays;
  const Variant *variants; ///< in order of preference; none for a GPU if that is unsupported
  /// Computes the unknown footprints by running the nest's address slice over host memory. It is
  /// slow, so it runs only for data that must be copied. Null if the nest has no inspector.
  /// The result is the union over every `part`. Only part 0 reports indirect arrays.
  void (*inspector)(const uint64_t *slots, Footprint *footprints, uint64_t part,
                    uint64_t partCount);
  void **state;                             ///< one word, initially zero; reserved for the runtime
  ArrayReduction *arrayReduction = nullptr; ///< null without a `reductionArray`
  /// The first slots of the `AddressTable`s for pointers that its kernels load, or 0 for none. One
  /// gives the device address for an access, and the other an attached pointer's host address.
  uint32_t toDeviceTableSlot = 0, toHostTableSlot = 0;
};

struct Launch {
  const Nest *nest;
  uint64_t *slots;
  const uint64_t *extents;
  Footprint *footprints; ///< one for each array, then one for each unaliased scalar
  void *results;         ///< receives `Nest::resultBytes`
  uint64_t privateBytes;
  double work;                 ///< roughly, the instructions that the serial loop would execute
  uint32_t preconditions;      ///< those that compiled code verified; the runtime may clear some
  uint64_t outerTripCount = 0; ///< zero if the body depends on the thread mapping
  /// Values like `ReadByHost` arrays that need no alias check. Only the serial loop accesses them.
  uint64_t unaliasedScalarCount = 0;
};

} // namespace loopgrid::abi

extern "C" {

/// Runs a nest. If it returns false, the host copy of the nest's data is up to date, and the caller
/// must run the serial loop.
bool loopgrid_launch(loopgrid::abi::Construct *construct, loopgrid::abi::Launch *launch) noexcept;

/// `Nest::inspector` calls this for each pointer that the nest loads from a `HoldsPointers` array
/// or one of its indirect arrays. The pointer is stored at `pointerAddress`, and the nest may
/// access the offsets from `begin` to `end`. The ranges for one `pointerAddress` are united.
void loopgrid_inspect_row(uint32_t array, const void *pointerAddress, int64_t begin, int64_t end,
                          bool written) noexcept;

/// `Nest::inspector` calls this if a nest flagged `MayExitAbnormally` will exit normally.
void loopgrid_inspect_end() noexcept;

/// A load in a compute construct's serial code, from whichever copy is up to date. A `speculative`
/// load might not occur in the original program, so an invalid address yields zeros.
void loopgrid_read(loopgrid::abi::Construct *construct, void *destination, const void *address,
                   uint64_t bytes, bool speculative) noexcept;

/// A store in such code, to the host and to any device copy.
void loopgrid_write(loopgrid::abi::Construct *construct, void *address, const void *source,
                    uint64_t bytes) noexcept;

/// Precedes a call that may access any memory: writes back the construct's implicit data.
void loopgrid_flush(loopgrid::abi::Construct *construct, bool mayWrite) noexcept;

/// A reduction across a CPU kernel's `threadCount` threads, each with `bytes` at `value`. Returns
/// true in the last thread to arrive, whose `value` is then the result, combined in thread order.
/// `partials` has whole cache lines for each thread. `*counter` is zero before and after.
bool loopgrid_gather_threads(void *value, uint32_t bytes, void (*combine)(void *, const void *),
                             uint32_t thread, uint32_t threadCount, char *partials,
                             uint32_t *counter) noexcept;

/// Called when an object's code is about to be unmapped, at exit or at `dlclose`.
void loopgrid_unload(const loopgrid::abi::Module *module) noexcept;
}
