// Computes the parametric minimum and maximum of a polynomial over an iteration domain.
#pragma once

#include "analysis/affine/IterationDomains.h"
#include "analysis/affine/RangeAnalysis.h"

namespace loopgrid {

/// The range of `value` over `domain`; the loops enclosing `block` give the induction variables.
/// The caller must check `domain.assumptions`, which this extends, and overflow: `isValid` covers
/// neither. Returns nullopt if the problem is non-affine, is unbounded, or has too many cases.
std::optional<SymbolicRange> computeSymbolicBounds(const Polynomial &value, Domain &domain,
                                                   const llvm::BasicBlock *block, const Nest &nest,
                                                   IterationDomains &domains,
                                                   CheckedArithmeticBuilder &math);

/// The signed bounds of `value`, an instruction of the body, from its type and known bits.
std::optional<std::pair<int64_t, int64_t>> getKnownBounds(const llvm::Value *value);

} // namespace loopgrid
