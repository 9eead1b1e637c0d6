#include "launch/LaunchCall.h"

#include "launch/Estimates.h"
#include "launch/HostCoherence.h"
#include "lowering/BandEmitter.h"
#include "nest/PseudoOps.h"
#include "schedule/AccessPatterns.h"
#include "schedule/TeamLoops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace loopgrid {
namespace {

class LaunchEmitter {
public:
  explicit LaunchEmitter(LoweredNest &lowered)
      : lowered(lowered), nest(lowered.nest), builder(&nest.getPrologue()) {}

  void emitLaunch(DescriptorBuilder &descriptors) {
    nest.getPrologue().getTerminator()->eraseFromParent();
    for (Kernel &kernel : lowered.kernels)
      addExtents(kernel);
    Value *results = builder.createEntryAlloca(getResultsType(nest));
    Value *launch =
        builder.createEntryAlloca(ArrayType::get(builder.getInt8Ty(), sizeof(abi::Launch)));
    auto storeField = [&](size_t offset, Value *value) {
      builder.CreateStore(value, builder.CreatePtrAdd(launch, builder.getInt64(offset)));
    };
    storeField(offsetof(abi::Launch, nest), descriptors.createNestDescriptor(lowered));
    storeField(offsetof(abi::Launch, slots),
               createTable(lowered.arguments.getSlotCount(), lowered.arguments.getValues()));
    storeField(offsetof(abi::Launch, extents), createTable(extents.size(), extents));
    storeField(offsetof(abi::Launch, footprints), lowered.footprints.table);
    storeField(offsetof(abi::Launch, results), results);
    storeField(offsetof(abi::Launch, privateBytes), emitMaxPrivateBytes());
    storeField(offsetof(abi::Launch, work), estimateWork(builder, nest));
    storeField(offsetof(abi::Launch, preconditions), emitPreconditions());
    storeField(offsetof(abi::Launch, outerTripCount), getOuterTripCount());
    storeField(offsetof(abi::Launch, unaliasedScalarCount),
               builder.getInt64(lowered.footprints.unaliasedScalarCount));

    Value *construct = nest.getFunction().getArg(0);
    BasicBlock *epilogue = &nest.getEpilogue();
    BasicBlock *declined = builder.createBlock();
    StructType *type = getResultsType(nest);
    builder.CreateCondBr(
        builder.callRuntime("loopgrid_launch", builder.getInt1Ty(), {construct, launch}), epilogue,
        declined);
    ReturnInst::Create(builder.getContext(), builder.getFalse(), declined);
    IRBuilder<> epilogueBuilder(&*epilogue->getFirstNonPHIIt());
    for (auto [field, result] : enumerate(to_vector(make_pointer_range(epilogue->phis())))) {
      result->replaceAllUsesWith(epilogueBuilder.CreateLoad(
          result->getType(), epilogueBuilder.CreateStructGEP(type, results, field)));
      result->eraseFromParent();
    }
    EliminateUnreachableBlocks(builder.getFunction());
    lowerPseudoOps(construct);
  }

private:
  template <class Entries>
  Value *createTable(size_t count, const Entries &entries) {
    Value *array = builder.createEntryAlloca(ArrayType::get(builder.getInt64Ty(), count));
    for (const auto &[value, index] : entries)
      builder.CreateAlignedStore(
          value, builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), array, index), Align(8));
    return array;
  }

  uint32_t getExtentIndex(Value *extent) {
    return extents.try_emplace(extent, extents.size()).first->second;
  }

  void addExtents(Kernel &kernel) {
    abi::VariantInfo &variantInfo = kernel.variantInfo;
    variantInfo.extentIndex.fill(abi::noExtent);
    variantInfo.innerExtentIndex.fill(abi::noExtent);
    for (auto [axisIndex, axis] : enumerate(kernel.schedule.axes)) {
      const uint32_t index = getExtentIndex(
          emitAxisRange(builder, kernel.schedule, axis, [](Value *value) { return value; }).extent);
      if (variantInfo.kind != abi::ScheduleKind::Explicit)
        variantInfo.extentIndex.at(axisIndex) = index;
      else if (axis.gridDimension != noDimension)
        variantInfo.extentIndex.at(axis.gridDimension) = index;
      else
        variantInfo.innerExtentIndex.at(axis.blockDimension) = index;
    }
    const Schedule &schedule = kernel.schedule;
    const auto &teamLoops = schedule.getTeams().loops;
    const Loop *inner = teamLoops.empty() ? schedule.getTiledLoop() : teamLoops.front();
    if (!inner)
      return;
    variantInfo.innerExtentIndex[0] =
        getExtentIndex(estimateTripCount(builder, *kernel.nest, *inner));
    if (const Loop &outer = getCombiningLoop(schedule, *inner); &outer != inner)
      variantInfo.innerExtentIndex[1] =
          getExtentIndex(estimateTripCount(builder, *kernel.nest, outer));
  }

  Value *emitMaxPrivateBytes() {
    Value *bytes = builder.getInt64(0);
    for (const Kernel &kernel : lowered.kernels)
      if (!kernel.schedule.spilledArrays.empty())
        bytes = builder.createUMax(bytes, emitPrivateBytes(builder, kernel.schedule.spilledArrays,
                                                           [](Value *size) { return size; }));
    return bytes;
  }

  /// Loop interchange may have moved the source's outermost loop inward.
  Value *getOuterTripCount() {
    for (const Loop &loop : nest.loops)
      if (loop.annotation.location == lowered.location && loop.inductionVariable &&
          nest.isInvariant(loop.tripCount) && !dependsOnThreadMapping(nest))
        return loop.tripCount;
    return builder.getInt64(0);
  }

  Value *emitPreconditions() {
    Values noWrap = {lowered.footprints.areTripCountsValid};
    Values runtimeChecks = {builder.getInt1(lowered.footprints.isComplete)};
    for (Value *condition : {lowered.parallelism.runtimeCondition, lowered.footprints.noWrap})
      if (condition)
        runtimeChecks.push_back(condition);
    Values aligned;
    for (const Kernel &kernel : lowered.kernels)
      aligned.push_back(emitAlignmentCheck(builder, *kernel.nest, kernel.schedule));
    aligned.push_back(builder.getTrue());

    Value *neverExits = lowered.footprints.abnormalExits.isNeverTaken;
    Values completes = {neverExits ? builder.CreateAnd(neverExits, lowered.footprints.noWrap)
                                   : builder.getFalse()};

    Value *preconditions = builder.getInt32(0);
    for (const auto &[precondition, conditions] :
         {std::pair(abi::NoIndexWrap, &noWrap), std::pair(abi::RuntimeChecksHold, &runtimeChecks),
          std::pair(abi::Aligned, &aligned), std::pair(abi::ExitsNormally, &completes)})
      preconditions = builder.CreateOr(
          builder.CreateSelect(builder.CreateFreeze(builder.CreateAnd(*conditions)),
                               builder.getInt32(precondition), builder.getInt32(0)),
          preconditions);
    return preconditions;
  }

  void lowerPseudoOps(Value *construct) {
    for (Instruction *instruction :
         to_vector(reverse(to_vector(make_pointer_range(instructions(builder.getFunction())))))) {
      const std::optional<PseudoOp> pseudoOp = getPseudoOp(instruction);
      if (pseudoOp == PseudoOp::Read && !instruction->use_empty()) {
        instruction->replaceAllUsesWith(
            emitCoherentLoad(*instruction, construct, instruction->getOperand(0),
                             instruction->getType(), instruction->getOperand(1)));
      } else if (pseudoOp == PseudoOp::Write) {
        Instruction *then =
            SplitBlockAndInsertIfThen(instruction->getOperand(1), instruction, false);
        emitCoherentStore(*then, construct, instruction->getOperand(0), instruction->getOperand(2));
      }
      if (pseudoOp || isInstructionTriviallyDead(instruction))
        instruction->eraseFromParent();
    }
  }

  LoweredNest &lowered;
  const Nest &nest;
  StructuredIRBuilder builder;
  MapVector<Value *, unsigned> extents;
};

} // namespace

void lowerLaunch(LoweredNest &lowered, DescriptorBuilder &descriptors) {
  LaunchEmitter(lowered).emitLaunch(descriptors);
}

} // namespace loopgrid
