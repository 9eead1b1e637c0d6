// Finds the arrays that may alias exactly: `add(a, a, b)` is as parallel as `add(c, a, b)`.
#include "transforms/Transforms.h"

using namespace llvm;

namespace loopgrid {
namespace {

/// Whether `written` has a store that executes whenever `access` does, at the same offset, and that
/// no other iteration repeats. Any dependence of `access` would then also be one of that store. A
/// read must precede the store, since the inspector may execute it early.
bool hasMatchingStore(const Array &written, const Access &access, TransformContext &context) {
  return isSimpleAccess(access) && any_of(context.nest.accesses, [&](const Access &store) {
           const BasicBlock *block = store.instruction->getParent();
           return store.array == &written && store.writes && isSimpleAccess(store) &&
                  store.loop == access.loop && store.byteCount == access.byteCount &&
                  store.offset->value == access.offset->value &&
                  !context.nest.isInvariant(store.instruction->getOperand(0)) &&
                  (access.writes ||
                   context.nest.dominators.dominates(access.instruction, store.instruction)) &&
                  (block == access.instruction->getParent() ||
                   (store.loop && context.nest.executesEveryIteration(block, *store.loop)));
         });
}

} // namespace

void findInPlaceGroups(TransformContext &context) {
  if (context.hasChanged()) // the transforms assume distinct arrays
    return;
  auto &groups = context.nest.inPlaceGroups;
  unsigned group = 0;
  for (const Array &written : context.nest.arrays) {
    if (written.kind != Array::Kind::Direct || !written.isWritten || groups.contains(written.base))
      continue;
    ++group;
    for (const Array &other : context.nest.arrays)
      if (&other != &written && other.kind == Array::Kind::Direct && !groups.contains(other.base) &&
          all_of(context.nest.accesses, [&](const Access &access) {
            return access.array != &other || (!access.instruction->getType()->isPointerTy() &&
                                              hasMatchingStore(written, access, context));
          }))
        groups[written.base] = groups[other.base] = group;
  }
}

} // namespace loopgrid
