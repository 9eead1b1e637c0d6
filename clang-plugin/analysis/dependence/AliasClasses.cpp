#include "analysis/dependence/AliasClasses.h"

#include "analysis/memory/FootprintAccesses.h"
#include "analysis/memory/PointsTo.h"

using namespace llvm;

namespace loopgrid {

AliasClasses::AliasClasses(const Nest &nest) : nest(nest) {
  for (const Array &array : nest.arrays) {
    classes[&array] = computeAliasClass(array);
    if (array.kind == Array::Kind::Constant ||
        (array.kind == Array::Kind::Indirect &&
         classifyPointees(array, nest) == PointeeKind::Constants))
      constantArrays.insert(&array);
  }
  // If the nest writes an array of pointers, the arrays reached through it may alias anything.
  DenseSet<AliasClass> written;
  for (const Array &indirect : nest.arrays) {
    if (classes[&indirect].second == 0)
      continue;
    const Access &pointerLoad = *nest.getAccess(cast<Instruction>(indirect.base));
    for (const Access &access : nest.accesses)
      if (access.writes && classes[access.array] == classes[pointerLoad.array] &&
          !areDisjointFields(access, pointerLoad))
        written.insert(classes[access.array]);
  }
  for (auto &[array, aliasClass] : classes)
    for (unsigned depth = 0; depth < aliasClass.second; ++depth)
      if (written.contains({aliasClass.first, depth}))
        aliasClass = {};
}

AliasClasses::AliasClass AliasClasses::computeAliasClass(const Array &array) const {
  if (array.kind != Array::Kind::Indirect)
    return {array.kind == Array::Kind::Unknown ? nullptr : &array, 0};
  const auto *load = dyn_cast<LoadInst>(array.base);
  const Access *pointerLoad = load ? nest.getAccess(load) : nullptr;
  const AliasClass aliasClass = pointerLoad ? computeAliasClass(*pointerLoad->array) : AliasClass();
  if (!aliasClass.first || aliasClass.first->kind != Array::Kind::Direct)
    return {};
  return {aliasClass.first, aliasClass.second + 1};
}

bool AliasClasses::mayAlias(const Access &a, const Access &b) const {
  const AliasClass first = classes.at(a.array), second = classes.at(b.array);
  return !constantArrays.contains(a.array) && !constantArrays.contains(b.array) &&
         (first == second || !first.first || !second.first);
}

SmallVector<const Access *, 2> AliasClasses::getAccessPath(const Access &access) const {
  if (!classes.at(access.array).first || !access.offset || !access.byteCount)
    return {};
  SmallVector<const Access *, 2> path = {&access};
  while (path.front()->array->kind == Array::Kind::Indirect)
    path.insert(path.begin(), nest.getAccess(cast<Instruction>(path.front()->array->base)));
  return path;
}

const ArrayStrides &AliasClasses::getStrides(const Access &access) {
  const auto [entry, isNew] = strides.try_emplace(classes.at(access.array));
  if (isNew) {
    for (const Access &other : nest.accesses)
      if (other.offset && classes.at(other.array) == entry->first)
        entry->second.collectStrides(other, nest);
    entry->second.dropSpuriousConstants();
  }
  return entry->second;
}

} // namespace loopgrid
