// Clones a nest's body into a kernel, for one iteration or for several interleaved ones.
#pragma once

#include "lowering/AliasScopes.h"
#include "lowering/StructuredIRBuilder.h"
#include "nest/KernelArguments.h"
#include "schedule/Schedule.h"

namespace loopgrid {

/// One of the iterations that a thread interleaves.
struct UnrolledIteration {
  /// An induction variable as a `base` common to adjacent iterations, plus a constant `offset`.
  struct BaseAndOffset {
    llvm::Value *base; ///< null in an unrolled loop
    unsigned offset;
  };

  llvm::DenseMap<const llvm::Value *, llvm::Value *> valueMap; ///< original to clone
  llvm::SmallDenseMap<const llvm::Value *, BaseAndOffset, 4> splitIndices;
  std::array<unsigned, 3> unrollIndices{};  ///< along the first three axes
  llvm::Value *inBoundsPredicate = nullptr; ///< null if always in bounds
};
using IterationList = llvm::MutableArrayRef<UnrolledIteration>;

/// The instructions of the iterations are interleaved, so that their loads are in flight together
/// and common loads are emitted once. That is legal because the iterations are independent.
class BodyEmitter {
public:
  /// `function` is empty, and its first parameter points to the argument slots.
  BodyEmitter(const Nest &nest, const Schedule &schedule, KernelArguments &arguments,
              llvm::Function &function);
  virtual ~BodyEmitter() = default;

protected:
  /// Must be called before any emission, once the nest's IR is final.
  void computeLiveValues();
  llvm::Value *mapValue(const UnrolledIteration &iteration, llvm::Value *value);

  /// Emits `blocks`, a slice of `getUnconditionalBlocks` that `next` follows.
  void emitBlocks(llvm::ArrayRef<llvm::BasicBlock *> blocks, llvm::BasicBlock *next,
                  IterationList iterations);
  /// Emits `blocks` for `iteration` under `condition`. Their values are otherwise poison.
  void emitPredicatedBlocks(llvm::Value *condition, llvm::ArrayRef<llvm::BasicBlock *> blocks,
                            llvm::BasicBlock *next, UnrolledIteration &iteration);
  /// Emits the counted `loop` serially, and records its final values in `iterations`.
  virtual void emitLoop(const Loop &loop, IterationList iterations);
  virtual llvm::Value *emitInstruction(llvm::Instruction &instruction,
                                       UnrolledIteration &iteration);
  /// Emits the address of a load or store, and returns it with its alignment.
  virtual std::pair<llvm::Value *, llvm::Align>
  emitAlignedAddress(const Access &access, const UnrolledIteration &iteration);

  llvm::SmallVector<llvm::PHINode *> getCarriedPhis(const Loop &loop) const;
  /// Returns the incoming values of the loop-carried phis from block `from`, for each iteration.
  Values getIncomingValues(const Loop &loop, const llvm::BasicBlock *from,
                           llvm::ArrayRef<UnrolledIteration> iterations);
  /// Returns the values of `phis` for each iteration. A null phi, a `Reducer`'s ordinal, gives 0.
  Values getPhiValues(llvm::ArrayRef<llvm::PHINode *> phis,
                      llvm::ArrayRef<UnrolledIteration> iterations);
  static void setPhiValues(llvm::ArrayRef<llvm::PHINode *> phis, IterationList iterations,
                           ValueList values);
  /// Emits the body of `loop`, whose induction variable is set. Returns the next carried values.
  Values emitIteration(const Loop &loop, IterationList iterations, ValueList carried);

  /// Emits the address of `access` from its offset polynomial, so that the addresses of interleaved
  /// iterations differ by constants and invariants.
  llvm::Value *emitAddress(const Access &access, const UnrolledIteration &iteration);
  /// Local value numbering: returns the value cached for `key`, or else calls `emitValue`.
  llvm::Value *getOrEmitValue(ValueList key, llvm::function_ref<llvm::Value *()> emitValue);
  void clearValueCache() { valueCache.clear(); }
  /// Calls `emitValue` with the insertion point in the entry block.
  llvm::Value *emitInEntryBlock(llvm::function_ref<llvm::Value *()> emitValue);

  const Nest &nest;
  const Schedule &schedule;
  StructuredIRBuilder builder;
  KernelArgumentLoader loader;
  const std::function<llvm::Value *(llvm::Value *)> loadInvariant =
      std::bind_front(&KernelArgumentLoader::getCopy, &loader);
  llvm::Value *const zero = builder.getInt64(0), *const one = builder.getInt64(1);
  llvm::SmallVector<llvm::Value *> extraLiveValues; ///< additional roots of the liveness analysis

private:
  const Access *getPolynomialAccess(const llvm::Instruction &instruction) const;
  const Loop *getCountedLoop(const llvm::BasicBlock *block) const;
  void emitStraightLineCode(llvm::BasicBlock &block, IterationList iterations);
  void emitControlFlow(llvm::BasicBlock &from, llvm::BasicBlock &to, UnrolledIteration &iteration);
  /// Returns the offset of `access`, with each variable in `splitIndices` denoting its `base`.
  Polynomial getRebasedOffset(const Access &access, const UnrolledIteration &iteration) const;
  llvm::Value *getInvariantValue(const Polynomial &polynomial);

  const KernelArguments &arguments;
  AliasScopes aliasScopes;
  llvm::DenseSet<const llvm::Value *> liveValues;
  /// The instructions of reduction chains, whose partial results differ from the serial loop's. The
  /// value is true if a CPU should vectorize the instruction.
  llvm::DenseMap<const llvm::Instruction *, bool> reductionSteps;
  std::map<Values, llvm::Value *> valueCache;
  std::map<Polynomial, llvm::Value *> invariantCache;
};

} // namespace loopgrid
