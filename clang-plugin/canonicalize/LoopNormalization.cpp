#include "canonicalize/LoopNormalization.h"

#include "canonicalize/Invariants.h"
#include "nest/PseudoOps.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

/// An operation that adds a loop invariant to a value, or extends it.
struct IncrementStep {
  Instruction *operation;
  unsigned operandIndex; ///< the operand that is derived from the phi
};

struct Induction {
  PHINode *phi;
  Value *step;       ///< an `i64`; in bytes for a pointer
  bool noSignedWrap; ///< it never wraps as a signed integer
  bool noUnsignedWrap;
};

class LoopNormalizer {
public:
  LoopNormalizer(llvm::Loop &loop, DominatorTree &dominators, LoopInfo &loops)
      : loop(loop), dominators(dominators), loops(loops), header(*loop.getHeader()),
        builder(header.getContext(), InstSimplifyFolder(header.getDataLayout())),
        annotation(getAnnotation(loop, loops)) {
    builder.SetInsertPoint(loop.getLoopPreheader()->getTerminator());
  }

  void normalizeLoop() {
    hoistBounds();
    auto *compare = dyn_cast<ICmpInst>(getBranch()->getCondition());
    if (!compare || any_of(header, [](const Instruction &instruction) {
          return instruction.mayHaveSideEffects() && !isMetaInstruction(instruction);
        }))
      return;
    findInductions();
    const CmpInst::Predicate continuePredicate = loop.contains(getBranch()->getSuccessor(0))
                                                     ? compare->getPredicate()
                                                     : compare->getInversePredicate();
    const CmpInst::Predicate predicate =
        compare->hasSameSign() && ICmpInst::isUnsigned(continuePredicate)
            ? ICmpInst::getSignedPredicate(continuePredicate)
            : continuePredicate;
    if (computeTripCount(predicate, compare->getOperand(0), compare->getOperand(1)) ||
        computeTripCount(CmpInst::getSwappedPredicate(predicate), compare->getOperand(1),
                         compare->getOperand(0)))
      rewriteLoop();
  }

private:
  BranchInst *getBranch() const { return cast<BranchInst>(header.getTerminator()); }
  bool isAssertedParallel() const {
    return annotation.mode == marker::ParallelismMode::Independent;
  }

  bool isInvariant(Value *value) {
    bool changed = false;
    return loop.makeLoopInvariant(value, changed);
  }

  /// The header executes at least once, so its invariant loads and divisions can be hoisted.
  void hoistBounds() {
    const bool isMemoryInvariant =
        isAssertedParallel() || all_of(loop.blocks(), [](const BasicBlock *block) {
          return none_of(*block, [](const Instruction &instruction) {
            return instruction.mayWriteToMemory() && !isMetaInstruction(instruction);
          });
        });
    for (Instruction &instruction : make_early_inc_range(header))
      if (!isa<PHINode>(instruction) && !instruction.isTerminator() &&
          !instruction.mayHaveSideEffects() &&
          (isMemoryInvariant || !instruction.mayReadFromMemory()) &&
          loop.hasLoopInvariantOperands(&instruction))
        instruction.moveBefore(builder.GetInsertPoint());
  }

  /// Returns the header phi that `value` is an increment of, or null. `chain` receives the steps.
  PHINode *traceToHeaderPhi(Value *value, SmallVectorImpl<IncrementStep> &chain) {
    while (auto *operation = dyn_cast<Instruction>(value)) {
      if (auto *phi = dyn_cast<PHINode>(operation))
        return phi->getParent() == &header ? phi : nullptr;
      const bool commutes = match(operation, m_AddLike(m_Value(), m_Value()));
      if (!commutes && !isa<GetElementPtrInst, SExtInst, ZExtInst>(operation) &&
          operation->getOpcode() != Instruction::Sub)
        return nullptr;
      const unsigned operandIndex = commutes && isInvariant(operation->getOperand(0)) ? 1 : 0;
      for (const Use &operand : operation->operands())
        if (operand.getOperandNo() != operandIndex && !isInvariant(operand))
          return nullptr;
      chain.push_back({operation, operandIndex});
      value = operation->getOperand(operandIndex);
    }
    return nullptr;
  }

