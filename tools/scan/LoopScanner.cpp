#include "LoopScanner.h"

#include "nest/PseudoOps.h"
#include "pipeline/NestCompiler.h"
#include "pipeline/Remarks.h"
#include "schedule/AccessPatterns.h"
#include "support/DeviceFunctions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

using namespace llvm;

namespace loopgrid::scan {
namespace {

constexpr const char *lowTripCountMessage = "its trip count is too small to parallelize";
constexpr const char *launchPerRowMessage =
    "it is parallel, but would be launched for each row of a serial loop";

/// Identifies the source function that contains `location`, across instantiations and clones.
SourcePosition getFunctionKey(const DILocation &location) {
  const DISubprogram *function = location.getScope()->getSubprogram();
  return getDebugKey(function->getFilename(), function->getLine(), 0);
}

std::set<SourcePosition> findInlinedFunctions(ArrayRef<BasicBlock *> blocks) {
  SmallPtrSet<const DIScope *, 16> visited;
  std::set<SourcePosition> functions;
  for (const BasicBlock *block : blocks)
    for (const Instruction &instruction : *block)
      for (const DILocation *location = instruction.getDebugLoc();
           location && location->getInlinedAt(); location = location->getInlinedAt())
        if (visited.insert(location->getScope()).second)
          functions.insert(getFunctionKey(*location));
  return functions;
}

bool isMarkerCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledOperand()->getName().starts_with("__loopgrid_");
}

/// Removes the marker calls from `function`, so that its callers inline its original body.
void removeMarkers(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isMarkerCall(instruction)) {
      if (!instruction.use_empty())
        instruction.replaceAllUsesWith(PoisonValue::get(instruction.getType()));
      instruction.eraseFromParent();
    }
}

/// Ignores inlined loops: a parallel loop in a callee should be annotated in that callee.
bool isProfitable(const Nest &nest) {
  return any_of(nest.loops, [](const Loop &loop) {
    const DebugLoc &location = loop.annotation.location;
    return loop.isParallel && !isShortLoop(loop) && location && !location.getInlinedAt();
  });
}

/// Whether the nest is a single loop whose bounds or addresses depend on an induction variable of a
/// serial loop in `region`, as in a triangular solve. Each launch would then cover just one row.
bool dependsOnHostLoop(const PlannedNest &planned, const ComputeRegion &region) {
  const Nest &nest = planned.transformed;
  if (count_if(nest.loops, std::not_fn(isShortLoop)) > 1)
    return false;
  SetVector<Value *> sources;
  sources.insert(nest.root->tripCount);
  sources.insert_range(map_range(nest.accesses, std::mem_fn(&Access::pointer)));
  for (size_t index = 0; index < sources.size(); ++index) {
    Value *source = sources[index];
    auto *instruction = dyn_cast<Instruction>(source);
    if (const auto *input = dyn_cast<Argument>(source);
        input && input->getParent() == &nest.getFunction())
      sources.insert(planned.outline.inputs[input->getArgNo() - 1]);
    const bool isOnHost = instruction && region.blocks.contains(instruction->getParent());
    if (isOnHost && isa<PHINode>(instruction) && instruction->getType()->isIntegerTy())
      return true;
    if (isOnHost || (instruction && instruction->getFunction() == &nest.getFunction()))
      sources.insert_range(instruction->operand_values());
  }
  return false;
}

Finding classifyParallelNest(PlannedNest &planned, const ComputeRegion &region) {
  NestCompiler compiler(planned, region);
  if (const std::optional<UnsupportedFeature> unsupported = compiler.addGpuVariants())
    return {.status = NestStatus::CpuOnly,
            .detail = "a GPU cannot run " + unsupported->description};

  Finding finding{
      .status = NestStatus::Mapped, .detail = "", .checks = planned.parallelism.checkRemarks};
  raw_string_ostream mapping(finding.detail);
  compiler.lowered.kernels.front().schedule.printMapping(mapping);
  for (const Loop &loop : planned.transformed.loops)
    if (const std::string text = loop.isParallel ? formatReductions(loop) : "";
        !text.empty() && !is_contained(finding.reductions, text))
      finding.reductions.push_back(text);
  return finding;
}

