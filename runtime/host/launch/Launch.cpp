// The order of preference: the device, the parallel CPU variant, the serial loop.
#include "host/launch/Launch.h"

#include "host/diagnostics/Messages.h"
#include "host/diagnostics/profile/Profiler.h"
#include "host/launch/Coherence.h"
#include "host/launch/Dispatch.h"
#include "host/launch/Geometry.h"
#include "host/launch/SpeculativeReduction.h"
#include "host/support/Settings.h"

namespace loopgrid {
namespace {

/// The trace's `reason=` for a fallback to a slower target. Null if there was no fallback.
using FallbackReason = const char *;

/// One GPU thread executes an instruction in about the time that the bus transfers this many bytes.
constexpr double bytesPerSerialInstruction = 100;

std::atomic<double> processSavings = 0;

bool isParallelOnGpu(abi::ScheduleKind kind) {
  return kind != abi::ScheduleKind::Cpu && kind != abi::ScheduleKind::Serial;
}
bool isOnGpu(abi::ScheduleKind kind) { return kind != abi::ScheduleKind::Cpu; }
bool isOnCpu(abi::ScheduleKind kind) { return kind == abi::ScheduleKind::Cpu; }

std::string quoteName(const Operand &operand) {
  return "'" + std::string(operand.array->name) + "'";
}

/// Records that the caller runs the serial loop, and returns false.
bool declineLaunch(const LaunchContext &context, const abi::Launch &launch, FallbackReason reason) {
  traceSerial(reason);
  if (profiler != nullptr)
    profiler->beginSerial(context.getId(), context.makeLaunchEvent(*launch.nest, reason));
  return false;
}

class Launcher {
public:
  Launcher(LaunchContext &context, abi::Launch &launch)
      : context(context), launch(launch), nest(*launch.nest), operands(context, launch) {}

  bool launchOnBestDevice() {
    checkSpeculation();
    if (mayExitAbnormally())
      return fallBackToSerial("may-throw");
    const FallbackReason deviceReason = tryDevice();
    if (deviceReason == nullptr)
      return true;
    const FallbackReason cpuReason = tryCpu(*deviceReason != '\0' ? deviceReason : nullptr);
    return cpuReason == nullptr || fallBackToSerial(cpuReason);
  }

private:
  /// The CPU is the current device, so the trace shows no reason.
  static constexpr FallbackReason cpuChosen = "";

  bool isAssertedParallel() const { return (nest.flags & abi::AssertedParallel) != 0; }

  bool fallBackToSerial(FallbackReason reason) {
    prepareHost(operands.resolveUnaliasedScalars());
    return declineLaunch(context, launch, reason);
  }

  void checkSpeculation() {
    if (operands.hasUnsafeSpeculation())
      launch.preconditions &= ~abi::RuntimeChecksHold;
  }

  bool mayExitAbnormally() {
    if ((nest.flags & abi::MayExitAbnormally) == 0 ||
        (launch.preconditions & abi::ExitsNormally) != 0)
      return false;
    operands.runInspector();
    const Inspection *inspection = context.inspections.findResult(launch);
    return inspection == nullptr || !inspection->exitsNormally;
  }

  bool hasVariant(uint32_t preconditions, bool (*matchesKind)(abi::ScheduleKind)) const {
    const std::span variants(nest.variants, nest.variantCount);
    return std::ranges::any_of(variants, [&](const abi::Variant &variant) {
      return matchesKind(variant.info.kind) && (variant.info.preconditions & ~preconditions) == 0;
    });
  }

  /// The preconditions that hold after the alias check, or nothing if only the serial loop is
  /// valid. The inspector is slow, so it runs only if a parallel variant depends on it.
  std::optional<uint32_t> checkAliasing(bool (*matchesKind)(abi::ScheduleKind)) {
    const uint32_t withoutChecks = launch.preconditions & ~abi::RuntimeChecksHold;
    // Independent iterations do not write a value that all of them read, unless there is only one.
    const bool mayWriteHostRead = !isAssertedParallel() || launch.outerTripCount == 1;
    Overlap overlap = operands.getOverlap();
    if (overlap.isUncertain && hasVariant(launch.preconditions, matchesKind) &&
        (!hasVariant(withoutChecks, matchesKind) ||
         (overlap.involvesHostRead && mayWriteHostRead))) {
      operands.runInspector();
      overlap = operands.getOverlap();
    }
    if (overlap.mustWriteHostRead || (overlap.involvesHostRead && mayWriteHostRead))
      return std::nullopt;
    return overlap.isPossible ? withoutChecks : launch.preconditions;
  }

