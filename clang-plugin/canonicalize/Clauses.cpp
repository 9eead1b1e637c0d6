#include "canonicalize/Clauses.h"

#include "nest/PseudoOps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

/// The operands that `private` and `reduction` markers share.
enum Operand : uint8_t {
  Scope,
  Name,
  Base,
  Offset,
  Bytes,
  Source,
  Op = Source,
  Element,
  ElementBytes
};

uint32_t getIntOperand(const CallInst &call, unsigned operand) {
  return cast<ConstantInt>(call.getArgOperand(operand))->getZExtValue();
}

StringRef getStringOperand(const CallInst &call, unsigned operand) {
  StringRef result;
  getConstantStringInfo(call.getArgOperand(operand), result);
  return result;
}

Value *getInitialValueSource(const CallInst &clause) {
  Value *source = clause.getArgOperand(Source);
  return isa<ConstantPointerNull>(source) ? nullptr : source;
}

bool isComplexProduct(const CallInst &clause) {
  if (!isMarker(&clause, marker::reduction))
    return false;
  const auto *byteCount = dyn_cast<ConstantInt>(clause.getArgOperand(Bytes));
  return static_cast<ReductionOperator>(getIntOperand(clause, Op)) == ReductionOperator::Mul &&
         static_cast<marker::ElementKind>(getIntOperand(clause, Element)) ==
             marker::ElementKind::Complex &&
         byteCount && byteCount->equalsInt(getIntOperand(clause, ElementBytes)) &&
         match(clause.getArgOperand(Offset), m_Zero()) &&
         byteCount->getZExtValue() <= 2 * sizeof(double);
}

/// Whether both values are one variable's address. Each use reloads a member or a capture.
bool isSameAddress(const Value *left, const Value *right) {
  if (left == right)
    return true;
  const auto *first = dyn_cast<Instruction>(left);
  const auto *second = dyn_cast<Instruction>(right);
  return first && second &&
         (isa<LoadInst, GetElementPtrInst>(first) ||
          match(first, m_Intrinsic<Intrinsic::threadlocal_address>())) &&
         first->isSameOperationAs(second) &&
         equal(first->operand_values(), second->operand_values(), isSameAddress);
}

/// The uses of a private variable's address, within `blocks`.
SmallVector<Use *> collectVariableUses(const CallInst &clause, ArrayRef<BasicBlock *> blocks) {
  SmallVector<Use *> uses;
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block)
      for (Use &use : instruction.operands())
        if (&instruction != &clause && use->getType()->isPointerTy() &&
            !instruction.isLifetimeStartOrEnd() && isSameAddress(use, clause.getArgOperand(Base)))
          uses.push_back(&use);
  return uses;
}

struct ModRef {
  bool isRead = false, isWritten = false;
};

void addModRef(const Use &use, ModRef &modRef, SmallPtrSetImpl<const User *> &visited) {
  const User *user = use.getUser();
  if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
    if (visited.insert(user).second)
      for (const Use &next : user->uses())
        addModRef(next, modRef, visited);
    return;
  }
  modRef.isRead |= !isa<StoreInst>(user);
  modRef.isWritten |= !isa<LoadInst>(user);
}

ModRef getModRef(ArrayRef<Use *> uses) {
  ModRef modRef;
  SmallPtrSet<const User *, 16> visited;
  for (const Use *use : uses)
    addModRef(*use, modRef, visited);
  return modRef;
}

/// Redirects `uses` to new storage, which is live until `ends` and is initialized before `start`.
void privatizeVariable(CallInst &clause, ArrayRef<Use *> uses, Instruction &start,
                       bool perIteration, ArrayRef<Instruction *> ends) {
  IRBuilder<> builder(&clause);
  Value *byteCount = clause.getArgOperand(Bytes);
  Value *offset = clause.getArgOperand(Offset);
  const StringRef name = getStringOperand(clause, Name);
  AllocaInst *storage = nullptr;
  if (auto *constantSize = dyn_cast<ConstantInt>(byteCount)) {
    builder.SetInsertPointPastAllocas(clause.getFunction());
    storage = builder.CreateAlloca(
        ArrayType::get(builder.getInt8Ty(), constantSize->getZExtValue()), nullptr, name);
  } else {
    Value *stack = builder.CreateStackSave();
    storage = builder.CreateAlloca(builder.getInt8Ty(), byteCount, name);
    for (Instruction *end : ends)
      IRBuilder<>(end).CreateStackRestore(stack);
  }
  Value *original = clause.getArgOperand(Base);
  storage->setAlignment(std::max(Align(16), original->getPointerAlignment(clause.getDataLayout())));

  builder.SetInsertPoint(&start);
  if (perIteration)
    builder.CreateLifetimeStart(storage);
  if (Value *source = getInitialValueSource(clause))
    builder.CreateMemCpy(storage, {}, builder.CreatePtrAdd(source, offset), {}, byteCount);
  Value *base = builder.CreatePtrAdd(storage, builder.CreateNeg(offset));
  for (Use *use : uses)
    use->set(base);
}

