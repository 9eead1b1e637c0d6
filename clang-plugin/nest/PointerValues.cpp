#include "nest/PointerValues.h"

#include "abi/Launch.h"
#include "nest/PseudoOps.h"
#include "support/PrintCalls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

/// Whether the instruction only offsets or selects among its pointer operands.
bool derivesPointer(const Value *value) {
  return isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(value);
}

/// Whether the pointer comes from memory or from an integer, so that its allocation is unknown.
bool isOpaqueOrigin(const Value *value) {
  return isa<LoadInst, AtomicRMWInst, ExtractValueInst, ExtractElementInst, IntToPtrInst>(value);
}

/// Adds to `values` every pointer that one of them is derived from.
void addDerivationSources(SetVector<Value *> &values) {
  for (size_t index = 0; index < values.size(); ++index)
    if (derivesPointer(values[index]))
      for (Value *operand : cast<Instruction>(values[index])->operand_values())
        if (operand->getType()->isPointerTy())
          values.insert(operand);
}

/// Whether both pointers are derived from the same dynamic instance of one value.
bool haveSameOrigin(Value *first, Value *second, const LoopInfo &loops) {
  if (getUnderlyingObject(first, 0) == getUnderlyingObject(second, 0))
    return true;
  SetVector<Value *> sources(from_range, ArrayRef{first, second});
  addDerivationSources(sources);
  auto origins = make_filter_range(sources, std::not_fn(derivesPointer));
  if (!hasSingleElement(origins))
    return false;
  const auto *origin = dyn_cast<Instruction>(*origins.begin());
  return !origin || none_of(sources, [&](const Value *source) {
    const auto *phi = dyn_cast<PHINode>(source);
    return phi && loops.isLoopHeader(phi->getParent()) &&
           loops.getLoopFor(phi->getParent())->contains(origin);
  });
}

/// If `conversion` is only an operand of one pointer difference, that difference's other pointer.
Value *findOtherDifferenceOperand(Instruction &conversion) {
  Value *left = nullptr, *right = nullptr;
  if (!conversion.hasOneUse() ||
      !match(conversion.user_back(),
             m_Sub(m_PtrToInt(m_Value(left)), m_PtrToInt(m_Value(right)))) ||
      !all_of(conversion.user_back()->operand_values(), std::mem_fn(&Value::hasOneUse)))
    return nullptr;
  return left == conversion.getOperand(0) ? right : left;
}

/// Whether the user of `use` may access memory through the pointer.
bool isAccess(const Use &use) {
  if (isa<StoreInst>(use.getUser()))
    return use.getOperandNo() == StoreInst::getPointerOperandIndex();
  if (const auto *call = dyn_cast<CallBase>(use.getUser())) {
    const std::optional<PrintCall> print = matchPrintCall(*call);
    return isa<Constant>(use) || !print ||
           any_of(findPrintAccesses(*print),
                  [&](const PrintAccess &access) { return access.pointer == use; });
  }
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(use.getUser()) && use.getOperandNo() == 0;
}

class PointerTranslator {
public:
  PointerTranslator(Function &function, const Nest &nest, KernelArguments &slots,
                    AddressTableSlots *tables)
      : function(function), nest(nest), slots(slots), tables(tables) {
    for (const Array &array : nest.arrays)
      if (array.kind == Array::Kind::Direct)
        arraysBySlot[slots.getOrAssignSlot(array.base)] = array.base;
  }

  void translateFunction() {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    SmallVector<Use *> observations;
    SetVector<Value *> accessed;
    for (Instruction &instruction : instructions(function))
      for (Use &use : instruction.operands())
        if (use->getType()->isPointerTy() && isAccess(use))
          accessed.insert(use);
        else if (observesHostAddress(use, loops) && !isRelativeToRuntimeBuffer(instruction))
          observations.push_back(&use);

    const auto isIndirect = [](const Array &array) {
      return array.kind == Array::Kind::Indirect || array.kind == Array::Kind::Unknown;
    };
    if (tables && any_of(nest.arrays, isIndirect)) {
      addDerivationSources(accessed);
      for (Value *pointer : accessed)
        if (isOpaqueOrigin(pointer) && !findSlot(pointer))
          translateToDevice(*cast<Instruction>(pointer));
    }
    for (Use *use : observations)
      use->set(getHostPointer(use->get()));
  }

private:
  /// Inserts the load at the start of the entry block, before the addresses that are derived there.
  Value *readSlot(unsigned slot, Type *type) const {
    IRBuilder<> builder(&function.getEntryBlock().front());
    return loadSlot(builder, slot, type);
  }

