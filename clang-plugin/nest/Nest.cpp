#include "nest/Nest.h"

#include "nest/Accesses.h"
#include "nest/PseudoOps.h"
#include "nest/Reductions.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool isInductionVariable(const Value *value) {
  return isa<PHINode>(value) && any_of(value->uses(), [](const Use &use) {
           return use.getOperandNo() == 0 && getPseudoOp(use.getUser()) == PseudoOp::TripCount;
         });
}

IndexExprBuilder createIndexExprBuilder() {
  return IndexExprBuilder(
      [](Value *value) { return isFromPrologue(value) || isInductionVariable(value); });
}

/// Whether the path from `first` to `last` has only unconditional branches and meta instructions.
bool isEmptyPath(const BasicBlock *first, const BasicBlock *last) {
  for (; first; first = first->getSingleSuccessor()) {
    if (!all_of(*first, [](const Instruction &instruction) {
          return instruction.isTerminator() || isMetaInstruction(instruction);
        }))
      return false;
    if (first == last)
      return true;
  }
  return false;
}

void printLoop(const Nest &nest, const Loop *loop, unsigned depth, raw_ostream &out) {
  if (loop) {
    out.indent(2 * depth++) << "loop " << loop->annotation.indexName;
    if (loop->inductionVariable)
      nest.indexExprs.getExpr(loop->distance).value.printTerms(out << " over ");
    if (loop->inductionVariable && nest.indexExprs.getExpr(loop->stride).value.getConstant() != 1)
      nest.indexExprs.getExpr(loop->stride).value.printTerms(out << " by ");
    out << (loop->isParallel ? " parallel" : " serial");
    for (const Reduction &reduction : loop->reductions)
      out << " reduce(" << getSpelling(reduction.op) << ": "
          << getSourceName(reduction.key ? reduction.key : reduction.payload.front()) << ')';
    for (const PHINode *phi : loop->recurrences)
      out << " carry(" << getSourceName(phi) << ')';
    out << '\n';
  }
  for (const Access &access : nest.accesses) {
    if (access.loop != loop)
      continue;
    const char *label = access.reads ? "read " : "write ";
    out.indent(2 * depth) << (access.reads && access.writes ? "update " : label)
                          << access.array->name;
    if (access.offset)
      access.offset->value.printTerms(out << " at ");
    out << '\n';
  }
  for (const Loop &child : nest.loops)
    if (child.parent == loop)
      printLoop(nest, &child, depth, out);
}

} // namespace

bool isFromPrologue(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return !instruction || instruction->getParent()->isEntryBlock();
}

BasicBlock *Loop::getBodyEntry() const { return ir->getHeader()->getTerminator()->getSuccessor(0); }
BasicBlock *Loop::getExitBlock() const { return ir->getHeader()->getTerminator()->getSuccessor(1); }

Value *Loop::getUnsignedStart() const {
  using namespace PatternMatch;
  CmpPredicate entryPredicate;
  Value *start = nullptr, *bound = nullptr;
  if (!tripCount ||
      !match(tripCount,
             m_Select(m_ICmp(entryPredicate, m_Value(start), m_Value(bound)), m_Value(), m_Zero())))
    return nullptr;
  if (ICmpInst::isGT(entryPredicate) || ICmpInst::isGE(entryPredicate))
    start = bound;
  return ICmpInst::isUnsigned(entryPredicate) && start->getType()->isIntegerTy(64) &&
                 !match(start, m_NonNegative())
             ? start
             : nullptr;
}

Nest::Nest(BasicBlock &entry, BasicBlock &exit)
    : entry(&entry), exit(&exit), indexExprs(createIndexExprBuilder()) {
  recomputeFromIR();
}

void Nest::recomputeFromIR() {
  loops.clear();
  arrays.clear();
  accesses.clear();
  sideEffects.clear();
  loopsByIr.clear();
  simpleAccesses.clear();
  indexExprs = createIndexExprBuilder();
  dominators.recalculate(getFunction());
  loopInfo.releaseMemory();
  loopInfo.analyze(dominators);

  const ReversePostOrderTraversal<BasicBlock *> order(entry);
  blocks.assign(order.begin(), order.end());
  erase(blocks, &getEpilogue());
  for (const BasicBlock *block : blocks)
    if (llvm::Loop *ir = loopInfo.getLoopFor(block); ir && ir->getHeader() == block)
      addLoop(*ir, loopsByIr.lookup(ir->getParentLoop()));

  root = loops.empty() ? nullptr : &loops.front();
  if (root && !(root->inductionVariable && isEmptyPath(entry, root->ir->getLoopPreheader()) &&
                isEmptyPath(root->getExitBlock(), exit)))
    root = nullptr;

  findAccesses(*this);
  for (const Access &access : accesses)
    if (access.offset && !access.isAlternative && !isa<CallBase>(access.instruction))
      simpleAccesses[access.instruction] = &access;
  for (Loop &loop : loops)
    erase_if(loop.reducedArrays, [&](const Value *base) {
      return none_of(accesses, [&](const Access &access) {
        return access.writes && access.array->base == base->stripInBoundsConstantOffsets() &&
               loop.contains(access.loop);
      });
    });
  for (Loop &loop : loops)
    loop.isSlidingWindow =
        loop.inductionVariable && loop.parent && loop.parent->inductionVariable &&
        any_of(accesses, [&](const Access &access) {
          if (access.loop != &loop || access.writes || !access.offset)
            return false;
          const Polynomial step = access.offset->value.getCoefficient(loop.inductionVariable);
          return step != Polynomial() &&
                 step == access.offset->value.getCoefficient(loop.parent->inductionVariable);
        });
}

