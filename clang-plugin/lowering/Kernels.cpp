#include "lowering/Kernels.h"

#include "lowering/Emitters.h"
#include "lowering/GpuEmitter.h"
#include "schedule/AccessPatterns.h"
#include "schedule/Tuning.h"
#include "support/Attributes.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace loopgrid {
namespace {

template <class Mapping>
  requires is_one_of<Mapping, SerialMapping, FlatMapping, ExplicitMapping>::value
void emitKernel(const Mapping &, Kernel &kernel, KernelArguments &arguments) {
  GpuEmitter(kernel, arguments).emitKernel();
}

/// Considers only the innermost loop around each update, as if it dominated the run time.
uint32_t estimateAtomicCostRatio(const Nest &nest, const Schedule &schedule) {
  SmallDenseMap<const Loop *, uint32_t> updateCounts;
  for (const Access &access : nest.accesses)
    if (access.loop && access.writes && access.instruction->isAtomic() &&
        access.array != schedule.reductionArray)
      ++updateCounts[access.loop];
  uint32_t ratio = 0;
  for (const auto &[loop, updateCount] : updateCounts)
    ratio = std::max(ratio, updateCount * tuning::cpuAtomicCost / (estimateCost(*loop) + 1));
  return ratio;
}

uint32_t computeVariantFlags(const Nest &nest, const Schedule &schedule) {
  uint32_t flags = 0;
  auto setFlag = [&](abi::VariantFlag flag, bool condition) {
    if (condition)
      flags |= flag;
  };
  const auto *flat = schedule.getMapping<FlatMapping>();
  const auto *rows = schedule.getMapping<RowTeamMapping>();
  const auto *tiling = schedule.getMapping<TileMapping>();
  const auto *cpu = schedule.getMapping<CpuMapping>();
  const bool isParallel = !schedule.axes.empty();
  setFlag(abi::SplitTeams, tiling ? tiling->isSplit : schedule.getTeams().isSplit);
  setFlag(abi::IrregularTeams, (rows && rows->isLoadBalanced) || (cpu && cpu->isCyclic));
  setFlag(abi::PrivatizedReduction, schedule.reductionArray != nullptr);
  setFlag(abi::UsesBlockCollectives, isParallel && !cpu && usesBlockOperations(nest));
  setFlag(rows ? abi::TeamPrivate : abi::ThreadPrivate, !schedule.spilledArrays.empty());
  setFlag(abi::SingleStep, rows && rows->isSingleStep);
  setFlag(abi::PeeledPrefix, isParallel && schedule.axes.front().coarsening.alignmentOffset != 0);
  setFlag(abi::TransposedAccess, flat && flat->hasTransposedAccesses);
  return flags;
}

abi::VariantInfo createVariantInfo(const Nest &nest, const Schedule &schedule) {
  const TeamMapping &teams = schedule.getTeams();
  const auto *tiling = schedule.getMapping<TileMapping>();
  abi::VariantInfo variantInfo{};
  variantInfo.kind = schedule.getKind();
  variantInfo.flags = computeVariantFlags(nest, schedule);
  variantInfo.preconditions = schedule.preconditions;
  variantInfo.coarsening = {1, 1, 1};
  for (auto [axis, factor] : zip(schedule.axes, variantInfo.coarsening))
    factor = axis.coarsening.factor;
  variantInfo.requiredBlock = {schedule.requiredBlock[0], schedule.requiredBlock[1], 1};
  variantInfo.innerCoarsening = tiling ? tiling->depth : teams.coarsening.factor;
  variantInfo.maxBlockSize = schedule.maxBlockSize;
  variantInfo.extraPhases = teams.phaseLoops.empty() ? 0 : teams.phaseLoops.size() - 1;
  variantInfo.atomicCostRatio = estimateAtomicCostRatio(nest, schedule);
  return variantInfo;
}

} // namespace

Kernel lowerSchedule(const Nest &nest, Schedule schedule, KernelArguments &arguments) {
  LLVMContext &context = nest.entry->getContext();
  SmallVector<Type *> parameters = {PointerType::getUnqual(context)};
  if (schedule.isCpu())
    parameters.append(2, Type::getInt32Ty(context));
  const abi::VariantInfo variantInfo = createVariantInfo(nest, schedule);
  Kernel kernel{
      &nest, std::move(schedule),
      createFunction(nest.getFunction(), parameters, nest.getFunction().getName() + ".run"),
      variantInfo};
  std::visit([&](const auto &mapping) { emitKernel(mapping, kernel, arguments); },
             kernel.schedule.mapping);
  return kernel;
}

Function *finalizeGpuKernel(Kernel &kernel, const KernelArguments &arguments, const Twine &name) {
  Function &body = *kernel.function;
  IRBuilder<> builder(&body.getEntryBlock().front());
  SmallVector<Type *> parameters(arguments.getSlotCount(), builder.getInt64Ty());
  std::fill_n(parameters.begin(), abi::ArrayReductionBytesSlot, builder.getPtrTy());
  for (const auto &[value, slot] : arguments.getValues())
    if (value->getType()->isPointerTy())
      parameters[slot] = builder.getPtrTy();

  Function *function = createFunction(body, parameters, name);
  function->addFnAttr(maxThreadsAttribute, utostr(kernel.schedule.maxBlockSize));
  if (kernel.schedule.minResidentBlocks != 0)
    function->addFnAttr(minBlocksAttribute, utostr(kernel.schedule.minResidentBlocks));
  Value *table =
      builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), arguments.getSlotCount()));
  for (Argument &argument : function->args())
    builder.CreateStore(&argument, builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), table,
                                                                      argument.getArgNo()));
  body.getArg(0)->replaceAllUsesWith(table);
  function->splice(function->end(), &body);
  body.eraseFromParent();
  return kernel.function = function;
}

} // namespace loopgrid
