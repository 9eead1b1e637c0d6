// Collects the memory accesses and side effects of a nest.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

/// Fills in `arrays`, `accesses` and `sideEffects`. `nest.loops` must be up to date.
void findAccesses(Nest &nest);

/// Whether `access` is a non-atomic, non-volatile load or store with one known address.
bool isSimpleAccess(const Access &access);
/// Whether `a` and `b` are simple accesses with the same type, array and offset.
bool isSameAddress(const Access &a, const Access &b);

} // namespace loopgrid
