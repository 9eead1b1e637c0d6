#include "nest/ConditionalUpdate.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace loopgrid {

constexpr StringLiteral metadataName = "loopgrid.conditional";

std::optional<ConditionalUpdate> getConditionalUpdate(const Instruction &instruction) {
  const MDNode *node = instruction.getMetadata(metadataName);
  if (!node)
    return std::nullopt;
  auto getField = [&](unsigned index) {
    return mdconst::extract<ConstantInt>(node->getOperand(index))->getZExtValue();
  };
  return ConditionalUpdate{static_cast<CmpInst::Predicate>(getField(0)), getField(1) != 0,
                           getField(2) != 0};
}

void setConditionalUpdate(AtomicRMWInst &atomic, const ConditionalUpdate &update) {
  IRBuilder<> builder(atomic.getContext());
  atomic.setMetadata(metadataName,
                     MDNode::get(atomic.getContext(),
                                 {ConstantAsMetadata::get(builder.getInt32(update.predicate)),
                                  ConstantAsMetadata::get(builder.getInt1(update.dependsOnOrder)),
                                  ConstantAsMetadata::get(builder.getInt1(update.defersZeros))}));
}

} // namespace loopgrid