  FallbackReason getSerialReason() const {
    return (nest.flags & abi::HasNoLoop) != 0 ? "no-loop" : "dependence";
  }

  FallbackReason getNoVariantReason(bool (*matchesKind)(abi::ScheduleKind)) const {
    if (hasVariant(launch.preconditions, matchesKind))
      return "overlap";
    return hasVariant(~0U, matchesKind) ? "check-failed" : getSerialReason();
  }

  FallbackReason tryDevice() {
    if (!context.options.enabled)
      return "if-clause";
    const bool mayChoose = context.mayChooseDevice();
    if (context.accelerator == nullptr && !mayChoose)
      return cpuChosen;
    const bool onDevice = context.progress.clausesEntered || operands.isAnyOnDevice();
    if (const FallbackReason reason = checkVariants(onDevice || !mayChoose))
      return reason;
    if (context.progress.outOfMemory)
      return "out-of-memory";
    if (mayChoose && !onDevice)
      if (const FallbackReason reason = applyCostModel())
        return reason;
    try {
      return runOnDevice(onDevice);
    } catch (const OutOfMemory &) {
      if (!context.hasPolicy(abi::HostFallback))
        throw;
      context.progress.outOfMemory = true;
      releaseImplicitData(context);
      return "out-of-memory";
    }
  }

  FallbackReason checkVariants(bool isExpected) const {
    if ((nest.flags & abi::HasNoGpuTarget) != 0)
      return isExpected ? reportMissingCode() : "no-code";
    if (!hasVariant(~0U, isOnGpu))
      return "cpu-only";
    return isExpected || hasVariant(launch.preconditions, isParallelOnGpu)
               ? nullptr
               : getNoVariantReason(isParallelOnGpu);
  }

  FallbackReason reportMissingCode() const {
    Device &device = *context.accelerator->device;
    const std::string message =
        "this program has no code for " + device.getDescription() +
        "; compile it with -fplugin-arg-loopgrid-targets=" + device.getTarget();
    if (!context.selection.isAutomatic() || operands.findOperand(&Operand::isDeviceOnly) != nullptr)
      throw Error(message);
    warnOnce(message + ". Its nests run on the CPU");
    return "no-code";
  }

  FallbackReason applyCostModel() {
    if (launch.work < trivialWork)
      return "small";
    WorkEstimate estimate{.work = launch.work, .hostThreads = getAvailableThreadCount()};
    estimate.needsInspection = operands.findUnknownFootprint() != nullptr;
    for (const Operand &operand : operands.getAll()) {
      if (!operand.isCopyable || operand.hasFlag(abi::ReadByHost))
        continue;
      const size_t uploadBytes =
          (operand.written.isExact() ? operand.read : operand.getExtent()).size();
      const size_t downloadBytes = operand.written.hull.size();
      estimate.touchedBytes += operand.getExtent().size();
      estimate.transferBytes += uploadBytes + downloadBytes;
      estimate.transferCount +=
          operand.pointerAddress == 0 ? (uploadBytes != 0) + (downloadBytes != 0) : 0;
    }
    const bool started = context.accelerator != nullptr && context.accelerator->hasStarted();
    if (!context.progress.breakEven.shouldOffload(estimate, started, processSavings))
      return "cost";
    if (!areDriversUnavailable())
      context.accelerator = context.selection.getAccelerator();
    return areDriversUnavailable() || context.accelerator == nullptr ? "no-gpu" : nullptr;
  }

