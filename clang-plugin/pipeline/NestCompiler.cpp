#include "pipeline/NestCompiler.h"

#include "analysis/memory/ConstantAddresses.h"
#include "transforms/Rounding.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A kernel takes at most 4 KiB of arguments, including AMD's hidden arguments.
constexpr unsigned maxKernelArguments = 480;

/// Returns true if each pointer that `nest` loads is stored as an integer. OpenACC does not
/// translate integers, so these are already device addresses.
bool loadsOnlyDeviceAddresses(const Nest &nest) {
  using namespace PatternMatch;
  return all_of(nest.arrays, [](const Array &array) {
    return array.kind == Array::Kind::Unknown ? match(array.base, m_IntToPtr(m_Load(m_Value())))
                                              : array.kind != Array::Kind::Indirect;
  });
}

} // namespace

NestCompiler::NestCompiler(PlannedNest &planned, const ComputeRegion &region)
    : isDeviceRequired(region.getDirective() == abi::Directive::Serial ||
                       (planned.original.root && planned.original.root->annotation.mode ==
                                                     marker::ParallelismMode::Independent)),
      lowered{planned.outline, planned.transformed, planned.parallelism, planned.location},
      planned(planned),
      isAssertedParallel(planned.original.root && planned.original.root->isParallel &&
                         planned.isParallel() && !planned.parallelism.removesAccesses) {
  lowered.footprints = buildFootprints(
      planned.transformed, planned.parallelism,
      abi::hasPolicy(region.getDirective(), abi::HostSideEffects) && !isAssertedParallel,
      lowered.arguments);
  if (lowered.footprints.enforcesHostRounding)
    enforceHostRounding(planned.original, [](const Instruction *) { return true; });
  lowered.addFlagIf(lowered.footprints.abnormalExits.call != nullptr, abi::MayExitAbnormally);
  lowered.addFlagIf(isAssertedParallel, abi::AssertedParallel);
  lowered.addFlagIf(!lowered.footprints.isComplete, abi::FollowsUnknownPointers);
  lowered.addFlagIf(storesPointers(planned.original), abi::StoresPointers);
  lowered.addFlagIf(!planned.transformed.sideEffects.empty(), abi::MayReport);
  lowered.addFlagIf(planned.original.loops.empty(), abi::HasNoLoop);
}

std::optional<UnsupportedFeature> NestCompiler::addGpuVariants() {
  assert(lowered.kernels.empty() && "only GPU kernels may have their pointers translated");
  Kernel serial =
      lowerSchedule(planned.original, createSerialSchedule(planned.original), lowered.arguments);
  std::optional<UnsupportedFeature> unsupported = findUnsupportedFeature(*serial.function);
  if (!unsupported)
    unsupported = findLaunchLimit();
  if (!unsupported && !(planned.isParallel() && addParallelVariants(selectGpuSchedules)) &&
      !planned.parallelism.removesAccesses && !lowered.footprints.abnormalExits.call)
    lowered.kernels.push_back(std::move(serial));
  else
    serial.function->eraseFromParent();
  for (const Kernel &kernel : lowered.kernels)
    translatePointers(*kernel.function, *kernel.nest, lowered.arguments, &lowered.tableSlots);
  return unsupported;
}

void NestCompiler::addCpuVariants() {
  if (planned.isParallel())
    addParallelVariants(selectCpuSchedules);
}

bool NestCompiler::addParallelVariants(ScheduleSelector selectSchedules) {
  for (Schedule &variant : selectSchedules(planned.transformed, false))
    lowered.kernels.push_back(
        lowerSchedule(planned.transformed, std::move(variant), lowered.arguments));
  if ((lowered.kernels.back().variantInfo.preconditions & abi::RuntimeChecksHold) == 0)
    return true;
  // An asserted-parallel nest also gets a conservative variant that needs no run-time check.
  if (isAssertedParallel)
    lowered.kernels.push_back(lowerSchedule(
        planned.original, selectSchedules(planned.original, true).front(), lowered.arguments));
  return isAssertedParallel;
}

/// `lowered.arguments` must include those of one kernel.
std::optional<UnsupportedFeature> NestCompiler::findLaunchLimit() const {
  const auto createLimit = [](const DILocation *location, const Twine &description) {
    return UnsupportedFeature{location, description.str(), /*isLaunchLimit=*/true};
  };
  if (!lowered.footprints.isComplete &&
      !(isDeviceRequired && loadsOnlyDeviceAddresses(planned.transformed)))
    return createLimit(nullptr, "an access through a pointer of unknown origin");
  if (const Instruction *addressUse = findObservedConstantAddress(planned.original))
    return createLimit(addressUse->getDebugLoc(), "the address of a constant as a value");
  if (lowered.arguments.getSlotCount() + lowered.footprints.arrays.size() > maxKernelArguments)
    return createLimit(nullptr, "a nest that needs more than " + Twine(maxKernelArguments) +
                                    " kernel arguments");
  return std::nullopt;
}

} // namespace loopgrid
