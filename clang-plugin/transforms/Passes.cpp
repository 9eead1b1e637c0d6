#include "transforms/Passes.h"

#include "analysis/dependence/ParallelLegality.h"
#include "nest/Verifier.h"
#include "transforms/MinMaxOrdering.h"
#include "transforms/Transforms.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace loopgrid {
namespace {

struct NestPass {
  StringLiteral name;
  void (*run)(TransformContext &context);
  bool needsRootLoop = true;
};

template <auto Transform, auto Argument>
void runWith(TransformContext &context) {
  Transform(context, Argument);
}

constexpr NestPass parallelizationPasses[] = {
    {"check-lower-bounds", addLowerBoundChecks},
    {"hoist-loads", hoistLoads},
    // Before interchange, which would leave the long loop of `sum[label[i]][d] += x[i][d]` serial.
    {"atomic-histograms", runWith<parallelizeOutermostLoop, AllowedTransforms::Histograms>},
    {"reorder-loops", reorderLoops},
    // Interchange sinks the outer loop's code into the inner loop.
    {"hoist-sunk-loads", hoistLoads},
    // Privatization needs few stores, but an atomic update needs its load and store unpromoted.
    {"promote-after-store", runWith<promoteAccumulators, PromotionScope::AfterStore>},
    {"parallelize-root", runWith<parallelizeOutermostLoop, AllowedTransforms::All>},
    {"promote-inner", runWith<promoteAccumulators, PromotionScope::InnerLoops>},
    // No later pass may recompute the nest, which would clear `Loop::isParallel`.
    {"mark-parallel", markParallelLoops, /*needsRootLoop=*/false},
    {"group-in-place", findInPlaceGroups, /*needsRootLoop=*/false},
    {"order-min-max", runWith<preserveUpdateOrder, /*mayAssumeNoAlias=*/true>},
};

void markAssertedParallel(TransformContext &context) {
  for (Loop &loop : context.nest.loops)
    loop.isParallel = isAssertedParallel(loop) && isParallelLoop(context.getDependences(), loop);
}

constexpr NestPass assertionPasses[] = {
    {"mark-asserted", markAssertedParallel, /*needsRootLoop=*/false},
    {"order-min-max", runWith<preserveUpdateOrder, /*mayAssumeNoAlias=*/false>},
};

/// Returns one line of statistics, and then the loop tree.
std::string formatState(const TransformContext &context) {
  const Nest &nest = context.nest;
  size_t orderedCount = 0;
  for (const Loop &loop : nest.loops)
    orderedCount += count_if(loop.reductions, [](const Reduction &reduction) {
      return reduction.ordering != Reduction::Ordering::None;
    });
  std::string text = formatv(
      "loops={0} accesses={1} in-place-arrays={2} ordered-reductions={3} run-time-checks={4}\n",
      nest.loops.size(), nest.accesses.size(), nest.inPlaceGroups.size(), orderedCount,
      isa<Constant>(context.result.runtimeCondition) ? "no" : "yes");
  raw_string_ostream stream(text);
  nest.printLoops(stream);
  return text;
}

ParallelizationResult runPasses(ArrayRef<NestPass> passes, Nest &nest, raw_ostream *dump) {
  TransformContext context(nest);
  std::string previousState;
  const auto verifyAndDump = [&](StringRef passName) {
    if (const char *violation = findViolatedInvariant(nest))
      reportFatalInternalError("loopgrid: invalid nest in '" + nest.getFunction().getName() +
                               "' after " + passName + ": " + violation);
    if (!dump)
      return;
    std::string state = formatState(context);
    *dump << "after " << passName << ": " << (state == previousState ? "unchanged\n" : state);
    previousState = std::move(state);
  };
  verifyAndDump("outline");
  const bool hasRootLoop = nest.root != nullptr;
  for (const NestPass &pass : passes)
    if (hasRootLoop || !pass.needsRootLoop) {
      pass.run(context);
      verifyAndDump(pass.name);
    }
  return std::move(context.result);
}

} // namespace

ParallelizationResult parallelizeNest(Nest &nest, raw_ostream *dump) {
  return runPasses(parallelizationPasses, nest, dump);
}

void markAssertedLoops(Nest &nest) { runPasses(assertionPasses, nest, nullptr); }

} // namespace loopgrid