  FallbackReason runOnDevice(bool onDevice) {
    const LoadedNest &loaded = loadNest(*context.accelerator, nest);
    if (loaded.kernels.empty())
      return reportMissingCode();
    if (!context.clauses.empty() && !context.progress.clausesEntered) {
      context.enterClauses();
      operands.resolveOperands();
      checkSpeculation();
    }
    if (nest.arrayReduction != nullptr &&
        runSpeculatively(context, launch, operands, [&](Range speculationBuffer) {
          return isDataReady() && dispatchKernel(context, launch, operands, loaded,
                                                 launch.preconditions, nullptr, speculationBuffer);
        }))
      return nullptr;
    if (const FallbackReason reason = checkData())
      return reason;
    const std::optional<uint32_t> preconditions = checkAliasing(isParallelOnGpu);
    if (!preconditions)
      return "overlap";
    FallbackReason serialReason = nullptr;
    if (!hasVariant(*preconditions, isParallelOnGpu)) {
      serialReason = getNoVariantReason(isParallelOnGpu);
      if (!shouldUseSerialKernel(onDevice))
        return serialReason;
    }
    if (dispatchKernel(context, launch, operands, loaded, *preconditions, serialReason))
      return nullptr;
    return serialReason != nullptr ? serialReason : "limits";
  }

  /// A single-thread kernel runs only if moving the data to the host would be slower or invalid.
  bool shouldUseSerialKernel(bool onDevice) const {
    if (context.directive == abi::Directive::Serial || context.progress.clausesEntered ||
        (context.directive == abi::Directive::Parallel && nest.arrayCount == 0))
      return true;
    double bytes = 0;
    for (const Operand &operand : operands.getAll()) {
      if (!operand.isOnHost())
        return true;
      bytes += operand.getExtent().size();
    }
    return onDevice && launch.work <= trivialWork + bytes / bytesPerSerialInstruction;
  }

  /// Whether `checkData` would succeed without running the inspector.
  bool isDataReady() const {
    return !context.options.defaultPresent && operands.findOperand(isPartlyPresent) == nullptr &&
           operands.findUnknownFootprint() == nullptr && operands.findUnreadable() == nullptr;
  }

  FallbackReason checkData() {
    if (operands.findUnknownFootprint() != nullptr)
      operands.runInspector();
    const DataEnvironment &data = context.getData();
    if (context.options.defaultPresent)
      if (const Operand *absent = operands.findOperand(
              [this](const Operand &operand) { return isAbsentArray(operand); }))
        throw Error(data.formatNotPresentError(
            absent->array->name,
            absent->isCopyable ? absent->getExtent() : Range::fromSize(absent->pointer, 1)));
    if (const Operand *partlyPresent = operands.findOperand(isPartlyPresent)) {
      if (!context.hasPolicy(abi::HostFallback))
        throw Error(
            data.formatNotPresentError(partlyPresent->array->name, partlyPresent->getExtent()));
      return "partly-present";
    }
    const Operand *unknown = operands.findUnknownFootprint();
    if (unknown == nullptr)
      unknown = operands.findUnreadable();
    if (unknown == nullptr)
      return nullptr;
    const std::string message = "cannot determine this nest's footprint in " + quoteName(*unknown) +
                                "; name the array in a data clause";
    if (operands.findOperand(&Operand::isDeviceOnly) != nullptr)
      throw Error(message);
    if (isAssertedParallel())
      warnOnce(message + ". Until then the nest at line " + std::to_string(nest.line) +
               " runs on the CPU");
    return "unknown-footprint";
  }

  static bool isPartlyPresent(const Operand &operand) {
    return operand.residency == Residency::PartlyPresent && !operand.hasFlag(abi::ReadByHost);
  }
  /// `default(present)` does not cover scalars, some of which are passed to a kernel by address.
  bool isAbsentArray(const Operand &operand) const {
    constexpr size_t maxScalarBytes = 16;
    return operand.needsCopy() && !context.firstprivateRanges.overlapsRange(operand.getExtent()) &&
           (!operand.isCopyable || operand.getExtent().size() > maxScalarBytes);
  }

  FallbackReason tryCpu(FallbackReason deviceReason) {
    if (deviceReason != nullptr && context.mayChooseDevice() && launch.work < trivialWork)
      return deviceReason;
    if (!hasVariant(~0U, isOnCpu))
      return (nest.flags & abi::HasCpuTarget) != 0 ? getSerialReason() : "no-code";
    if (nest.arrayReduction != nullptr &&
        runSpeculatively(context, launch, operands, [&](Range speculationBuffer) {
          return runOnCpu(launch.preconditions, deviceReason, speculationBuffer);
        }))
      return nullptr;
    const std::optional<uint32_t> preconditions = checkAliasing(isOnCpu);
    if (!preconditions || !hasVariant(*preconditions, isOnCpu))
      return getNoVariantReason(isOnCpu);
    if (nest.reductionArray != abi::noArray && operands.getReductionRange().empty())
      operands.runInspector(); // privatization outweighs its cost
    if (runOnCpu(*preconditions, deviceReason, {}))
      return nullptr;
    return getSettings().deviceType == DeviceKind::Default ? "cost" : "limits";
  }

