#include "canonicalize/SESERegion.h"

#include "canonicalize/Clauses.h"
#include "support/Markers.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Returns the blocks from `first` up to `after`, unless a path reaches `before` or a construct.
std::optional<SetVector<BasicBlock *>> collectBlocksBetween(BasicBlock *before, BasicBlock *first,
                                                            const BasicBlock *after) {
  SetVector<BasicBlock *> blocks;
  blocks.insert(first);
  for (size_t index = 0; index < blocks.size(); ++index) {
    BasicBlock *block = blocks[index];
    if (block == before || isa<ReturnInst, IndirectBrInst, CallBrInst>(block->getTerminator()) ||
        any_of(*block, [](const Instruction &instruction) {
          return isMarker(&instruction, marker::region) ||
                 isMarker(&instruction, marker::regionEnd);
        }))
      return std::nullopt;
    for (BasicBlock *successor : successors(block))
      if (successor != after && !successor->isEHPad())
        blocks.insert(successor);
  }
  return blocks;
}

std::optional<SESERegion> formRegionBetween(BasicBlock *before, BasicBlock *first,
                                            BasicBlock *after, DominatorTree *dominators = nullptr,
                                            LoopInfo *loops = nullptr) {
  std::optional<SetVector<BasicBlock *>> blocks = collectBlocksBetween(before, first, after);
  if (!blocks)
    return std::nullopt;
  SmallSetVector<BasicBlock *, 4> exitingBlocks;
  for (BasicBlock *predecessor : predecessors(after))
    if (blocks->contains(predecessor))
      exitingBlocks.insert(predecessor);
  if (exitingBlocks.empty())
    return std::nullopt;
  SESERegion result;
  result.blocks.insert(SplitBlockPredecessors(first, before, "", dominators, loops));
  result.blocks.insert_range(*blocks);
  result.exiting =
      SplitBlockPredecessors(after, exitingBlocks.getArrayRef(), "", dominators, loops);
  result.blocks.insert(result.exiting);
  return result;
}

} // namespace

bool isSingleEntrySingleExit(const SESERegion &region) {
  const auto isInside = [&](BasicBlock *block) { return region.blocks.contains(block); };
  for (BasicBlock *block : region.blocks)
    for (BasicBlock *successor : successors(block))
      if (block != region.exiting && !successor->isEHPad() && !isInside(successor))
        return false;
  // Blocks that never return may have predecessors outside the region.
  df_iterator_default_set<BasicBlock *> visited;
  visited.insert(region.blocks.front());
  return all_of(inverse_depth_first_ext(region.exiting, visited), isInside);
}

std::optional<SESERegion> formSESERegion(const Loop &loop, DominatorTree &dominators,
                                         LoopInfo &loops) {
  // The exits of a loop with `break` merge within this many blocks.
  constexpr unsigned maxMergeDistance = 4;
  BasicBlock *before = loop.getLoopPredecessor();
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  erase_if(exits, [](const BasicBlock *exit) { return exit->isEHPad(); });
  for (BasicBlock *exit : exits)
    for (unsigned step = 0; before && exit && step < maxMergeDistance; ++step) {
      if (isa<UnreachableInst>(exit->getTerminator()) && exits.size() > 1 &&
          !is_contained(predecessors(exit), loop.getHeader()))
        break;
      if (std::optional<SESERegion> result =
              formRegionBetween(before, loop.getHeader(), exit, &dominators, &loops))
        return result;
      exit = exit->getSingleSuccessor();
    }
  return std::nullopt;
}

std::optional<SESERegion> formSESERegion(const ComputeRegion &region) {
  for (CallInst *end : region.ends)
    if (std::optional<SESERegion> result =
            formRegionBetween(region.begin->getParent(),
                              region.begin->getParent()->getSingleSuccessor(), end->getParent()))
      return result;
  return std::nullopt;
}

} // namespace loopgrid