/// Whether the host code between the nests makes a call that forces a write-back of all device
/// data.
bool hasOpaqueHostCall(const LaunchPlan &plan, const ComputeRegion &region) {
  SetVector<BasicBlock *> blocks = region.blocks;
  for (const auto &nest : plan.nests)
    blocks.set_subtract(nest->replacedRegion.blocks);
  return any_of(blocks, [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &instruction) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      return call && !isa<IntrinsicInst>(call) && !isMarkerCall(*call) &&
             !isMetaInstruction(*call) && !classifyDeviceFunction(*call);
    });
  });
}

class LoopScanner {
public:
  LoopScanner(const SourceLoops &loops, FunctionAnalysisManager &analyses)
      : loops(loops), analyses(analyses) {}

  /// Each function is analyzed in a clone, so that its markers do not affect its callers' results.
  void scanModule(Module &module, Findings &findings) {
    std::vector<Function *> clones;
    for (Function *function : findFunctionsWithRegions(module)) {
      // Cloning appends numbers to duplicate names, and `getSourceName` ignores text after a dot.
      for (Instruction &instruction : instructions(*function))
        if (instruction.hasName())
          instruction.setName(instruction.getName() + ".");
      ValueToValueMapTy unused;
      clones.push_back(CloneFunction(function, unused));
      removeMarkers(*function);
      if (const DISubprogram *source = function->getSubprogram())
        functionsWithLoops.insert(getDebugKey(source->getFilename(), source->getLine(), 0));
    }
    for (Function *clone : clones) {
      const std::vector<ComputeRegion> regions = prepareRegions(*clone, analyses);
      FunctionPlanner planner(*clone, analyses);
      for (const ComputeRegion &region : regions)
        if (isa<ConstantPointerNull>(region.getConstruct()))
          classifyCandidate(region, planner.planRegion(region));
        else
          recordInlinedCallees(region.blocks.getArrayRef(), region.begin->getDebugLoc());
      analyses.clear();
      clone->deleteBody();
    }
    for (auto &[loop, function, finding] : results) {
      if (const auto caller = inlinedFunctions.find(function); caller != inlinedFunctions.end())
        finding = {.status = NestStatus::Inlined,
                   .detail = "it is inlined into the nest at " + caller->second};
      finding.insertion = loop->insertion;
      findings.addFinding(loop->position, finding);
    }
  }

private:
  struct LoopResult {
    const SourceLoop *loop;
    SourcePosition function;
    Finding finding;
  };

  /// Null for a loop that was inlined.
  const SourceLoop *findSourceLoop(const DebugLoc &location) const {
    if (!location || location.getInlinedAt())
      return nullptr;
    const auto found =
        loops.find(getDebugKey(location->getFilename(), location.getLine(), location.getCol()));
    return found == loops.end() ? nullptr : &found->second;
  }

  void addResult(const DebugLoc &location, Finding finding) {
    if (const SourceLoop *loop = findSourceLoop(location))
      results.push_back({loop, getFunctionKey(*location), std::move(finding)});
  }

  void recordInlinedCallees(ArrayRef<BasicBlock *> blocks, const DebugLoc &nest) {
    for (const SourcePosition &function : findInlinedFunctions(blocks))
      inlinedFunctions.try_emplace(
          function, (sys::path::filename(nest->getFilename()) + ":" + Twine(nest.getLine())).str());
  }

  void addSerialLoops(ArrayRef<SerializationReason> reasons) {
    for (SerializationReason reason : reasons) {
      reason.advice.clear(); // it would repeat for every loop
      addResult(reason.loop, {.detail = formatSerializationReason(reason)});
    }
  }

