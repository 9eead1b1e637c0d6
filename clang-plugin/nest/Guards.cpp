#include "nest/Guards.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

void addCondition(Guards &guards, Value *condition, bool isTrue) {
  Value *left = nullptr;
  Value *right = nullptr;
  if (isTrue ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
             : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    addCondition(guards, left, isTrue);
    addCondition(guards, right, isTrue);
  } else if (match(condition, m_Not(m_Value(left)))) {
    addCondition(guards, left, !isTrue);
  } else {
    guards.push_back({condition, isTrue});
  }
}

void addEdge(Guards &guards, const BasicBlock *from, const BasicBlock *to) {
  const auto *branch = dyn_cast<BranchInst>(from->getTerminator());
  if (branch && branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1))
    addCondition(guards, branch->getCondition(), branch->getSuccessor(0) == to);
}

} // namespace

bool postDominatesInIteration(const BasicBlock *from, const BasicBlock *block,
                              const BasicBlock *header) {
  df_iterator_default_set<const BasicBlock *> visited;
  visited.insert(block);
  return from == header || none_of(depth_first_ext(from, visited),
                                   [&](const BasicBlock *reached) { return reached == header; });
}

Guards collectGuards(const BasicBlock *block, const BasicBlock *header,
                     const DominatorTree &dominators) {
  Guards guards;
  for (const DomTreeNode *node = dominators.getNode(block); node && node->getBlock() != header;
       node = node->getIDom())
    if (const BasicBlock *from = node->getBlock()->getSinglePredecessor(); from && from != header)
      addEdge(guards, from, node->getBlock());
    else if (!from && node->getIDom() &&
             !postDominatesInIteration(node->getIDom()->getBlock(), node->getBlock(), header))
      guards.push_back({node->getBlock(), true});
  return guards;
}

Guards collectGuards(const Use &input, const BasicBlock *header, const DominatorTree &dominators) {
  auto *user = cast<Instruction>(input.getUser());
  const auto *phi = dyn_cast<PHINode>(user);
  const BasicBlock *block = phi ? phi->getIncomingBlock(input) : user->getParent();
  Guards guards = collectGuards(block, header, dominators);
  if (phi)
    addEdge(guards, block, phi->getParent());
  else
    addCondition(guards, user->getOperand(0), input.getOperandNo() == 1);
  return guards;
}

} // namespace loopgrid