void Nest::addLoop(llvm::Loop &ir, Loop *parent) {
  Loop &loop = *(loopsByIr[&ir] = &loops.emplace_back());
  loop.ir = &ir;
  loop.parent = parent;
  loop.annotation = getAnnotation(ir, loopInfo);
  if (parent)
    parent->children.push_back(&loop);
  for (BasicBlock *block : ir.blocks())
    for (Instruction &instruction : *block)
      if (getPseudoOp(&instruction) == PseudoOp::ReducedArray && loopInfo.getLoopFor(block) == &ir)
        loop.reducedArrays.push_back(instruction.getOperand(0));

  const CallInst *tripCountOp = findPseudoOp(*ir.getHeader(), PseudoOp::TripCount);
  if (!tripCountOp) {
    append_range(loop.recurrences, make_pointer_range(ir.getHeader()->phis()));
    return;
  }
  loop.inductionVariable = cast<PHINode>(tripCountOp->getArgOperand(0));
  loop.tripCount = tripCountOp->getArgOperand(1);
  loop.distance = tripCountOp->getArgOperand(2);
  loop.stride = tripCountOp->getArgOperand(3);
  if (loop.annotation.indexName.empty())
    loop.annotation.indexName = getSourceName(loop.inductionVariable);
  findReductions(loop, dominators);
}

bool Nest::isInvariant(const Value *value) const {
  const auto *instruction = dyn_cast<Instruction>(value);
  return !instruction || instruction->getParent() == &getPrologue();
}

bool Nest::isAnalyzable(const Polynomial &polynomial) const {
  return !polynomial.hasVariable(
      [&](Value *variable) { return !isInvariant(variable) && !isInductionVariable(variable); });
}

bool Nest::isLoopVariant(const Value *value, const Loop &loop) const {
  SmallSetVector<const Value *, 16> sources;
  sources.insert(value);
  for (size_t index = 0; index < sources.size(); ++index) {
    const auto *source = dyn_cast<Instruction>(sources[index]);
    if (!source || !loop.ir->contains(source) ||
        (source != loop.inductionVariable && isInductionVariable(source)))
      continue;
    const Access *access = getAccess(source);
    if (isa<PHINode>(source) || source->isVolatile() ||
        (source->mayReadOrWriteMemory() && (!access || access->array->isWritten)))
      return true;
    sources.insert_range(source->operand_values());
  }
  return false;
}

bool Nest::executesEveryIteration(const BasicBlock *block, const Loop &outer) const {
  for (const Loop *loop = getLoopFor(block); outer.contains(loop); loop = loop->parent) {
    if (!loop->inductionVariable || !dominators.dominates(block, loop->ir->getLoopLatch()))
      return false;
    if (loop == &outer)
      return true;
    block = loop->ir->getHeader();
  }
  return false;
}

bool Nest::haveEqualTripCounts(const Loop &first, const Loop &second) const {
  auto areEqual = [&](Value *a, Value *b) {
    const IndexExpr left = indexExprs.getExpr(a), right = indexExprs.getExpr(b);
    return a == b ||
           (left.value == right.value && left.conditions.empty() && right.conditions.empty());
  };
  Value *start = first.getUnsignedStart(), *otherStart = second.getUnsignedStart();
  return (start && otherStart ? areEqual(start, otherStart) : start == otherStart) &&
         areEqual(first.distance, second.distance) && areEqual(first.stride, second.stride);
}

Loop *Nest::getLoopFor(const BasicBlock *block) const {
  return loopsByIr.lookup(loopInfo.getLoopFor(block));
}

const Access *Nest::getAccess(const Instruction *instruction) const {
  return simpleAccesses.lookup(instruction);
}

void Nest::printLoops(raw_ostream &out) const { printLoop(*this, nullptr, 0, out); }

} // namespace loopgrid
