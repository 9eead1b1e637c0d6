// An atomic minimum or maximum that was written as a comparison and an assignment.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace loopgrid {

/// It must not store unless its comparison holds: the element may be a NaN, or read-only.
/// The instruction's metadata holds these fields.
struct ConditionalUpdate {
  llvm::CmpInst::Predicate predicate; ///< with the operand on the left and the element on the right
  bool dependsOnOrder;                ///< `0.0` may be compared with `-0.0`
  bool defersZeros;                   ///< see `Reduction::Ordering::DeferredZeros`
};

std::optional<ConditionalUpdate> getConditionalUpdate(const llvm::Instruction &instruction);
void setConditionalUpdate(llvm::AtomicRMWInst &atomic, const ConditionalUpdate &update);

} // namespace loopgrid
