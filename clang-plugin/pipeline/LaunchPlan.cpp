#include "pipeline/LaunchPlan.h"

#include "canonicalize/Clauses.h"
#include "nest/PseudoOps.h"
#include "schedule/AccessPatterns.h"
#include "support/DeviceFunctions.h"
#include "support/Synchronization.h"
#include "transforms/Passes.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Returns a call in `candidate` whose exception `region` catches, or null. A launch cannot unwind.
const Instruction *findCaughtCall(const SESERegion &candidate, const ComputeRegion &region) {
  df_iterator_default_set<BasicBlock *> visited;
  for (CallInst *end : region.ends)
    visited.insert(end->getParent());
  for (BasicBlock *block : candidate.blocks)
    if (const auto *call = dyn_cast<InvokeInst>(block->getTerminator()))
      for (const BasicBlock *handler : depth_first_ext(call->getUnwindDest(), visited))
        if (any_of(*handler, [](const Instruction &instruction) {
              return isMarker(&instruction, "__cxa_begin_catch");
            }))
          return call;
  return nullptr;
}

/// Serializes each short inner loop that atomically updates a loop-invariant address, since its
/// threads would only contend for that element.
void serializeContendedLoops(Nest &nest) {
  if (!nest.root || nest.root->annotation.blockCount != 0)
    return;
  for (Loop &loop : drop_begin(nest.loops))
    if (isShortLoop(loop) && any_of(nest.accesses, [&](const Access &access) {
          return loop.contains(access.loop) && access.writes && access.instruction->isAtomic() &&
                 !nest.isLoopVariant(access.pointer, loop);
        }))
      loop.isParallel = false;
}

class RegionPlanner {
public:
  RegionPlanner(const ComputeRegion &region, FunctionPlanner &function)
      : region(region), function(function), loops(function.loops) {}

  LaunchPlan buildPlan() {
    const SmallVector<llvm::Loop *> outermost = findOutermostLoops();
    LaunchPlan plan;
    plan.outerLine = findOuterLine();
    if (region.getDirective() == abi::Directive::Serial ||
        (outermost.empty() && !hasHostSideEffects())) {
      const std::optional<SESERegion> wholeRegion = formSESERegion(region);
      if (const Instruction *caughtCall =
              wholeRegion ? findCaughtCall(*wholeRegion, region) : nullptr)
        plan.caughtCalls.insert(caughtCall);
      else if (auto nest =
                   wholeRegion ? outlineNest(*wholeRegion, region.begin->getDebugLoc()) : nullptr)
        plan.nests.push_back(std::move(nest));
      return plan;
    }
    // A loop on a path to a `throw` has no parent in `LoopInfo`, but is in another loop's region.
    SmallPtrSet<const BasicBlock *, 32> coveredBlocks;
    SmallVector<llvm::Loop *> disjointLoops;
    for (llvm::Loop *loop : outermost)
      if (!coveredBlocks.contains(loop->getHeader())) {
        disjointLoops.push_back(loop);
        collectLoopRegions(*loop);
        coveredBlocks.insert_range(loopRegions.lookup(loop).blocks);
      }
    for (auto entry = loopRegions.begin(); entry != loopRegions.end(); ++entry)
      if (!isSingleEntrySingleExit(entry->second) && !findCaughtCall(entry->second, region))
        loopRegions.erase(entry);
    for (llvm::Loop *loop : disjointLoops)
      planLoop(*loop, false, plan);
    plan.caughtCalls = std::move(caughtCalls);
    plan.launchesRepeatedly |= plan.nests.size() > 1;
    return plan;
  }

private:
  bool hasHostSideEffects() const {
    return abi::hasPolicy(region.getDirective(), abi::HostSideEffects);
  }

  SmallVector<llvm::Loop *> findOutermostLoops() const {
    SmallPtrSet<BasicBlock *, 32> visited;
    for (CallInst *end : region.ends)
      visited.insert(end->getParent());
    SmallVector<llvm::Loop *> outermost;
    for (BasicBlock *block : post_order_ext(region.blocks.front(), visited))
      if (llvm::Loop *loop = loops.getLoopFor(block);
          region.blocks.contains(block) && loop && loop->getHeader() == block &&
          !(loop->getParentLoop() && region.blocks.contains(loop->getParentLoop()->getHeader())))
        outermost.push_back(loop);
    return to_vector(reverse(outermost));
  }

  unsigned findOuterLine() const {
    const llvm::Loop *enclosingLoop = loops.getLoopFor(region.begin->getParent());
    return enclosingLoop && enclosingLoop->getStartLoc() ? enclosingLoop->getStartLoc().getLine()
                                                         : 0;
  }

  /// Visits inner loops first, so that the region of `loop` includes the blocks that they add.
  void collectLoopRegions(llvm::Loop &loop) {
    for (llvm::Loop *inner : loop)
      collectLoopRegions(*inner);
    if (region.blocks.contains(loop.getHeader()))
      if (std::optional<SESERegion> loopRegion = formSESERegion(loop, function.dominators, loops))
        loopRegions[&loop] = std::move(*loopRegion);
  }

  std::unique_ptr<PlannedNest> outlineNest(const SESERegion &candidate, const DebugLoc &location) {
    std::optional<OutlinedFunction> outlined = outlineRegion(candidate, function.analyses);
    return outlined ? std::make_unique<PlannedNest>(candidate, std::move(*outlined), location,
                                                    function.dumpsPasses)
                    : nullptr;
  }

  static void discardNest(std::unique_ptr<PlannedNest> nest) {
    Function *outlined = nest ? nest->outline.function : nullptr;
    nest.reset();
    if (outlined)
      outlined->eraseFromParent();
  }