  bool runOnCpu(uint32_t preconditions, FallbackReason deviceReason, Range speculationBuffer) {
    const DeviceLimits cpu{.isCpu = true, .computeUnits = getAvailableThreadCount()};
    abi::Launch checked = launch;
    checked.preconditions = preconditions;
    const Range reductionRange = operands.getReductionRange();
    GeometryRequest request{.variant = getSettings().geometry.variant};
    if (getSettings().deviceType != DeviceKind::Default)
      request.blockCount = cpu.computeUnits; // selecting a device disables the cost model
    const std::optional<Geometry> geometry =
        chooseGeometry(cpu, checked, reductionRange.size(), request,
                       [](const abi::Variant &) { return KernelResources{}; });
    if (!geometry || (!speculationBuffer.empty() && !hasPrivatizedReduction(*geometry)))
      return false;
    prepareHost({});
    traceLaunch(DeviceKind::Host, 0, *geometry, deviceReason);
    launch.slots[abi::ArrayReductionSlot] = reductionRange.begin;
    launch.slots[abi::ArrayReductionBytesSlot] = reductionRange.size();
    launch.slots[abi::SpeculationSlot] = speculationBuffer.begin;
    const auto begin = profiler != nullptr ? Profiler::getTime() : profile::Clock::time_point();
    context.cpuExecutor.launchKernel(*geometry, launch);
    if (profiler != nullptr)
      profiler->recordLaunch(context.makeLaunchEvent(nest, deviceReason),
                             getDeviceName(DeviceKind::Host), *geometry, begin);
    return true;
  }

  /// Makes the host copies of the operands and of `scalars` current.
  void prepareHost(std::span<const Operand> scalars) {
    for (const auto group : {std::span<const Operand>(operands.getAll()), scalars})
      if (const auto found = std::ranges::find_if(group, &Operand::isDeviceOnly);
          found != group.end())
        throw Error("this nest cannot run on the device, and " + quoteName(*found) +
                    " is a device pointer; compile with -Rpass-missed=loopgrid to see why");
    if ((nest.flags & abi::MayReport) != 0)
      awaitKernelOutput(context);
    const auto hasUnknownIndirect = [this](const Operand &operand) {
      return operands.hasUnknownIndirect(operand);
    };
    if (context.accelerator != nullptr && !context.getData().empty() &&
        operands.findOperand(hasUnknownIndirect) != nullptr)
      operands.runInspector();
    const bool hasUnknownPointers = (nest.flags & abi::FollowsUnknownPointers) != 0;
    const auto forEachOperand = [&](auto prepare) {
      for (const Operand &operand : operands.getAll())
        prepare(context, operand,
                hasUnknownIndirect(operand) || (hasUnknownPointers && !operand.isOnHost()));
      for (const Operand &scalar : scalars)
        prepare(context, scalar, false);
      if (hasUnknownPointers)
        prepare(context, Operand{}, true);
    };
    forEachOperand(syncOperandToHost);
    forEachOperand(recordHostWrite);
    if (hasUnknownPointers || operands.findOperand(hasUnknownIndirect) != nullptr)
      stagePresentData(context);
  }

  LaunchContext &context;
  abi::Launch &launch;
  const abi::Nest &nest;
  Operands operands;
};

} // namespace

bool launchNest(LaunchContext &context, abi::Launch &launch) {
  if (profiler != nullptr)
    profiler->beginLaunch(context.getId());
  context.operands.clear(); // a small nest is declined before it has any
  commitStagedData(context);
  if (context.accelerator == nullptr && launch.work < trivialWork && context.inspections.empty() &&
      context.mayChooseDevice()) {
    context.progress.hostHasWritten = true;
    return declineLaunch(context, launch, "small");
  }
  return Launcher(context, launch).launchOnBestDevice();
}

} // namespace loopgrid
