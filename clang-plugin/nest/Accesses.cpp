#include "nest/Accesses.h"

#include "nest/PseudoOps.h"
#include "support/DeviceFunctions.h"
#include "support/Failures.h"
#include "support/PrintCalls.h"
#include "support/Synchronization.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Finds the base pointers and offsets that a pointer may be derived from.
class PointeeFinder {
public:
  struct Pointee {
    Value *base;
    std::optional<IndexExpr> offset;
  };

  PointeeFinder(const Nest &nest, Value *pointer) : nest(nest) {
    tracePointer(pointer, IndexExpr{});
    if (!isRevisited)
      return;
    MapVector<Value *, Pointee> bases;
    for (const Pointee &pointee : pointees)
      bases.try_emplace(pointee.base, Pointee{pointee.base, std::nullopt});
    pointees = to_vector(make_second_range(bases));
  }

  SmallVector<Pointee> pointees;

private:
  std::optional<IndexExpr> addGEPOffset(std::optional<IndexExpr> offset,
                                        const GEPOperator &address) {
    SmallMapVector<Value *, APInt, 4> indices;
    APInt constant(64, 0);
    if (!offset || !address.collectOffset(nest.entry->getDataLayout(), 64, indices, constant))
      return std::nullopt;
    offset->value = offset->value + Polynomial(constant.getSExtValue());
    for (const auto &[index, scale] : indices) {
      if (!index->getType()->isIntegerTy() || index->getType()->getIntegerBitWidth() > 64)
        return std::nullopt;
      const IndexExpr expr = nest.indexExprs.getExpr(index);
      offset->value = offset->value + expr.value * scale.getSExtValue();
      append_range(offset->conditions, expr.conditions);
    }
    return offset;
  }

  void tracePointer(Value *pointer, const std::optional<IndexExpr> &offset) {
    if (auto *address = dyn_cast<GEPOperator>(pointer))
      return tracePointer(address->getPointerOperand(), addGEPOffset(offset, *address));
    if (isa<ConstantPointerNull, UndefValue>(pointer))
      return;
    if (nest.isInvariant(pointer) || !isa<PHINode, SelectInst>(pointer))
      return pointees.push_back({pointer, offset});
    if (!visited.insert(pointer).second) {
      isRevisited = true;
      return;
    }
    auto *selectOrPhi = cast<Instruction>(pointer);
    const bool isCarried =
        isa<PHINode>(selectOrPhi) && nest.loopInfo.isLoopHeader(selectOrPhi->getParent());
    for (Value *input :
         drop_begin(selectOrPhi->operand_values(), isa<SelectInst>(selectOrPhi) ? 1 : 0))
      tracePointer(input, isCarried ? std::nullopt : offset);
  }

  const Nest &nest;
  SmallPtrSet<const Value *, 8> visited;
  bool isRevisited = false;
};

class AccessFinder {
public:
  explicit AccessFinder(Nest &nest) : nest(nest) {}

  void visitInstruction(Instruction &instruction) {
    if (communicatesWithThreads(instruction) || isa<AllocaInst, VAArgInst>(instruction))
      nest.sideEffects.push_back(&instruction);
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      addAccesses(instruction, load->getPointerOperand(), getStoreSize(load), true, false);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      addAccesses(instruction, store->getPointerOperand(), getStoreSize(store->getValueOperand()),
                  false, true);
      if (store->getValueOperand()->getType()->isPointerTy())
        pointerStores.push_back(store);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      addAccesses(instruction, instruction.getOperand(0), getStoreSize(instruction.getOperand(1)),
                  true, true);
    } else if (auto *call = dyn_cast<CallBase>(&instruction); call && !isMetaInstruction(*call)) {
      visitCall(*call);
    }
  }

  /// A stored pointer escapes only if the nest may reload and dereference it.
  void addStoredPointerEscapes() {
    SmallPtrSet<const Array *, 4> parentArrays;
    for (const Access &access : nest.accesses)
      if (arrays.contains(access.instruction))
        parentArrays.insert(access.array);
    const bool hasUnknown =
        any_of(nest.arrays, [](const Array &array) { return array.kind == Array::Kind::Unknown; });
    const auto isIndirect = [](const Array *array) { return array->kind == Array::Kind::Indirect; };
    for (StoreInst *store : pointerStores)
      if (hasUnknown ||
          any_of(PointeeFinder(nest, store->getPointerOperand()).pointees,
                 [&](const auto &pointee) {
                   const Array &array = getOrCreateArray(pointee.base);
                   return array.kind == Array::Kind::Private || parentArrays.contains(&array) ||
                          (array.kind == Array::Kind::Indirect && any_of(parentArrays, isIndirect));
                 }))
        addEscape(*store, store->getValueOperand());
  }

