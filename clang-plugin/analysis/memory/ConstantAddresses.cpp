#include "analysis/memory/ConstantAddresses.h"

#include "nest/PointerValues.h"
#include "nest/PseudoOps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool isConstantObject(const Value *value) {
  const auto *global = dyn_cast<GlobalVariable>(value);
  return global && global->isConstant() && global->hasDefinitiveInitializer();
}

class ConstantAddressFinder {
public:
  explicit ConstantAddressFinder(const Nest &nest) : nest(nest) {
    for (const Access &access : nest.accesses)
      if (access.byteCount)
        accesses[access.instruction].push_back(&access);
    for (const Array &array : nest.arrays)
      if (array.kind == Array::Kind::Constant &&
          cast<GlobalVariable>(array.base)->getInitializer()->needsRelocation())
        taintedArrays.insert(&array);
    for (bool changed = true; std::exchange(changed, false);)
      for (const Access &access : nest.accesses)
        if (access.array->kind == Array::Kind::Private
                ? access.writes && access.byteCount && copiesConstantAddress(*access.instruction)
                : access.array->kind == Array::Kind::Indirect &&
                      mayBeConstantAddress(access.array->base))
          changed |= taintedArrays.insert(access.array).second;
  }

  const Instruction *findFirstUse() const {
    for (const BasicBlock *block : nest.blocks)
      for (const Instruction &instruction : *block)
        if (!isMetaInstruction(instruction) && observesConstantAddress(instruction))
          return &instruction;
    for (const PHINode &result : nest.getEpilogue().phis())
      if (mayBeConstantAddress(result.getIncomingValueForBlock(nest.exit)))
        return &result;
    return nullptr;
  }

private:
  bool readsTaintedArray(const Value *value) const {
    return any_of(accesses.lookup(value), [&](const Access *access) {
      return access->reads && taintedArrays.contains(access->array);
    });
  }

  bool mayBeConstantAddress(const Value *value) const {
    SmallVector<const Value *> objects;
    if (value->getType()->isPointerTy())
      getUnderlyingObjects(value, objects, nullptr, 0);
    return any_of(objects, [&](const Value *object) {
      return isConstantObject(object) || readsTaintedArray(object);
    });
  }

  /// A struct that holds one pointer is copied as an integer.
  bool copiesConstantAddress(const Instruction &write) const {
    const auto *store = dyn_cast<StoreInst>(&write);
    if (!store)
      return isa<MemTransferInst>(write) && readsTaintedArray(&write);
    const Value *value = store->getValueOperand();
    return mayBeConstantAddress(value) ||
           (value->getType()->isIntegerTy(64) && readsTaintedArray(value));
  }

  bool observesConstantAddress(const Instruction &instruction) const {
    if (isa<StoreInst, MemTransferInst>(instruction))
      return copiesConstantAddress(instruction) &&
             any_of(accesses.lookup(&instruction), [](const Access *access) {
               return access->writes && access->array->kind != Array::Kind::Private;
             });
    return any_of(instruction.operands(), [&](const Use &use) {
      return observesHostAddress(use, nest.loopInfo) && mayBeConstantAddress(use);
    });
  }

  const Nest &nest;
  DenseMap<const Value *, SmallVector<const Access *, 1>> accesses;
  SmallPtrSet<const Array *, 4> taintedArrays; ///< the arrays that may contain a constant's address
};

} // namespace

const Instruction *findObservedConstantAddress(const Nest &nest) {
  return ConstantAddressFinder(nest).findFirstUse();
}

} // namespace loopgrid