  Value *extendToInt64(Value *value, bool isSigned) {
    return value->getType()->isPointerTy()
               ? builder.CreatePtrToInt(value, builder.getInt64Ty())
               : builder.CreateIntCast(value, builder.getInt64Ty(), isSigned);
  }

  Value *getStartValue(const PHINode &phi) const {
    return phi.getIncomingValueForBlock(loop.getLoopPreheader());
  }

  void findInductions() {
    for (PHINode &phi : header.phis()) {
      SmallVector<IncrementStep> chain;
      if (!phi.getType()->isIntOrPtrTy() || phi.getType()->getScalarSizeInBits() > 64 ||
          traceToHeaderPhi(phi.getIncomingValueForBlock(loop.getLoopLatch()), chain) != &phi)
        continue;
      Induction induction{&phi, builder.getInt64(0), true, false};
      for (const auto &[operation, operandIndex] : chain) {
        Value *amount = isa<GetElementPtrInst>(operation)
                            ? emitGEPOffset(&builder, header.getDataLayout(), operation, true)
                            : extendToInt64(operation->getOperand(1 - operandIndex), true);
        induction.step = operation->getOpcode() == Instruction::Sub
                             ? builder.CreateSub(induction.step, amount)
                             : builder.CreateAdd(induction.step, amount);
        induction.noSignedWrap &=
            !isa<OverflowingBinaryOperator>(operation) || operation->hasNoSignedWrap();
      }
      inductions.push_back(induction);
    }
  }

  /// Computes the trip count of the condition `index predicate bound`. Returns false on failure.
  bool computeTripCount(CmpInst::Predicate predicate, Value *index, Value *bound) {
    SmallVector<IncrementStep> chain;
    const PHINode *phi = traceToHeaderPhi(index, chain);
    auto *induction =
        find_if(inductions, [&](const Induction &candidate) { return candidate.phi == phi; });
    if (induction == inductions.end() || predicate == CmpInst::ICMP_EQ || !isInvariant(bound) ||
        index->getType()->getScalarSizeInBits() > 64)
      return false;
    Value *first = getStartValue(*phi);
    for (const auto &[operation, operandIndex] : reverse(chain)) {
      Instruction *copy = builder.Insert(operation->clone());
      copy->setOperand(operandIndex, first);
      first = copy;
    }

    const bool isNotEqual = predicate == CmpInst::ICMP_NE;
    const bool isSigned = isNotEqual ? induction->noSignedWrap : CmpInst::isSigned(predicate);
    Value *isIncreasing =
        isNotEqual ? builder.CreateICmpSGT(induction->step, builder.getInt64(0))
                   : builder.getInt1(ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate));
    auto applyDirection = [&](Value *value) {
      return builder.CreateSelect(isIncreasing, value, builder.CreateNeg(value));
    };
    stride = applyDirection(induction->step);
    distance = applyDirection(
        builder.CreateSub(extendToInt64(bound, isSigned), extendToInt64(first, isSigned)));
    if (isNotEqual && !isSigned && index->getType()->isIntegerTy()) // the index may wrap
      distance = extendToInt64(builder.CreateTrunc(distance, index->getType()), false);
    if (CmpInst::isNonStrictPredicate(predicate))
      distance = builder.CreateAdd(distance, builder.getInt64(1));
    if (match(stride, m_NonPositive()))
      return false;

