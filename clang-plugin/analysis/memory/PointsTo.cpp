#include "analysis/memory/PointsTo.h"

#include "analysis/memory/AddressSlice.h"
#include "analysis/memory/FootprintAccesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool pointsOnlyToConstants(const Value *value) {
  SetVector<const Value *> reached;
  reached.insert(value);
  for (size_t index = 0; index < reached.size(); ++index) {
    const auto *global = dyn_cast<GlobalVariable>(reached[index]);
    if (global ? !global->isConstant() || !global->hasDefinitiveInitializer()
               : !isa<Constant>(reached[index]) || isa<GlobalValue>(reached[index]))
      return false;
    reached.insert_range(cast<Constant>(reached[index])->operand_values());
  }
  return true;
}

PointeeKind classifyStoredPointer(const Instruction &write, const Nest &nest) {
  if (isa<MemSetInst>(write))
    return PointeeKind::Constants;
  const auto *copy = dyn_cast<MemTransferInst>(&write);
  const auto *store = dyn_cast<StoreInst>(&write);
  if (!copy && !store)
    return PointeeKind::Unknown;
  SmallVector<const Value *> sources;
  getUnderlyingObjects(copy ? copy->getRawSource() : store->getValueOperand(), sources, nullptr, 0);
  if (all_of(sources, pointsOnlyToConstants))
    return PointeeKind::Constants;
  // Storing such a pointer is modeled as an access to its whole array.
  auto isInvariantPointer = [&](const Value *source) {
    return source->getType()->isPointerTy() && nest.isInvariant(source);
  };
  return store && all_of(sources, isInvariantPointer) ? PointeeKind::NestArrays
                                                      : PointeeKind::Unknown;
}

} // namespace

PointeeKind classifyPointees(const Array &indirect, const Nest &nest) {
  const Array &root = getRootArray(indirect, nest);
  if (root.kind == Array::Kind::Constant)
    return pointsOnlyToConstants(root.base) ? PointeeKind::Constants : PointeeKind::Unknown;
  if (root.kind != Array::Kind::Private)
    return PointeeKind::Unknown;

  const Array *firstLevel = &indirect;
  while (getParentArray(*firstLevel, nest) != &root)
    firstLevel = getParentArray(*firstLevel, nest);
  const Access &load = *nest.getAccess(cast<Instruction>(firstLevel->base));
  PointeeKind pointeeKind = PointeeKind::Constants;
  for (const Access &access : nest.accesses)
    if (access.array == &root && access.writes && !areDisjointFields(access, load))
      pointeeKind =
          std::max(pointeeKind, access.byteCount ? classifyStoredPointer(*access.instruction, nest)
                                                 : PointeeKind::Unknown);
  // Pointers loaded from the nest's other arrays are host addresses.
  return pointeeKind == PointeeKind::NestArrays && firstLevel != &indirect ? PointeeKind::Unknown
                                                                           : pointeeKind;
}

} // namespace loopgrid