  void classifyCandidate(const ComputeRegion &region, const LaunchPlan &plan) {
    std::vector<std::pair<const PlannedNest *, Finding>> parallel;
    for (const auto &nest : plan.nests)
      if (!nest->isParallel() || !isProfitable(nest->transformed) ||
          !findSourceLoop(nest->location))
        addSerialNest(*nest);
      else if (dependsOnHostLoop(*nest, region))
        addResult(nest->location, {.detail = launchPerRowMessage});
      else
        parallel.emplace_back(nest.get(), classifyParallelNest(*nest, region));
    if (isTimeLoop(plan, region, parallel))
      return addResult(region.begin->getDebugLoc(), describeTimeLoop(parallel));

    addSerialLoops(plan.serializations);
    for (auto &[nest, finding] : parallel) {
      if (finding.status == NestStatus::Mapped)
        recordInlinedCallees(nest->replacedRegion.blocks.getArrayRef(), nest->location);
      addResult(nest->location, std::move(finding));
    }
  }

  void addSerialNest(const PlannedNest &nest) {
    const std::vector<SerializationReason> &reasons = nest.parallelism.serializationReasons;
    if (any_of(reasons,
               [&](const SerializationReason &reason) { return reason.loop == nest.location; }))
      addSerialLoops(reasons);
    else if (nest.transformed.root && !nest.transformed.root->annotation.location.getInlinedAt())
      addResult(nest.location, {.detail = lowTripCountMessage});
  }

  /// One pragma on a serial outer loop keeps the data of its nests resident on the device. That is
  /// profitable if the loop contains little else, and inlines no function that has candidate loops.
  bool isTimeLoop(const LaunchPlan &plan, const ComputeRegion &region,
                  ArrayRef<std::pair<const PlannedNest *, Finding>> parallel) const {
    return !plan.serializations.empty() && plan.hostLoops.empty() && !parallel.empty() &&
           parallel.size() == plan.nests.size() && !hasOpaqueHostCall(plan, region) &&
           all_of(make_second_range(parallel),
                  [](const Finding &entry) { return entry.status == NestStatus::Mapped; }) &&
           all_of(make_first_range(parallel),
                  [&](const PlannedNest *entry) {
                    return findSourceLoop(entry->location)->insertion.isPossible();
                  }) &&
           none_of(findInlinedFunctions(region.blocks.getArrayRef()),
                   [&](const SourcePosition &function) {
                     return functionsWithLoops.contains(function);
                   });
  }

  Finding describeTimeLoop(ArrayRef<std::pair<const PlannedNest *, Finding>> parallel) const {
    Finding combined{.status = NestStatus::Mapped, .detail = "it stays on the host and launches "};
    ListSeparator separator(", ");
    for (const auto &[nest, finding] : parallel) {
      combined.detail +=
          (StringRef(separator) + "line " + Twine(findSourceLoop(nest->location)->position.line) +
           " (" + finding.detail + ")")
              .str();
      append_range(combined.reductions, finding.reductions);
      copy_if(finding.checks, std::back_inserter(combined.checks),
              [&](const std::string &check) { return !is_contained(combined.checks, check); });
    }
    return combined;
  }

  const SourceLoops &loops;
  FunctionAnalysisManager &analyses;
  std::set<SourcePosition> functionsWithLoops;
  std::map<SourcePosition, std::string>
      inlinedFunctions; ///< functions, and a nest that inlines each
  std::vector<LoopResult> results;
};

struct LoopScannerPass : PassInfoMixin<LoopScannerPass> {
  LoopScannerPass(const SourceLoops &loops, Findings &findings)
      : loops(&loops), findings(&findings) {}

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const {
    LoopScanner(*loops, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager())
        .scanModule(module, *findings);
    for (Function &function : module)
      if (!function.isDeclaration()) {
        function.dropAllReferences();
        new UnreachableInst(module.getContext(),
                            BasicBlock::Create(module.getContext(), "", &function));
      }
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  const SourceLoops *loops;
  Findings *findings;
};

} // namespace

void registerLoopScanner(PassBuilder &builder, const SourceLoops &loops, Findings &findings) {
  builder.registerPipelineStartEPCallback([&](ModulePassManager &passes, OptimizationLevel) {
    passes.addPass(LoopScannerPass(loops, findings));
  });
}

} // namespace loopgrid::scan
