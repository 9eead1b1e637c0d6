// The model of a loop nest: a tree of loops, with their memory accesses and reductions.
//
// It describes one body of a function that `outlineRegion` creates:
//
//   prologue -> entry ... exit -> epilogue
//
// The prologue is one block that computes all loop invariants, and runs on the host. The body's
// results are the epilogue's phis. Every inlinable call has been inlined. The function may contain
// a second body, so LLVM passes must not run on it.
#pragma once

#include "nest/IndexExpr.h"
#include "support/Markers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <deque>
#include <string>
#include <vector>

namespace loopgrid {

struct DeclaredReduction {
  ReductionOperator op;
  marker::ElementKind elementKind;
  uint32_t elementSize;
};

/// The directive and clauses of a loop.
struct Annotation {
  marker::ParallelismMode mode = marker::ParallelismMode::None;
  uint32_t levels = 0, blockCount = 0, threadCount = 0;
  std::string indexName;
  llvm::DebugLoc location;
  llvm::SmallVector<DeclaredReduction, 2> reductions;
};

/// How the result of a floating-point minimum or maximum depends on the order of its updates.
struct OrderDependence {
  bool usesComparison = false; ///< it is not written with `fmin` or `fmax` alone
  bool onZeros = false;        ///< `0.0` and `-0.0` may tie
  bool onNaNs = false;         ///< a NaN may replace the running value, or be replaced
  bool isUniform = false;      ///< all updates assign the compared value under one predicate

  bool isPresent() const { return onZeros || onNaNs; }
};

/// Header phis whose final value can be computed from partial results of the iterations.
struct Reduction {
  /// How a parallel loop reproduces the serial result despite an `OrderDependence`.
  enum class Ordering : uint8_t {
    None,
    Replay,     ///< if `specialValues` shows that the order mattered, it is recomputed serially
    Ordinal,    ///< the iteration number breaks ties
    Contiguous, ///< threads run contiguous ranges of iterations, which are combined in order
    /// An `Or` of the signs of the zeros that atomic updates skipped. A second pass stores them.
    DeferredZeros,
  };

  ReductionOperator op;
  llvm::PHINode *key = nullptr; ///< the running value; null for `Last`, which has only a payload
  /// Values that are assigned together with the key, such as the index of a maximum.
  llvm::SmallVector<llvm::PHINode *, 1> payload;
  bool updatesOnEqual = false; ///< of equal keys, the last one is selected
  bool isAsserted = false;     ///< the operator comes from a clause, not from the IR
  /// Instructions that may fault and are guarded by the running value. Threads execute them
  /// speculatively, since each sees only its partial result.
  llvm::SmallVector<const llvm::Instruction *, 0> speculated{};
  OrderDependence orderDependence{};
  Ordering ordering = Ordering::None;
  /// An integer header phi: the bitwise OR of the zeros and NaNs that were assigned to the key.
  llvm::PHINode *specialValues = nullptr;

  /// Whether partial results include the number of the iteration that assigned them.
  bool hasOrdinal() const {
    return !payload.empty() || ordering == Ordering::Ordinal || ordering == Ordering::Contiguous;
  }
};

/// A normalized loop has a preheader, one latch, and a header that contains only phis, pseudo-ops
/// and the only exit branch (apart from paths that never return). Its source-level induction
/// variables are computed from `inductionVariable`.
struct Loop {
  llvm::Loop *ir = nullptr;
  Loop *parent = nullptr;
  llvm::SmallVector<Loop *, 2> children;
  Annotation annotation;

  llvm::PHINode *inductionVariable = nullptr; ///< a zero-based `i64`; null if not normalized
  llvm::Value *tripCount = nullptr;
  /// The loop runs while `inductionVariable * stride < distance`. Both are `i64`; `stride` > 0.
  llvm::Value *distance = nullptr, *stride = nullptr;

  llvm::SmallVector<Reduction, 1> reductions;
  llvm::SmallVector<llvm::PHINode *, 1> recurrences; ///< the other header phis
  /// The bases of the arrays in its `reduction` clauses.
  llvm::SmallVector<llvm::Value *, 0> reducedArrays;

  /// A load has the same non-zero stride in this loop and in its parent, as in a convolution.
  bool isSlidingWindow = false;
  /// Its iterations may run concurrently. `markParallelLoops` sets it.
  bool isParallel = false;

