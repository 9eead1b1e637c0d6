#include "analysis/memory/AddressSlice.h"

#include "analysis/memory/FootprintAccesses.h"
#include "support/DeviceFunctions.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

bool isPureComputation(const CallBase &call) {
  if (isa<MemIntrinsic>(call) || (isa<IntrinsicInst>(call) && call.doesNotAccessMemory()))
    return true;
  const std::optional<DeviceFunction> kind = classifyDeviceFunction(call);
  return kind == DeviceFunction::Pure || kind == DeviceFunction::WritesPointers;
}

} // namespace

const Array *getParentArray(const Array &indirect, const Nest &nest) {
  const auto *load =
      indirect.kind == Array::Kind::Indirect ? dyn_cast<LoadInst>(indirect.base) : nullptr;
  const Access *access = load ? nest.getAccess(load) : nullptr;
  return access ? access->array : nullptr;
}

bool mayBeSameArray(const Array *a, const Array *b, const Nest &nest) {
  for (; a && b; a = getParentArray(*a, nest), b = getParentArray(*b, nest))
    if (a == b)
      return true;
  return false;
}

const Array &getRootArray(const Array &array, const Nest &nest) {
  const Array *root = &array;
  while (const Array *parent = getParentArray(*root, nest))
    root = parent;
  return *root;
}

AddressSlice::AddressSlice(const Nest &nest) : nest(nest), postDominators(nest.getFunction()) {
  for (const BasicBlock *block : nest.blocks) {
    const DomTreeNode *join = postDominators.getNode(block)->getIDom();
    for (const BasicBlock *successor : successors(block))
      for (const DomTreeNode *node = postDominators.getNode(successor); node && node != join;
           node = node->getIDom())
        controlDependences[node->getBlock()].push_back(block->getTerminator());
  }
  for (const Access &access : nest.accesses)
    accesses[access.instruction].push_back(&access);
}

bool AddressSlice::tryAdd(ArrayRef<const Value *> values, ArrayRef<const BasicBlock *> blocks) {
  size_t oldSize = sliceInstructions.size();
  for (const Value *value : values)
    addValue(value);
  for (const BasicBlock *block : blocks)
    addControlDependences(block);
  for (size_t index = oldSize; index < sliceInstructions.size(); ++index)
    if (!addDependences(*sliceInstructions[index])) {
      while (sliceInstructions.size() > oldSize)
        sliceInstructions.pop_back();
      return false;
    }
  return true;
}

void AddressSlice::addValue(const Value *value) {
  if (const auto *instruction = dyn_cast<Instruction>(value);
      instruction && !nest.isInvariant(value))
    sliceInstructions.insert(instruction);
}

void AddressSlice::addControlDependences(const BasicBlock *block) {
  sliceInstructions.insert_range(controlDependences.lookup(block));
}

bool AddressSlice::addDependences(const Instruction &instruction) {
  addControlDependences(instruction.getParent());
  for (const Value *operand : instruction.operand_values())
    addValue(operand);
  if (const auto *phi = dyn_cast<PHINode>(&instruction)) {
    for (const BasicBlock *predecessor : phi->blocks())
      addValue(predecessor->getTerminator());
    if (const Loop *loop = nest.getLoopFor(phi->getParent());
        loop && loop->inductionVariable == phi)
      addValue(loop->tripCount);
  }
  if (instruction.isTerminator())
    return isa<BranchInst, SwitchInst>(instruction);
  if (const auto *call = dyn_cast<CallBase>(&instruction); call && !isPureComputation(*call))
    return false;
  if (instruction.isVolatile())
    return false;

  return all_of(accesses.lookup(&instruction), [&](const Access *access) {
    if (access->array->kind != Array::Kind::Private)
      return !access->writes && readsLiveInData(*access);
    // The inspector has its own copy of a private array, so the slice needs all stores to it.
    for (const Access &other : nest.accesses)
      if (other.array == access->array && other.writes)
        addValue(other.instruction);
    return true;
  });
}

/// Returns true if `write` may have a flow dependence to `read`, assuming that their arrays alias.
bool AddressSlice::mayReadFrom(const Access &read, const Access &write) const {
  if (!write.writes || areDisjointFields(read, write))
    return false;
  // A parallel loop carries no dependence through non-atomic writes.
  SmallPtrSet<BasicBlock *, 4> headers;
  for (const Loop *loop = read.loop; loop; loop = loop->parent) {
    if (!loop->contains(write.loop))
      continue;
    if (!loop->isParallel || is_contained(loop->reducedArrays, write.array->base))
      return true;
    headers.insert(loop->ir->getHeader());
  }
  return write.instruction->isAtomic() ||
         isPotentiallyReachable(write.instruction, read.instruction, &headers);
}

bool AddressSlice::readsLiveInData(const Access &read) const {
  return none_of(nest.accesses, [&](const Access &write) {
    return mayBeSameArray(read.array, write.array, nest) && mayReadFrom(read, write);
  });
}

bool AddressSlice::mayFollowGroupWrite(const Access &read) const {
  const unsigned group = nest.inPlaceGroups.lookup(read.array->base);
  return group != 0 && any_of(nest.accesses, [&](const Access &write) {
           return nest.inPlaceGroups.lookup(write.array->base) == group && mayReadFrom(read, write);
         });
}

const BasicBlock *AddressSlice::getBypassTarget(const BasicBlock *block) const {
  return postDominators.getNode(block)->getIDom()->getBlock();
}

} // namespace loopgrid
