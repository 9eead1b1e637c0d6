#include "lowering/AliasScopes.h"

#include "schedule/AccessPatterns.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace loopgrid {

AliasScopes::AliasScopes(const Nest &nest, const Schedule &schedule)
    : nest(nest),
      marksInvariantLoads(schedule.getKind() != abi::ScheduleKind::Map || hasLoadAfterStore(nest)) {
  MDBuilder builder(nest.entry->getContext());
  MDNode *domain = builder.createAnonymousAliasScopeDomain();
  SmallDenseMap<unsigned, Metadata *> scopesByGroup;
  for (const Array &array : nest.arrays) {
    const unsigned group = nest.inPlaceGroups.lookup(array.base);
    if (array.kind != Array::Kind::Direct || (!array.isWritten && group == 0))
      continue;
    Metadata *&scope = scopesByGroup[group];
    if (group == 0 || !scope)
      scope = allScopes.emplace_back(builder.createAnonymousAliasScope(domain));
    scopes[&array] = scope;
  }
}

void AliasScopes::annotateAccess(Instruction &access, const Array &array) const {
  if (array.kind != Array::Kind::Direct || access.isAtomic() || access.isVolatile())
    return;
  LLVMContext &context = nest.entry->getContext();
  Metadata *arrayScope = scopes.lookup(&array);
  if (arrayScope)
    access.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, arrayScope));
  else if (marksInvariantLoads)
    access.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
  access.setMetadata(LLVMContext::MD_noalias,
                     MDNode::get(context, filter_to_vector(allScopes, [&](Metadata *other) {
                                   return other != arrayScope;
                                 })));
}

} // namespace loopgrid