private:
  /// An atomic load in a loop without a trip count may be polling, whatever its memory ordering.
  bool communicatesWithThreads(const Instruction &instruction) const {
    if (isSynchronization(instruction))
      return instruction.isVolatile() || !isAtomicAccumulation(instruction);
    const Loop *loop = nest.getLoopFor(instruction.getParent());
    return isa<LoadInst>(instruction) && instruction.isAtomic() && loop && !loop->inductionVariable;
  }

  void visitCall(CallBase &call) {
    if (auto *memoryIntrinsic = dyn_cast<MemIntrinsic>(&call)) {
      if (auto *copy = dyn_cast<MemTransferInst>(memoryIntrinsic))
        addAccesses(call, copy->getRawSource(), copy->getLength(), true, false);
      return addAccesses(call, memoryIntrinsic->getRawDest(), memoryIntrinsic->getLength(), false,
                         true);
    }
    if (const std::optional<PrintCall> print = matchPrintCall(call))
      return visitPrint(call, *print);
    const auto kind = classifyDeviceFunction(call);
    if (kind == DeviceFunction::WritesPointers) {
      // Each result is a value of the first argument's type, or an exponent or quotient.
      const StringRef name = call.getCalledOperand()->getName();
      const bool storesInt = !name.starts_with("modf") && !name.starts_with("sincos");
      Value *byteCount = storesInt ? getInt64(sizeof(int)) : getStoreSize(call.getArgOperand(0));
      for (Value *argument : call.args())
        if (argument->getType()->isPointerTy())
          addAccesses(call, argument, byteCount, false, true);
    } else if (kind != DeviceFunction::Query &&
               (call.mayReadOrWriteMemory() || call.mayHaveSideEffects() ||
                (!getPseudoOp(&call) && mayDependOnCaller(call)))) {
      nest.sideEffects.push_back(&call);
      if (!kind)
        for (Value *argument : call.args())
          addEscape(call, argument);
    }
  }

  void visitPrint(CallBase &call, const PrintCall &print) {
    nest.sideEffects.push_back(&call);
    for (const auto &[pointer, mayWrite, byteCount] : findPrintAccesses(print))
      addAccesses(call, pointer, byteCount != 0 ? getInt64(byteCount) : nullptr, byteCount == 0,
                  mayWrite);
  }

  Value *getInt64(uint64_t value) const {
    return ConstantInt::get(Type::getInt64Ty(nest.entry->getContext()), value);
  }
  Value *getStoreSize(const Value *value) const {
    return getInt64(nest.entry->getDataLayout().getTypeStoreSize(value->getType()));
  }

  void addAccesses(Instruction &instruction, Value *pointer, Value *byteCount, bool reads,
                   bool writes) {
    const PointeeFinder finder(nest, pointer);
    for (const auto &[base, offset] : finder.pointees)
      recordAccess({&instruction, pointer, &getOrCreateArray(base),
                    nest.getLoopFor(instruction.getParent()), offset, byteCount, reads, writes,
                    finder.pointees.size() > 1});
  }

  /// Records that the pointer `value` escapes, so any byte of its array may be read or written.
  void addEscape(Instruction &instruction, Value *value) {
    if (!value->getType()->isPointerTy() || isa<Function>(value))
      return;
    for (const auto &pointee : PointeeFinder(nest, value).pointees)
      if (nest.isInvariant(pointee.base)) {
        Array &array = getOrCreateArray(pointee.base);
        recordAccess({&instruction, value, &array, nest.getLoopFor(instruction.getParent()),
                      std::nullopt, nullptr, true, array.kind != Array::Kind::Constant, true});
      }
  }

  void recordAccess(Access access) {
    access.array->isRead |= access.reads;
    access.array->isWritten |= access.writes;
    nest.accesses.push_back(std::move(access));
  }

  Array &getOrCreateArray(Value *base) {
    Array *&array = arrays[base];
    if (!array) {
      array = &nest.arrays.emplace_back(Array{classifyArray(base), base, getSourceName(base)});
      if (array->kind == Array::Kind::Private)
        array->scope = findScope(*base);
    }
    return *array;
  }

  Array::Kind classifyArray(const Value *base) const {
    if (!nest.isInvariant(base))
      return isa<LoadInst>(base) ? Array::Kind::Indirect : Array::Kind::Unknown;
    const auto *global = dyn_cast<GlobalVariable>(base);
    if (global && global->isConstant() && global->hasDefinitiveInitializer())
      return Array::Kind::Constant;
    return isa<AllocaInst>(base) ? Array::Kind::Private : Array::Kind::Direct;
  }

  /// Returns the innermost loop that contains every `lifetime.start` of `variable`.
  const Loop *findScope(const Value &variable) const {
    std::optional<const Loop *> scope;
    for (const User *user : variable.users()) {
      const auto *start = dyn_cast<LifetimeIntrinsic>(user);
      if (!start || start->getIntrinsicID() != Intrinsic::lifetime_start ||
          !nest.dominators.dominates(nest.entry, start->getParent()))
        continue;
      const Loop *loop = nest.getLoopFor(start->getParent());
      scope = scope.value_or(loop);
      while (*scope && !(*scope)->contains(loop))
        scope = (*scope)->parent;
    }
    return scope.value_or(nullptr);
  }

  Nest &nest;
  DenseMap<const Value *, Array *> arrays;
  SmallVector<StoreInst *> pointerStores;
};

