// Collects the reads and writes that determine an array's footprint.
#pragma once

#include "analysis/affine/RangeAnalysis.h"

namespace loopgrid {

/// The read part or the write part of an `Access`.
struct FootprintAccess {
  const Access *access;
  bool writes;
  /// The access executes if and only if this block does. If all successors of a branch access the
  /// same bytes, this is the block of the branch.
  const llvm::BasicBlock *block;
  /// A dominating read of the same bytes, or null.
  const Access *dominatingRead = nullptr;
};

/// `accesses` belong to one array, in program order. Omits a read of bytes that the same iteration
/// must have read or written before, and a write of bytes that it must have written.
std::vector<FootprintAccess> collectFootprintAccesses(llvm::ArrayRef<const Access *> accesses,
                                                      const Nest &nest,
                                                      const RangeAnalysis &ranges);

/// A byte range relative to a symbolic `origin`, which `a[i - 1]` and `a[i + 1]` have in common.
struct Extent {
  Polynomial origin;
  int64_t begin, end;
};

/// Absent unless the access has an offset and a constant size.
std::optional<Extent> getExtent(const Access &access);

/// Returns true if `a` and `b` access disjoint fields of one array, as `p[i].cell` and `p[j].x` do.
bool areDisjointFields(const Access &a, const Access &b);

/// Returns true if every execution of `access` writes all of its bytes.
bool isMustWrite(const Access &access);

} // namespace loopgrid