  /// The index of the slot that `value` is loaded from, if any.
  std::optional<unsigned> findSlot(const Value *value) const {
    const auto *load = dyn_cast<LoadInst>(value);
    APInt offset(64, 0);
    if (!load || load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                     function.getDataLayout(), offset, true) != function.getArg(0))
      return std::nullopt;
    return offset.getZExtValue() / sizeof(uint64_t);
  }

  /// The header slots hold device addresses, from which generated code measures offsets.
  bool isRelativeToRuntimeBuffer(Instruction &instruction) const {
    const Value *other =
        isa<PtrToIntInst>(instruction) ? findOtherDifferenceOperand(instruction) : nullptr;
    return other && findSlot(other).value_or(abi::HeaderSlotCount) < abi::HeaderSlotCount;
  }

  /// Inserts a lookup of `pointer` after its definition. Allocates `tableSlot` if it is 0.
  CallInst *createLookup(Instruction &pointer, unsigned &tableSlot) {
    IRBuilder<> builder(nest.getPrologue().getTerminator());
    if (tableSlot == 0)
      tableSlot = slots.getOrAssignSlot(builder.CreateFreeze(Constant::getNullValue(
          ArrayType::get(builder.getInt64Ty(), sizeof(abi::AddressTable) / sizeof(uint64_t)))));
    builder.SetInsertPoint(std::next(pointer.getIterator()));
    return builder.CreateCall(function.getParent()->getOrInsertFunction(
                                  "loopgrid_translate_address", builder.getPtrTy(),
                                  builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty()),
                              {&pointer, readSlot(tableSlot, builder.getPtrTy()),
                               readSlot(tableSlot + 1, builder.getInt64Ty())});
  }

  void translateToDevice(Instruction &pointer) {
    CallInst *translated = createLookup(pointer, tables->toDevice);
    pointer.replaceUsesWithIf(translated,
                              [&](const Use &use) { return use.getUser() != translated; });
    untranslated[translated] = &pointer;
  }

  Value *getHostPointer(Value *pointer) {
    auto *instruction = dyn_cast<Instruction>(untranslated.lookup_or(pointer, pointer));
    if (!instruction)
      return pointer;
    if (Value *cached = hostPointers.lookup(instruction))
      return cached;
    if (const std::optional<unsigned> slot = findSlot(instruction)) {
      Value *base = arraysBySlot.lookup(*slot);
      return hostPointers[instruction] =
                 base ? readSlot(slots.getOrAssignSlot(getHostCopy(base)), pointer->getType())
                      : pointer;
    }
    // Memory contains host addresses, except for pointers that the program has attached.
    if (isOpaqueOrigin(instruction) && tables)
      return hostPointers[instruction] = createLookup(*instruction, tables->toHost);
    if (!derivesPointer(instruction))
      return pointer;
    Instruction *copy = instruction->clone();
    copy->insertAfter(instruction);
    hostPointers[instruction] = copy;
    for (Use &operand : copy->operands())
      if (operand->getType()->isPointerTy())
        operand.set(getHostPointer(operand));
    return copy;
  }

  /// A copy of `base` in the prologue, whose slot the runtime leaves untranslated.
  Value *getHostCopy(Value *base) const {
    for (Value *value : make_first_range(slots.getValues()))
      if (match(value, m_PtrToInt(m_Specific(base))) && value->getType()->isIntegerTy(64))
        return value;
    return new PtrToIntInst(base, Type::getInt64Ty(base->getContext()), "",
                            nest.getPrologue().getTerminator()->getIterator());
  }

  Function &function;
  const Nest &nest;
  KernelArguments &slots;
  AddressTableSlots *tables;
  DenseMap<unsigned, Value *> arraysBySlot;
  DenseMap<Value *, Value *> untranslated, hostPointers;
};

} // namespace

bool observesHostAddress(const Use &use, const LoopInfo &loops) {
  auto *user = cast<Instruction>(use.getUser());
  if (!use->getType()->isPointerTy() || derivesPointer(user) || isAccess(use))
    return false;
  Value *other = isa<ICmpInst>(user)       ? user->getOperand(1 - use.getOperandNo())
                 : isa<PtrToIntInst>(user) ? findOtherDifferenceOperand(*user)
                                           : nullptr;
  if (!other)
    return true;
  const bool isNullTest = isa<ICmpInst>(user) && isa<ConstantPointerNull>(other);
  return !isNullTest && !haveSameOrigin(use.get(), other, loops);
}

bool isDereferenced(const Value *value) {
  SmallSetVector<const Value *, 8> derived;
  if (value && value->getType()->isPointerTy())
    derived.insert(value);
  for (size_t index = 0; index < derived.size(); ++index)
    for (const Use &use : derived[index]->uses())
      if (derivesPointer(use.getUser()))
        derived.insert(use.getUser());
      else if (isAccess(use) && !isMetaInstruction(*cast<Instruction>(use.getUser())))
        return true;
  return false;
}

void translatePointers(Function &function, const Nest &nest, KernelArguments &slots,
                       AddressTableSlots *tables) {
  PointerTranslator(function, nest, slots, tables).translateFunction();
}

bool storesPointers(const Nest &nest) {
  return any_of(nest.accesses, [](const Access &access) {
    return isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access.instruction) &&
           access.instruction->getAccessType()->isPointerTy();
  });
}

} // namespace loopgrid