    Value *one = builder.getInt64(1);
    Value *isEntered = builder.CreateICmp(predicate, first, bound);
    if (match(isEntered, m_Zero()))
      distance = builder.getInt64(0);
    Value *steps =
        stride == one
            ? distance
            : builder.CreateAdd(
                  builder.CreateUDiv(builder.CreateSub(distance, one),
                                     builder.CreateBinaryIntrinsic(Intrinsic::smax, stride, one)),
                  one);
    tripCount = builder.CreateSelect(isEntered, steps, builder.getInt64(0), "trips");
    return ensureNoWrap(*induction, predicate, chain, isEntered);
  }

  /// The trip count is valid if the index reaches its bound without wrapping or skipping it.
  bool ensureNoWrap(Induction &induction, CmpInst::Predicate predicate,
                    ArrayRef<IncrementStep> chain, Value *isEntered) {
    const bool isNotEqual = predicate == CmpInst::ICMP_NE;
    const bool isUnitStride = stride == builder.getInt64(1);
    const unsigned bitWidth = induction.phi->getType()->getScalarSizeInBits();
    bool isSigned = CmpInst::isSigned(predicate);
    for (const IncrementStep &increment : chain)
      if (isa<CastInst>(increment.operation))
        isSigned = isa<SExtInst>(increment.operation);

    Value *isCountValid = builder.CreateICmpSGT(stride, builder.getInt64(0));
    const bool isNarrow = bitWidth > 0 && bitWidth < 64 && !induction.noSignedWrap;
    if (isNarrow && isNotEqual && chain.empty() && isUnitStride)
      return true;
    if (isNarrow && !(chain.empty() && isUnitStride && CmpInst::isStrictPredicate(predicate))) {
      Value *last = builder.CreateAdd(extendToInt64(getStartValue(*induction.phi), isSigned),
                                      builder.CreateMul(tripCount, induction.step));
      isCountValid = builder.CreateAnd(
          isCountValid,
          builder.CreateICmpEQ(
              last, extendToInt64(builder.CreateTrunc(last, induction.phi->getType()), isSigned)));
    }
    if (isNarrow && isNotEqual)
      isCountValid =
          builder.CreateAnd({isCountValid, builder.CreateIsNotNeg(distance),
                             builder.CreateICmpEQ(builder.CreateMul(tripCount, stride), distance)});
    if (!addPrecondition(builder.CreateOr(isCountValid, builder.CreateNot(isEntered))) &&
        !isAssertedParallel())
      return false;
    if (isNarrow)
      (isSigned ? induction.noSignedWrap : induction.noUnsignedWrap) = true;
    return true;
  }

  bool addPrecondition(Value *condition) {
    if (match(condition, m_One()))
      return true;
    BasicBlock &prologue = header.getParent()->getEntryBlock();
    hoistInvariants(*loop.getOutermostLoop()->getLoopPreheader());
    if (!isFromPrologue(condition))
      return false;
    IRBuilder<> prologueBuilder(prologue.getTerminator());
    createPseudoOp(prologueBuilder, PseudoOp::Precondition, condition);
    return true;
  }

  /// Emits the value of `induction` after `steps` iterations, analyzable by `IndexExprBuilder`.
  Value *emitValueInLoop(const Induction &induction, Value *steps) {
    Value *start = getStartValue(*induction.phi);
    Value *offset = builder.CreateMul(steps, induction.step);
    if (start->getType()->isPointerTy())
      return builder.CreatePtrAdd(start, offset);
    return builder.CreateTrunc(
        builder.CreateAdd(extendToInt64(start, !induction.noUnsignedWrap), offset),
        start->getType(), "", induction.noUnsignedWrap, induction.noSignedWrap);
  }

  /// Emits the exit value of `induction`, in a form that can increment an outer induction variable.
  Value *emitExitValue(const Induction &induction) {
    Value *start = getStartValue(*induction.phi);
    Value *offset = builder.CreateMul(tripCount, induction.step);
    return start->getType()->isPointerTy()
               ? builder.CreatePtrAdd(start, offset)
               : builder.CreateAdd(start, builder.CreateTrunc(offset, start->getType()));
  }

  /// Sinks all instructions of the header, except phis and the branch, into `body` and `exit`.
  void sinkHeaderInstructions(BasicBlock &body, BasicBlock &exit) {
    while (getBranch() != &*header.getFirstNonPHIIt()) {
      Instruction &instruction = *getBranch()->getPrevNode();
      instruction.moveBefore(body.getFirstInsertionPt());
      if (instruction.use_empty())
        continue;
      Instruction *copy = instruction.clone();
      copy->insertBefore(exit.getFirstInsertionPt());
      replaceUsesAfterLoop(instruction, copy, exit);
    }
  }

  void replaceUsesAfterLoop(Value &value, Value *replacement, const BasicBlock &exit) {
    value.replaceUsesWithIf(replacement, [&](const Use &use) {
      const auto *phi = dyn_cast<PHINode>(use.getUser());
      return dominators.dominates(&exit, phi ? phi->getIncomingBlock(use)
                                             : cast<Instruction>(use.getUser())->getParent());
    });
  }

  BasicBlock &splitSuccessorEdge(bool isInLoop) {
    BasicBlock *successor =
        getBranch()->getSuccessor(loop.contains(getBranch()->getSuccessor(0)) != isInLoop);
    BasicBlock *dedicated = SplitBlockPredecessors(successor, &header, "", &dominators, &loops);
    FoldSingleEntryPHINodes(dedicated);
    return *dedicated;
  }

  void rewriteLoop() {
    BasicBlock &body = splitSuccessorEdge(true);
    BasicBlock &exit = splitSuccessorEdge(false);
    Value *oldCondition = getBranch()->getCondition();
    getBranch()->setCondition(builder.getTrue());
    sinkHeaderInstructions(body, exit);
    for (const Induction &induction : inductions)
      replaceUsesAfterLoop(*induction.phi, emitExitValue(induction), exit);

    builder.SetInsertPoint(header.begin());
    PHINode *inductionVariable = builder.CreatePHI(builder.getInt64Ty(), 2);
    setSourceName(*inductionVariable, annotation.indexName);
    builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
    inductionVariable->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
    inductionVariable->addIncoming(
        builder.Insert(BinaryOperator::CreateNUWAdd(inductionVariable, builder.getInt64(1))),
        loop.getLoopLatch());
    builder.SetInsertPoint(getBranch());
    createPseudoOp(builder, PseudoOp::TripCount, {inductionVariable, tripCount, distance, stride});
    getBranch()->setCondition(
        builder.Insert(new ICmpInst(CmpInst::ICMP_ULT, inductionVariable, tripCount)));
    getBranch()->setSuccessor(0, &body);
    getBranch()->setSuccessor(1, &exit);

    builder.SetInsertPoint(body.begin());
    for (const Induction &induction : inductions) {
      induction.phi->replaceAllUsesWith(emitValueInLoop(induction, inductionVariable));
      if (annotation.indexName.empty() && !inductionVariable->hasName())
        inductionVariable->takeName(induction.phi);
    }
    for (const Induction &induction : inductions)
      induction.phi->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(oldCondition);
  }

  llvm::Loop &loop;
  DominatorTree &dominators;
  LoopInfo &loops;
  BasicBlock &header;
  IRBuilder<InstSimplifyFolder> builder;
  Annotation annotation;
  SmallVector<Induction> inductions;
  Value *tripCount = nullptr, *distance = nullptr, *stride = nullptr;
};