  /// For an unannotated loop that was inlined, returns the location of the outermost call.
  DebugLoc getUserLocation(const llvm::Loop &loop) const {
    const DebugLoc location = getAnnotation(loop, loops).location;
    if (!location)
      return region.begin->getDebugLoc();
    return findAnnotationOp(loop, loops) ? location : DebugLoc(location->getInlinedAtLocation());
  }

  /// Repeated launches of a few iterations from a serial host loop cost more than they save.
  static bool isProfitableToLaunch(const Nest &nest) {
    return nest.root->annotation.mode == marker::ParallelismMode::Independent ||
           !all_of(nest.loops, isShortLoop);
  }

  bool requiresHostExecution(const Nest &nest) const {
    // A device buffer does not receive other threads' stores, so a polling loop would not end.
    const bool maySynchronize = any_of(nest.accesses, [&](const Access &access) {
      return isSynchronization(*access.instruction) ||
             (hasHostSideEffects() && access.instruction->isAtomic());
    });
    return maySynchronize || any_of(nest.sideEffects, [&](const Instruction *effect) {
             const auto *call = dyn_cast<CallBase>(effect);
             return hasHostSideEffects() || isSynchronization(*effect) ||
                    (call && !classifyDeviceFunction(*call));
           });
  }

  bool isInSiblingRegion(const llvm::Loop &loop) const {
    return any_of(*loop.getParentLoop(), [&](const llvm::Loop *sibling) {
      const auto loopRegion = loopRegions.find(sibling);
      return sibling != &loop && loopRegion != loopRegions.end() &&
             loopRegion->second.blocks.contains(loop.getHeader());
    });
  }

  /// Adds the nests of `loop` to `plan`. Returns true if any of them is parallel.
  bool planLoop(llvm::Loop &loop, bool isRepeated, LaunchPlan &plan) {
    const auto loopRegion = loopRegions.find(&loop);
    const Annotation annotation = getAnnotation(loop, loops);
    const Instruction *caughtCall =
        loopRegion == loopRegions.end() ? nullptr : findCaughtCall(loopRegion->second, region);
    if (caughtCall && annotation.mode == marker::ParallelismMode::Independent) {
      caughtCalls.insert(caughtCall);
      return true;
    }
    auto nest = loopRegion == loopRegions.end() || caughtCall
                    ? nullptr
                    : outlineNest(loopRegion->second, getUserLocation(loop));
    if (nest && nest->isParallel() && (!isRepeated || isProfitableToLaunch(nest->transformed))) {
      plan.nests.push_back(std::move(nest));
      return true;
    }

    LaunchPlan innerPlan;
    bool isAnyParallel = false;
    for (llvm::Loop *child : loop)
      if (!isInSiblingRegion(*child))
        isAnyParallel |= planLoop(*child, true, innerPlan);
    if (!isAnyParallel && nest && !requiresHostExecution(nest->original)) {
      for (auto &unused : innerPlan.nests)
        discardNest(std::move(unused));
      if (nest->transformed.root)
        nest->transformed.root->isParallel = false;
      plan.nests.push_back(std::move(nest));
      return false;
    }

    // A time-stepping loop is intentionally serial.
    if (nest && isAnyParallel)
      for (SerializationReason &serialization : nest->parallelism.serializationReasons)
        if (!serialization.contradictsAnnotation)
          serialization.advice = "it stays on the host and launches the loops inside it";
    if (nest)
      copy_if(nest->parallelism.serializationReasons, std::back_inserter(plan.serializations),
              [&](const SerializationReason &serialization) {
                return serialization.loop == annotation.location;
              });
    else if (caughtCall)
      plan.serializations.push_back({annotation.location,
                                     caughtCall->getDebugLoc(),
                                     {},
                                     "an exception from it may be caught inside the construct",
                                     "report the failure through a variable"});
    else if (region.blocks.contains(loop.getHeader()))
      plan.serializations.push_back({annotation.location,
                                     {},
                                     {},
                                     "it has several exits, or contains another construct",
                                     "annotate the loops inside it instead",
                                     annotation.mode == marker::ParallelismMode::Independent});
    discardNest(std::move(nest));
    append_range(plan.serializations, innerPlan.serializations);
    if (!isAnyParallel && hasHostSideEffects() && loopRegion != loopRegions.end()) {
      for (auto &unused : innerPlan.nests)
        discardNest(std::move(unused));
      plan.hostLoops.push_back(loopRegion->second);
      return false;
    }
    std::ranges::move(innerPlan.nests, std::back_inserter(plan.nests));
    append_range(plan.hostLoops, innerPlan.hostLoops);
    plan.launchesRepeatedly = true;
    return isAnyParallel;
  }

  const ComputeRegion &region;
  FunctionPlanner &function;
  LoopInfo &loops;
  DenseMap<const llvm::Loop *, SESERegion> loopRegions;
  SetVector<const Instruction *> caughtCalls;
};

} // namespace

PlannedNest::PlannedNest(SESERegion replacedRegion, OutlinedFunction outline, DebugLoc location,
                         bool dumpsPasses)
    : replacedRegion(std::move(replacedRegion)), outline(std::move(outline)),
      location(std::move(location)),
      transformed(*this->outline.transformed.entry, *this->outline.transformed.exit),
      original(*this->outline.original.entry, *this->outline.original.exit) {
  raw_string_ostream dump(passDump);
  parallelism = parallelizeNest(transformed, dumpsPasses ? &dump : nullptr);
  original.recomputeFromIR();
  markAssertedLoops(original);
  serializeContendedLoops(transformed);
  serializeContendedLoops(original);
}

LaunchPlan FunctionPlanner::planRegion(const ComputeRegion &region) {
  return RegionPlanner(region, *this).buildPlan();
}

} // namespace loopgrid
