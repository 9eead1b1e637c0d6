// Runs the compilation stages in order.
#include "pipeline/Pipeline.h"

#include "analysis/dependence/DependenceGraph.h"
#include "launch/FloatEnvironment.h"
#include "launch/HostCoherence.h"
#include "launch/LaunchCall.h"
#include "nest/PseudoOps.h"
#include "pipeline/NestCompiler.h"
#include "pipeline/Remarks.h"
#include "routines/SeparateCompilation.h"
#include "targets/LongBlocks.h"
#include "targets/SaveTemps.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace loopgrid {
namespace {

class Pipeline {
public:
  Pipeline(Module &module, FunctionAnalysisManager &analyses, const Options &options)
      : module(module), analyses(analyses), options(options), descriptors(module) {}

  bool compileModule() {
    const std::vector<Function *> functions = findFunctionsWithRegions(module);
    if (!functions.empty())
      saveTempModule(module, "marked", options);
    for (Function *function : functions) {
      const std::vector<ComputeRegion> regions = prepareRegions(*function, analyses);
      FunctionPlanner planner(*function, analyses, !options.saveTempsDirectory.empty());
      for (const ComputeRegion &region : regions)
        compileRegion(region, planner.planRegion(region));
      analyses.invalidate(*function, PreservedAnalyses::none());
    }
    const bool preservesEnvironment = preserveFloatEnvironment(module);
    const bool changed = eraseMarkers(module);
    if (changed) {
      erasePseudoOps(module);
      saveTempFile(module, "dependences", dependenceDump, options);
      saveTempFile(module, "passes", passDump, options);
      saveTempFile(module, "nests", nestDump, options);
      saveTempFile(module, "schedules", scheduleDump, options);
      descriptors.finalizeModule([&](ArrayRef<Function *> kernels, GlobalVariable &descriptor) {
        compileKernels(kernels, descriptor, options);
      });
      saveTempModule(module, "host", options);
    }
    return (options.stripLineTables && StripDebugInfo(module)) || changed || preservesEnvironment;
  }

private:
  void compileRegion(const ComputeRegion &region, const LaunchPlan &plan) {
    emitSerialLoopDiagnostics(plan, region);
    for (const auto &nest : plan.nests)
      compileNest(*nest, region, plan);

    SetVector<BasicBlock *> hostBlocks = region.blocks;
    for (const auto &nest : plan.nests)
      hostBlocks.set_subtract(nest->replacedRegion.blocks);
    for (const SESERegion &hostLoop : plan.hostLoops) {
      hostBlocks.set_subtract(hostLoop.blocks);
      emitFlush(hostLoop.blocks.front()->front(), region.getConstruct());
    }
    // Reverse order, because the inputs of a nest may be the results of an earlier launch.
    for (const auto &nest : reverse(plan.nests))
      emitOutlinedCall(nest->outline, nest->replacedRegion, region.getConstruct());
    makeCoherent(hostBlocks.getArrayRef(), region.getConstruct());
  }

  void compileNest(PlannedNest &planned, const ComputeRegion &region, const LaunchPlan &plan) {
    NestCompiler compiler(planned, region);
    LoweredNest &lowered = compiler.lowered;
    lowered.outerLine = plan.outerLine;
    lowered.addFlagIf(plan.launchesRepeatedly, abi::MayLaunchRepeatedly);
    lowered.addFlagIf(options.hasCpuTarget, abi::HasCpuTarget);
    lowered.addFlagIf(options.gpuTargets.empty(), abi::HasNoGpuTarget);
    if (!options.gpuTargets.empty())
      if (const std::optional<UnsupportedFeature> unsupported = compiler.addGpuVariants();
          unsupported && (compiler.isDeviceRequired || planned.isParallel()))
        diagnoseUnsupportedFeature(*unsupported, planned, region,
                                   compiler.isDeviceRequired && !unsupported->isLaunchLimit);
    if (options.hasCpuTarget)
      compiler.addCpuVariants();

    recordDumps(planned, lowered);
    emitNestRemarks(lowered, region);
    lowerLaunch(lowered, descriptors);
  }

  void recordDumps(const PlannedNest &planned, const LoweredNest &lowered) {
    if (options.saveTempsDirectory.empty())
      return;
    const std::string title =
        "nest at line " + utostr(lowered.location ? lowered.location.getLine() : 0) + "\n";
    passDump += title + planned.passDump;
    raw_string_ostream dependences(dependenceDump), nests(nestDump), schedules(scheduleDump);
    printDependenceGraph(planned.original, dependences << title);
    lowered.nest.printLoops(nests << title);
    schedules << title;
    for (const Kernel &kernel : lowered.kernels) {
      kernel.schedule.printMapping(
          schedules << (kernel.variantInfo.kind == abi::ScheduleKind::Cpu ? "  cpu: " : "  gpu: "));
      schedules << (kernel.variantInfo.preconditions & abi::RuntimeChecksHold ? " [if proven]\n"
                                                                              : "\n");
    }
  }

  Module &module;
  FunctionAnalysisManager &analyses;
  const Options &options;
  DescriptorBuilder descriptors;
  std::string dependenceDump, passDump, nestDump, scheduleDump;
};

struct LoopgridPass : PassInfoMixin<LoopgridPass> {
  explicit LoopgridPass(std::optional<Options> options) : options(std::move(options)) {}

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const {
    auto &functionAnalyses =
        analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    const std::optional<Options> effectiveOptions =
        options ? options : prepareDeferredModule(module);
    bool changed = !options || separateRoutines(module, *options);
    if (changed)
      functionAnalyses.clear();
    changed |=
        effectiveOptions && Pipeline(module, functionAnalyses, *effectiveOptions).compileModule();
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  std::optional<Options> options; ///< absent at link time, when the module stores them
};

} // namespace

void registerPipeline(PassBuilder &builder, const std::optional<Options> &options) {
  builder.registerPipelineStartEPCallback([options](ModulePassManager &passes, OptimizationLevel) {
    passes.addPass(LoopgridPass(options));
  });
  registerLongBlockPasses(builder);
}

} // namespace loopgrid

/// The entry point for deferred functions, which are compiled from IR without the front end.
extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "loopgrid",
          .PluginVersion = "",
          .RegisterPassBuilderCallbacks = [](PassBuilder &builder) {
            loopgrid::registerPipeline(builder, std::nullopt);
          }};
}
