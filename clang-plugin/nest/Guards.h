// The branch conditions on which a block of a loop is control dependent.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class DominatorTree;
class Use;
class Value;
} // namespace llvm

namespace loopgrid {

struct Guard {
  llvm::Value *condition; ///< or a block that a disjunction of conditions leads to
  bool isTrue;

  bool operator==(const Guard &) const = default;
};
using Guards = llvm::SmallVector<Guard, 4>;

/// Returns true if every path from `from` passes through `block` before it reaches `header`.
bool postDominatesInIteration(const llvm::BasicBlock *from, const llvm::BasicBlock *block,
                              const llvm::BasicBlock *header);

/// Returns the conditions of the branches between `header` and `block`, with conjunctions split.
Guards collectGuards(const llvm::BasicBlock *block, const llvm::BasicBlock *header,
                     const llvm::DominatorTree &dominators);

/// Returns the conditions under which a phi or a select yields its operand `input`.
Guards collectGuards(const llvm::Use &input, const llvm::BasicBlock *header,
                     const llvm::DominatorTree &dominators);

} // namespace loopgrid