/// A complex product is one reduction only if both parts are one SSA value. Replaces the variable
/// by a copy that is loaded and stored as a vector, which SROA promotes to one phi.
void vectorizeComplexProduct(CallInst &clause, ArrayRef<Use *> uses, const llvm::Loop &loop) {
  if (!loop.hasDedicatedExits())
    return;
  IRBuilder<> builder(clause.getContext());
  builder.SetInsertPointPastAllocas(clause.getFunction());
  const bool isDouble = getIntOperand(clause, ElementBytes) == 2 * sizeof(double);
  Type *pair = FixedVectorType::get(isDouble ? builder.getDoubleTy() : builder.getFloatTy(), 2);
  const Align partAlignment(getIntOperand(clause, ElementBytes) / 2);
  Value *original = clause.getArgOperand(Base);
  Value *copy = builder.CreateAlloca(pair, nullptr, getStringOperand(clause, Name));
  for (Use *use : uses)
    use->set(copy);
  builder.SetInsertPoint(&clause);
  builder.CreateStore(builder.CreateAlignedLoad(pair, original, partAlignment), copy);
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits) {
    builder.SetInsertPoint(exit->getFirstInsertionPt());
    builder.CreateAlignedStore(builder.CreateLoad(pair, copy), original, partAlignment);
  }
}

struct MarkedLoop {
  CallInst *marker, *iteration;
  llvm::Loop *loop;
};

class ClauseApplier {
public:
  explicit ClauseApplier(Function &function) {
    for (Instruction &instruction : instructions(function))
      if (isMarker(&instruction, marker::loop) || isMarker(&instruction, marker::iteration) ||
          isMarker(&instruction, marker::privateCopy) || isMarker(&instruction, marker::reduction))
        markers.push_back(cast<CallInst>(&instruction));
    for (CallInst *call : markers) {
      if (!isMarker(call, marker::privateCopy) && !isComplexProduct(*call))
        continue;
      if (auto *global = dyn_cast<GlobalVariable>(call->getArgOperand(Base)))
        convertUsersOfConstantsToInstructions(global, &function);
      clauses[call->getArgOperand(Scope)].push_back(call);
    }
    dominators.recalculate(function);
    loops.analyze(dominators);
    for (CallInst *call : markers)
      if (isMarker(call, marker::iteration)) {
        auto *marker = dyn_cast<CallInst>(call->getArgOperand(0));
        llvm::Loop *loop = loops.getLoopFor(call->getParent());
        if (marker && loop && !loop->contains(marker))
          marked.push_back({marker, call, loop});
      }
    // Inner scopes come first, so that an outer copy also replaces the original in their clauses.
    std::ranges::sort(marked, [](const MarkedLoop &left, const MarkedLoop &right) {
      return left.loop->getLoopDepth() > right.loop->getLoopDepth();
    });
  }

  void applyMarkers(ArrayRef<ComputeRegion> regions) {
    for (const MarkedLoop &loop : marked)
      annotateLoop(loop);
    for (const MarkedLoop &loop : marked) {
      for (CallInst *clause : clauses.lookup(loop.marker))
        applyToLoop(*clause, loop);
    }
    for (const ComputeRegion &region : regions)
      for (CallInst *clause : clauses.lookup(region.begin))
        if (!isComplexProduct(*clause))
          applyToRegion(*clause, region);
    if (!marked.empty())
      for (Instruction &instruction : dominators.getRoot()->getParent()->getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&instruction))
          addLifetimeStart(*variable);
    for (CallInst *call : markers) {
      if (!call->use_empty())
        call->replaceAllUsesWith(PoisonValue::get(call->getType()));
      call->eraseFromParent();
    }
  }