bool isHostCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !isa<IntrinsicInst>(call) && !isMetaInstruction(*call) && !matchPrintCall(*call) &&
         !classifyDeviceFunction(*call);
}

} // namespace

bool isSimpleAccess(const Access &access) {
  return isa<LoadInst, StoreInst>(access.instruction) && !access.instruction->isAtomic() &&
         !access.instruction->isVolatile() && !access.isAlternative && access.offset &&
         access.array->kind != Array::Kind::Unknown;
}

bool isSameAddress(const Access &a, const Access &b) {
  return isSimpleAccess(a) && isSimpleAccess(b) && a.array == b.array &&
         a.offset->value == b.offset->value &&
         getLoadStoreType(a.instruction) == getLoadStoreType(b.instruction);
}

void findAccesses(Nest &nest) {
  AccessFinder finder(nest);
  const auto failing = findFailingBlocks(nest.getFunction());
  SmallVector<const Instruction *> hostCalls;
  for (BasicBlock *block : nest.blocks) {
    const auto dominatesBlock = [&](const Instruction *hostCall) {
      return nest.dominators.dominates(hostCall, block);
    };
    bool isAfterHostCall = failing.contains(block) && any_of(hostCalls, dominatesBlock);
    for (Instruction &instruction : *block) {
      if (!isAfterHostCall && failing.contains(block) && isHostCall(instruction)) {
        hostCalls.push_back(&instruction);
        isAfterHostCall = true;
      }
      // After the first host call a GPU thread has reported its failure and accesses no memory.
      if (!isAfterHostCall)
        finder.visitInstruction(instruction);
      else if (instruction.mayHaveSideEffects() && !isMetaInstruction(instruction))
        nest.sideEffects.push_back(&instruction);
    }
  }
  finder.addStoredPointerEscapes();
}

} // namespace loopgrid
