#include "canonicalize/Invariants.h"

#include "nest/PseudoOps.h"
#include "nest/SourceNames.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The instructions between `entry` and the epilogue, definitions before uses.
SmallVector<Instruction *> collectBodyInstructions(BasicBlock &entry) {
  SmallVector<Instruction *> result;
  for (BasicBlock *block : ReversePostOrderTraversal<BasicBlock *>(&entry))
    if (!isa<ReturnInst>(block->getTerminator()))
      append_range(result, make_pointer_range(*block));
  return result;
}

/// Guards the divisor against traps, since the serial program may never execute `division`.
void makeDivisionSafe(Instruction &division) {
  IRBuilder<> builder(&division);
  Value *divisor = division.getOperand(1);
  auto *type = cast<IntegerType>(divisor->getType());
  Value *traps = builder.CreateIsNull(divisor);
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem)
    traps = builder.CreateOr(
        traps, builder.CreateAnd(
                   builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
                   builder.CreateICmpEQ(division.getOperand(0),
                                        builder.getInt(APInt::getSignMask(type->getBitWidth())))));
  division.setOperand(1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
  division.dropPoisonGeneratingFlags();
}

bool isConstantGlobal(const Value *value) {
  const auto *global = dyn_cast<GlobalVariable>(value);
  return global && global->isConstant() && global->hasDefinitiveInitializer();
}

struct ScalarUse {
  Instruction *instruction;
  Value *root; ///< the address without its constant offset
  int64_t offset, byteCount;
};

struct MemoryObject {
  SmallVector<ScalarUse> scalarUses; ///< simple loads and stores at invariant addresses
  bool isIndexed = false, hasIndexedWrites = false;
};

class ScalarHoister {
public:
  ScalarHoister(BasicBlock &entry, BasicBlock &epilogue)
      : entry(entry), epilogue(epilogue), layout(entry.getDataLayout()),
        prologueBuilder(entry.getParent()->getEntryBlock().getTerminator()),
        dominators(*entry.getParent()), loops(dominators) {}

  /// Hoists one level of indirection. A hoisted pointer may make more addresses invariant.
  bool hoistOneLevel() {
    bool changed = false;
    for (auto &[base, object] : findObjects())
      for (const SmallVector<ScalarUse> &uses : groupUsesByAddress(object)) {
        const bool isWritten =
            any_of(uses, [](auto &use) { return isa<StoreInst>(use.instruction); });
        if (isWritten ? object.isIndexed : !isProfitableToHoist(uses, base, object))
          continue;
        isWritten ? promoteToAlloca(uses) : replaceLoads(uses);
        changed = true;
      }
    return changed;
  }

private:
  MapVector<Value *, MemoryObject> findObjects() {
    MapVector<Value *, MemoryObject> objects;
    for (Instruction *instruction : collectBodyInstructions(entry)) {
      if (!instruction->mayReadOrWriteMemory() || isMetaInstruction(*instruction))
        continue;
      Value *pointer = getLoadStorePointerOperand(instruction);
      const bool isScalar = pointer && isFromPrologue(pointer) && !instruction->isAtomic() &&
                            !instruction->isVolatile();
      for (Value *operand : instruction->operand_values())
        if (operand->getType()->isPointerTy() && !(isScalar && operand == pointer)) {
          SmallVector<const Value *> bases;
          getUnderlyingObjects(operand, bases, nullptr, 0);
          for (const Value *base : bases) {
            MemoryObject &object = objects[const_cast<Value *>(base)];
            object.isIndexed = true;
            object.hasIndexedWrites |= instruction->mayWriteToMemory();
          }
        }
      if (!isScalar)
        continue;
      APInt offset(64, 0);
      Value *root = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
      MemoryObject &object = objects[getUnderlyingObject(root, 0)];
      if (!object.scalarUses.empty() && object.scalarUses.front().root != root) {
        object.isIndexed = true;
        object.hasIndexedWrites |= isa<StoreInst>(instruction);
      }
      object.scalarUses.push_back(
          {instruction, root, offset.getSExtValue(),
           static_cast<int64_t>(layout.getTypeStoreSize(getLoadStoreType(instruction)))});
    }
    objects.remove_if([](const auto &object) {
      return isa<AllocaInst>(object.first) || isConstantGlobal(object.first);
    });
    return objects;
  }

  /// Groups the uses by address, and drops the groups that a store partially overlaps.
  static SmallVector<SmallVector<ScalarUse>> groupUsesByAddress(const MemoryObject &object) {
    MapVector<std::tuple<Value *, int64_t, Type *>, SmallVector<ScalarUse>> groups;
    for (const ScalarUse &use : object.scalarUses)
      groups[{use.root, use.offset, getLoadStoreType(use.instruction)}].push_back(use);
    auto hasStore = [](ArrayRef<ScalarUse> uses) {
      return any_of(uses, [](const ScalarUse &use) { return isa<StoreInst>(use.instruction); });
    };
    SmallVector<SmallVector<ScalarUse>> result;
    for (const auto &[key, uses] : groups) {
      const ScalarUse &use = uses.front();
      if (none_of(groups, [&](const auto &group) {
            const ScalarUse &other = group.second.front();
            return group.first != key && other.root == use.root &&
                   other.offset < use.offset + use.byteCount &&
                   use.offset < other.offset + other.byteCount &&
                   (hasStore(uses) || hasStore(group.second));
          }))
        result.push_back(uses);
    }
    return result;
  }