private:
  static void annotateLoop(const MarkedLoop &marked) {
    const CallInst &call = *marked.marker;
    Annotation annotation{static_cast<marker::ParallelismMode>(getIntOperand(call, 0)),
                          getIntOperand(call, 1),
                          getIntOperand(call, 2),
                          getIntOperand(call, 3),
                          getStringOperand(call, 4).str(),
                          marked.iteration->getDebugLoc(),
                          {}};
    IRBuilder<> builder(marked.iteration);
    for (const User *user : call.users()) {
      if (!isMarker(user, marker::reduction))
        continue;
      const auto &clause = *cast<CallInst>(user);
      const uint32_t byteCount = getIntOperand(clause, ElementBytes);
      // A construct passes its clauses to all its loops, even those that do not use the variable.
      if (!isa<Constant>(clause.getArgOperand(Base)) &&
          all_of(collectVariableUses(clause, marked.loop->getBlocks()),
                 [&](const Use *use) { return isMarker(use->getUser(), marker::reduction); }))
        continue;
      if (clause.getArgOperand(Bytes) == builder.getInt64(byteCount))
        annotation.reductions.push_back(
            {static_cast<ReductionOperator>(getIntOperand(clause, Op)),
             static_cast<marker::ElementKind>(getIntOperand(clause, Element)), byteCount});
      else
        createPseudoOp(builder, PseudoOp::ReducedArray, clause.getArgOperand(Base));
    }
    addAnnotation(builder, annotation);
  }

  static bool isAssertedParallel(const MarkedLoop &marked) {
    return static_cast<marker::ParallelismMode>(getIntOperand(*marked.marker, 0)) ==
           marker::ParallelismMode::Independent;
  }

  /// Clang emits no lifetime markers for some temporaries, nor for variables after a label. One
  /// that is used only inside an `independent` loop has no loop-carried dependence.
  void addLifetimeStart(AllocaInst &variable) {
    if (variable.use_empty() || any_of(variable.users(), IsaPred<LifetimeIntrinsic>))
      return;
    for (const MarkedLoop &loop : marked)
      if (isAssertedParallel(loop) && all_of(variable.uses(), [&](const Use &use) {
            return loop.loop->contains(cast<Instruction>(use.getUser())) &&
                   dominators.dominates(loop.iteration, use);
          })) {
        IRBuilder<>(loop.iteration).CreateLifetimeStart(&variable);
        return;
      }
  }

  static SmallVector<Instruction *> getExitInsertionPoints(const llvm::Loop &loop) {
    SmallVector<Instruction *> exits;
    for (BasicBlock *successor : successors(loop.getHeader()))
      if (!loop.contains(successor) && successor->getSinglePredecessor())
        exits.push_back(&*successor->getFirstInsertionPt());
    return exits;
  }

  void applyToLoop(CallInst &clause, const MarkedLoop &marked) {
    // The scope includes the loop's init statement, which lies between the clause and the header.
    SetVector<BasicBlock *> scope(from_range, marked.loop->blocks());
    for (size_t index = 0; index < scope.size(); ++index)
      if (scope[index] != clause.getParent())
        scope.insert_range(predecessors(scope[index]));
    SmallVector<Use *> uses = collectVariableUses(clause, scope.getArrayRef());
    erase_if(uses, [&](const Use *use) { return !dominators.dominates(&clause, *use); });
    if (isComplexProduct(clause))
      return vectorizeComplexProduct(clause, uses, *marked.loop);
    // The clause may list the loop's induction variable, which is live across iterations.
    const bool inBodyOnly =
        all_of(uses, [&](const Use *use) { return dominators.dominates(marked.iteration, *use); });
    privatizeVariable(clause, uses, inBodyOnly ? *marked.iteration : clause, inBodyOnly,
                      getExitInsertionPoints(*marked.loop));
  }

  static bool reducesVariable(const MarkedLoop &loop, const Value &address) {
    return any_of(loop.marker->users(), [&](const User *user) {
      return isMarker(user, marker::reduction) && isSameAddress(user->getOperand(Base), &address);
    });
  }

  /// Each gang has a copy. An `independent` loop that reads and writes it gets one per iteration.
  void applyToRegion(CallInst &clause, const ComputeRegion &region) {
    SmallVector<Use *> uses = collectVariableUses(clause, region.blocks.getArrayRef());
    erase_if(uses, [&](const Use *use) {
      return !dominators.dominates(&clause, *use) || is_contained(markers, use->getUser());
    });
    if (!getModRef(uses).isWritten) {
      if (Value *source = getInitialValueSource(clause))
        for (Use *use : uses)
          use->set(source);
      return;
    }
    constexpr uint64_t maxScalarSize = 8;
    const auto *byteCount = dyn_cast<ConstantInt>(clause.getArgOperand(Bytes));
    const bool isScalar =
        byteCount && byteCount->getZExtValue() <= maxScalarSize &&
        all_of(uses, [](Use *use) { return isa<LoadInst, StoreInst>(use->getUser()); });
    const SmallVector<Instruction *> ends(region.ends.begin(), region.ends.end());
    for (const MarkedLoop &loop : reverse(marked)) {
      if (isScalar || !isAssertedParallel(loop) ||
          reducesVariable(loop, *clause.getArgOperand(Base)))
        continue;
      auto isInLoop = [&](const Use *use) {
        return loop.loop->contains(cast<Instruction>(use->getUser()));
      };
      const auto loopUses = to_vector(make_filter_range(uses, isInLoop));
      if (const ModRef modRef = getModRef(loopUses); modRef.isRead && modRef.isWritten) {
        erase_if(uses, isInLoop);
        privatizeVariable(clause, loopUses, *loop.iteration, true, ends);
      }
    }
    if (!uses.empty())
      privatizeVariable(clause, uses, clause, false, ends);
  }

  SmallVector<CallInst *> markers;
  DenseMap<const Value *, SmallVector<CallInst *, 2>>
      clauses; ///< the clauses that need storage, by scope
  SmallVector<MarkedLoop> marked;
  DominatorTree dominators;
  LoopInfo loops;
};

} // namespace

bool isMarker(const Value *value, StringRef name) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName() == name;
}

void applyClauses(Function &function, ArrayRef<ComputeRegion> regions) {
  ClauseApplier(function).applyMarkers(regions);
}

} // namespace loopgrid