  bool contains(const Loop *other) const { return other && ir->contains(other->ir); }
  llvm::BasicBlock *getBodyEntry() const;
  llvm::BasicBlock *getExitBlock() const;
  /// Returns the lower bound of an unsigned 64-bit loop, or null if it is a constant below 2^63.
  /// With a larger bound the loop may be empty although `distance` is positive.
  llvm::Value *getUnsignedStart() const;
};

/// The memory that is addressed relative to one base pointer.
struct Array {
  enum class Kind : uint8_t {
    Direct,   ///< `base` is an argument, a global, or a value of the prologue
    Constant, ///< a constant global, which is copied into each kernel image
    Private,  ///< an alloca in the prologue, with one instance per iteration of `scope`
    Indirect, ///< `base` is loaded from memory in the body
    Unknown,
  };

  Kind kind;
  llvm::Value *base;
  std::string name;
  const Loop *scope = nullptr; ///< null if the whole nest shares one instance
  bool isRead = false, isWritten = false;
};

struct Access {
  llvm::Instruction *instruction;
  llvm::Value *pointer;
  Array *array;
  const Loop *loop; ///< the innermost enclosing loop, or null
  /// In bytes from the array's base. Absent if the pointer is not analyzable, or escapes.
  std::optional<IndexExpr> offset;
  llvm::Value *byteCount; ///< an integer, or null if unknown
  bool reads, writes;
  /// The pointer is a select or phi of several addresses, and this access is one of them.
  bool isAlternative = false;
};

class Nest {
public:
  Nest(llvm::BasicBlock &entry, llvm::BasicBlock &exit);

  /// Rebuilds the model after an IR change. Invalidates all `Loop`, `Array` and `Access` pointers.
  void recomputeFromIR();

  llvm::Function &getFunction() const { return *entry->getParent(); }
  llvm::BasicBlock &getPrologue() const { return getFunction().getEntryBlock(); }
  llvm::BasicBlock &getEpilogue() const { return *exit->getSingleSuccessor(); }

  bool isInvariant(const llvm::Value *value) const;
  /// Whether every variable of `polynomial` is an induction variable or a loop invariant.
  bool isAnalyzable(const Polynomial &polynomial) const;
  /// Whether `value` may differ between two iterations of `loop` when all other induction variables
  /// are equal. Only loads from arrays that the nest never writes are invariant.
  bool isLoopVariant(const llvm::Value *value, const Loop &loop) const;
  /// Whether `block` runs in every iteration of `outer`, and of each loop between them.
  bool executesEveryIteration(const llvm::BasicBlock *block, const Loop &outer) const;
  /// Whether the normalized loops `first` and `second` provably have the same trip count.
  bool haveEqualTripCounts(const Loop &first, const Loop &second) const;
  Loop *getLoopFor(const llvm::BasicBlock *block) const;
  /// The access of a load, store or atomic with one known offset; otherwise null.
  const Access *getAccess(const llvm::Instruction *instruction) const;
  void printLoops(llvm::raw_ostream &out) const;

  llvm::BasicBlock *entry, *exit;
  std::vector<llvm::BasicBlock *> blocks; ///< the body, in reverse post-order
  llvm::DominatorTree dominators;
  llvm::LoopInfo loopInfo;
  mutable IndexExprBuilder indexExprs;

  std::deque<Loop> loops; ///< in preorder: parents before children
  /// The loop that spans the whole body. It is null if the body is serial code.
  Loop *root = nullptr;
  std::deque<Array> arrays;
  std::vector<Access> accesses; ///< in the order of `blocks`
  /// Output, abnormal exits, unknown calls and volatile accesses, which `accesses` cannot describe.
  std::vector<llvm::Instruction *> sideEffects;

  /// The body, or a loop's `isParallel`, is valid only under `abi::RuntimeChecksHold`.
  /// `recomputeFromIR` preserves this flag.
  bool needsRuntimeChecks = false;
  /// Group numbers by base pointer: arrays of one group may alias exactly. See `abi::Array`.
  llvm::DenseMap<const llvm::Value *, unsigned> inPlaceGroups;

private:
  void addLoop(llvm::Loop &ir, Loop *parent);

  llvm::DenseMap<const llvm::Loop *, Loop *> loopsByIr;
  llvm::DenseMap<const llvm::Instruction *, const Access *> simpleAccesses;
};

/// Whether `value` is a constant, an argument, or computed in the prologue.
bool isFromPrologue(const llvm::Value *value);

/// Returns the source-level name of `value`, as far as the IR preserves it.
std::string getSourceName(const llvm::Value *value);
/// Names `value` so that `getSourceName` returns `name`, even if another value has that name.
void setSourceName(llvm::Value &value, llvm::StringRef name);

} // namespace loopgrid
