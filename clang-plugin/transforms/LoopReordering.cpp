#include "transforms/LoopReordering.h"

#include "nest/PseudoOps.h"
#include "transforms/Transforms.h"

using namespace llvm;

namespace loopgrid {
namespace {

bool isLoopPseudoOp(const Instruction *instruction) {
  const std::optional<PseudoOp> pseudoOp = getPseudoOp(instruction);
  return pseudoOp == PseudoOp::Annotation || pseudoOp == PseudoOp::ReducedArray;
}

bool reorderOneLoop(TransformContext &context) {
  for (const Loop &loop : reverse(context.nest.loops)) {
    for (const Loop *first : loop.children)
      for (const Loop *second : loop.children)
        if (first != second && fuseLoops(context, *first, *second))
          return true;
    if (interchangeLoops(context, loop))
      return true;
  }
  return false;
}

} // namespace

Value *getLatchValue(const PHINode &phi, const Loop &loop) {
  return phi.getIncomingValueForBlock(loop.ir->getLoopLatch());
}

Instructions getLoopPseudoOps(const Loop &loop, const Nest &nest) {
  Instructions pseudoOps;
  for (BasicBlock *block : loop.ir->blocks())
    if (nest.getLoopFor(block) == &loop)
      append_range(pseudoOps, make_filter_range(make_pointer_range(*block), isLoopPseudoOp));
  return pseudoOps;
}

std::optional<Instructions> getStraightLineCode(BasicBlock *first, const BasicBlock *last) {
  Instructions code;
  for (BasicBlock *block = first; block && block->getSinglePredecessor();
       block = block->getSingleSuccessor()) {
    for (Instruction &instruction : *block)
      if (!instruction.isTerminator() && !isLoopPseudoOp(&instruction))
        code.push_back(&instruction);
    if (block == last)
      return code;
  }
  return std::nullopt;
}

bool isSafeToMove(TransformContext &context, ArrayRef<Instruction *> code, const Loop &loop) {
  return all_of(code, [&](const Instruction *instruction) {
    if (isa<PHINode>(instruction) || instruction->mayHaveSideEffects())
      return false;
    const Access *access = context.nest.getAccess(instruction);
    return access ? !context.getDependences().mayWriteLocation(loop, *access)
                  : !instruction->mayReadFromMemory();
  });
}

void reorderLoops(TransformContext &context) {
  if (any_of(context.nest.loops, [](const Loop &loop) { return loop.annotation.blockCount != 0; }))
    return;
  // Loops move only outwards, so this converges unless the solver's budget is exhausted.
  const size_t loopCount = context.nest.loops.size();
  for (size_t step = 0; step < loopCount * loopCount && reorderOneLoop(context); ++step) {
  }
}

} // namespace loopgrid
