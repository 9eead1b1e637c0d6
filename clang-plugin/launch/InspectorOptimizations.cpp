#include "launch/InspectorOptimizations.h"

using namespace llvm;

namespace loopgrid {

using Probe = Inspector::Probe;

bool hasExtremaAtEndpoints(const Loop &loop, ArrayRef<Probe> probes, const AddressSlice &slice,
                           const Nest &nest) {
  if (!loop.inductionVariable || !slice.contains(loop.inductionVariable))
    return false;
  auto isVariant = [&](Value *value) {
    return value != loop.inductionVariable && nest.isLoopVariant(value, loop);
  };
  for (const BasicBlock *block : loop.ir->blocks())
    for (const Instruction &instruction : *block) {
      if (!slice.contains(&instruction) || &instruction == loop.inductionVariable)
        continue;
      bool inHeader = block == loop.ir->getHeader();
      if (instruction.mayWriteToMemory() || (inHeader && isa<PHINode>(instruction)) ||
          (!inHeader && instruction.isTerminator() && instruction.getNumSuccessors() > 1 &&
           nest.isLoopVariant(instruction.getOperand(0), loop)))
        return false;
    }
  return all_of(probes, [&](const Probe &probe) {
    const Access &access = *probe.access;
    if (!loop.contains(access.loop))
      return true;
    if (!access.offset || access.isAlternative || isVariant(access.byteCount) ||
        isVariant(access.array->base))
      return false;
    const Polynomial &offset = access.offset->value;
    Polynomial stride = offset.getCoefficient(loop.inductionVariable);
    return !offset.hasVariable(isVariant) && !stride.usesVariable(loop.inductionVariable);
  });
}

bool isAffineInLoop(const Probe &probe, const AddressSlice &slice, const Nest &nest) {
  const Access &access = *probe.access;
  const Loop *loop = access.loop;
  if (!loop || !loop->inductionVariable || !slice.contains(loop->inductionVariable) ||
      !loop->ir->getExitingBlock() || access.array->kind != Array::Kind::Direct ||
      access.isAlternative || !getExtent(access) ||
      !nest.executesEveryIteration(access.instruction->getParent(), *loop))
    return false;
  const Polynomial &offset = access.offset->value;
  return !offset.getCoefficient(loop->inductionVariable).usesVariable(loop->inductionVariable) &&
         !offset.hasVariable([&](Value *variable) {
           if (variable == loop->inductionVariable || nest.isInvariant(variable))
             return false;
           const auto *source = cast<Instruction>(variable);
           return loop->ir->contains(source) || !slice.contains(source);
         });
}

bool canPartition(ArrayRef<Probe> probes, const AddressSlice &slice, const Nest &nest) {
  const Loop *root = nest.root;
  if (!root || !root->isParallel || !slice.contains(root->inductionVariable) ||
      hasExtremaAtEndpoints(*root, probes, slice, nest))
    return false;
  auto isLoopCarried = [&](const PHINode &phi) {
    return &phi != root->inductionVariable && slice.contains(&phi);
  };
  auto isStoreInSlice = [&](const Access &access) {
    return access.writes && slice.contains(access.instruction);
  };
  auto isIndirect = [](const Probe &probe) {
    return probe.access->array->kind == Array::Kind::Indirect;
  };
  return none_of(root->ir->getHeader()->phis(), isLoopCarried) &&
         none_of(nest.accesses, isStoreInSlice) && none_of(probes, isIndirect);
}

} // namespace loopgrid
