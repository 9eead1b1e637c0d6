// Rewrites the constants that are valid only in the host's module: aliases and label addresses.
#pragma once

#include "canonicalize/ComputeRegion.h"

namespace loopgrid {

/// Replaces each alias of a variable in `region` by that variable, unless the linker may override
/// either of them.
void resolveAliases(const ComputeRegion &region);

/// Computes the remaining aliases and the label addresses before `region`, so that its nests
/// receive them as inputs. Run no folding pass afterwards, which would restore the constants.
void hoistHostConstants(const ComputeRegion &region);

} // namespace loopgrid