  /// The current value of an array element may be on the device, so a host read may need a
  /// transfer. Elements are hoisted only if they may determine the launch's bounds or addresses.
  bool isProfitableToHoist(ArrayRef<ScalarUse> uses, const Value *base,
                           const MemoryObject &object) const {
    const Type *type = uses.front().instruction->getType();
    const bool isField = uses.front().root == base;
    return type->isPointerTy() || (isField && !object.isIndexed) ||
           (isField && type->isIntegerTy() && !object.hasIndexedWrites) ||
           any_of(uses, [&](const ScalarUse &use) {
             const llvm::Loop *loop = loops.getLoopFor(use.instruction->getParent());
             return loop && loop->getHeader() == use.instruction->getParent() &&
                    (!object.hasIndexedWrites ||
                     getAnnotation(*loop, loops).mode == marker::ParallelismMode::Independent);
           });
  }

  bool isGuaranteedToExecute(const Instruction &instruction) const {
    return dominators.dominates(instruction.getParent(), &epilogue);
  }

  bool isDereferenceable(ArrayRef<ScalarUse> uses) const {
    const ScalarUse &use = uses.front();
    bool canBeNull = false;
    bool canBeFreed = false;
    uint64_t byteCount = use.root->getPointerDereferenceableBytes(layout, canBeNull, canBeFreed);
    if (const auto *argument = dyn_cast<Argument>(use.root))
      if (const Attribute attribute = argument->getParent()->getAttributes().getParamAttr(
              argument->getArgNo(), readableAttribute);
          attribute.isValid())
        attribute.getValueAsString().getAsInteger(10, byteCount);
    return (use.offset >= 0 && static_cast<uint64_t>(use.offset + use.byteCount) <= byteCount) ||
           any_of(uses, [&](const ScalarUse &candidate) {
             return isGuaranteedToExecute(*candidate.instruction);
           });
  }

  CallInst *createHostRead(ArrayRef<ScalarUse> uses) {
    Instruction *first = uses.front().instruction;
    Value *address = getLoadStorePointerOperand(first);
    CallInst *value = createPseudoOp(prologueBuilder, PseudoOp::Read,
                                     {address, prologueBuilder.getInt1(!isDereferenceable(uses))},
                                     getLoadStoreType(first));
    setSourceName(*value, getPointeeName(address));
    return value;
  }

  void replaceLoads(ArrayRef<ScalarUse> uses) {
    CallInst *value = createHostRead(uses);
    for (const ScalarUse &use : uses) {
      use.instruction->replaceAllUsesWith(value);
      use.instruction->eraseFromParent();
    }
  }

  void promoteToAlloca(ArrayRef<ScalarUse> uses) {
    CallInst *initial = createHostRead(uses);
    Type *type = initial->getType();
    AllocaInst *variable = prologueBuilder.CreateAlloca(type, nullptr, initial->getName());
    prologueBuilder.CreateStore(initial, variable);

    IRBuilder<> epilogueBuilder(&*epilogue.getFirstInsertionPt());
    Value *final = epilogueBuilder.CreateLoad(type, variable);
    Type *integerType = epilogueBuilder.getIntNTy(layout.getTypeSizeInBits(type));
    Value *shouldWrite = isDereferenceable(uses)
                             ? epilogueBuilder.getTrue()
                             : epilogueBuilder.CreateICmpNE(
                                   epilogueBuilder.CreateBitOrPointerCast(final, integerType),
                                   epilogueBuilder.CreateBitOrPointerCast(initial, integerType));
    createPseudoOp(epilogueBuilder, PseudoOp::Write,
                   {initial->getArgOperand(0), shouldWrite, final});
    for (const ScalarUse &use : uses) {
      use.instruction->setOperand(isa<StoreInst>(use.instruction) ? 1 : 0, variable);
      setLoadStoreAlignment(use.instruction, variable->getAlign());
    }
  }

  BasicBlock &entry, &epilogue;
  const DataLayout &layout;
  IRBuilder<> prologueBuilder;
  DominatorTree dominators;
  LoopInfo loops;
};

} // namespace

void hoistInvariants(BasicBlock &entry) {
  Instruction *end = entry.getParent()->getEntryBlock().getTerminator();
  for (Instruction *instruction : collectBodyInstructions(entry)) {
    if (isa<PHINode>(instruction) || instruction->isTerminator() ||
        instruction->mayReadOrWriteMemory() ||
        any_of(instruction->operand_values(), [](const Value *operand) {
          return !isFromPrologue(operand) || isa<AllocaInst>(operand);
        }))
      continue;
    // A kernel has its own copy of each string literal, so a select of two must stay in the body.
    if (isa<SelectInst>(instruction) && any_of(instruction->operand_values(), isConstantGlobal))
      continue;
    const bool isSafe = isSafeToSpeculativelyExecute(instruction);
    const bool isDivision = instruction->isIntDivRem() && instruction->getType()->isIntegerTy();
    if (!isSafe && !isDivision && getPseudoOp(instruction) != PseudoOp::Read)
      continue;
    instruction->moveBefore(end->getIterator());
    instruction->dropUBImplyingAttrsAndMetadata();
    if (!isSafe && isDivision)
      makeDivisionSafe(*instruction);
  }
}

void hoistScalars(BasicBlock &entry, BasicBlock &epilogue) {
  ScalarHoister hoister(entry, epilogue);
  do
    hoistInvariants(entry);
  while (hoister.hoistOneLevel());
}

} // namespace loopgrid