bool neverReturns(BasicBlock *block) {
  return none_of(depth_first(block),
                 [](const BasicBlock *next) { return isa<ReturnInst>(next->getTerminator()); });
}

bool exitsOnlyFromHeader(const llvm::Loop &loop) {
  const auto *branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  SmallVector<llvm::Loop::Edge> exits;
  loop.getExitEdges(exits);
  erase_if(exits, [](const llvm::Loop::Edge &edge) { return neverReturns(edge.second); });
  return branch && exits.size() == 1 && exits.front().first == loop.getHeader();
}

} // namespace

void normalizeLoops(BasicBlock &entry) {
  DominatorTree dominators(*entry.getParent());
  LoopInfo loops(dominators);
  // Inner loops come first, since their exit values give the steps of outer induction variables.
  const SmallVector<llvm::Loop *, 4> preorder = loops.getLoopsInPreorder();
  for (llvm::Loop *loop : reverse(preorder)) {
    if (!dominators.dominates(&entry, loop->getHeader()) || !loop->getLoopPreheader() ||
        !loop->getLoopLatch() || findPseudoOp(*loop->getHeader(), PseudoOp::TripCount) ||
        !exitsOnlyFromHeader(*loop))
      continue;
    hoistInvariants(entry);
    LoopNormalizer(*loop, dominators, loops).normalizeLoop();
  }
  hoistInvariants(entry);
  for (BasicBlock *block : post_order(&entry))
    for (Instruction &instruction : make_early_inc_range(reverse(*block)))
      if (isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
}

} // namespace loopgrid
