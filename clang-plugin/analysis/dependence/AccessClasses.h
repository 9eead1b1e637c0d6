// Groups the accesses whose offsets differ only by loop invariants, as in a stencil or an unrolled
// body. The n^2 pairs of such a class usually have only O(n) distinct differences of offsets.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

/// Accesses of one size and kind to one array in one loop, whose offsets have the same varying
/// terms.
struct AccessClass {
  struct Member {
    const Access *access;
    /// An encoding of the offset's invariant terms. For members of the same two classes, equal
    /// differences of displacements imply equal differences of offsets.
    int64_t displacement;
  };

  const Access &getRepresentative() const { return *members.front().access; }

  llvm::SmallVector<Member, 1> members; ///< in the order of `Nest::accesses`
  bool spansBlocks = false;
};

/// Returns a partition of the accesses of `nest`.
std::vector<AccessClass> classifyAccesses(const Nest &nest);

} // namespace loopgrid
