// Hoists invariant loads of loop bounds, pointers and subscripts out of inner loops.
#include "canonicalize/LoopNormalization.h"
#include "transforms/Transforms.h"

using namespace llvm;

namespace loopgrid {
namespace {

bool isInHeader(const Access &access) {
  return access.loop && access.loop->ir->getHeader() == access.instruction->getParent();
}

/// Returns the loads of loop bounds, pointers and subscripts. Other loads hinder no analysis.
SmallVector<const Access *> findAddressAndBoundLoads(const Nest &nest) {
  SmallPtrSet<const Value *, 16> subscripts;
  for (const Access &access : nest.accesses)
    if (access.writes && access.offset)
      access.offset->value.hasVariable([&](Value *variable) {
        const auto *extension = dyn_cast<ZExtInst>(variable);
        subscripts.insert(extension ? extension->getOperand(0) : variable);
        return false;
      });
  SmallVector<const Access *> loads;
  for (const Access &access : nest.accesses)
    if (isSimpleAccess(access) && !access.writes && access.loop &&
        (access.instruction->getType()->isPointerTy() || isInHeader(access) ||
         subscripts.contains(access.instruction)))
      loads.push_back(&access);
  return loads;
}

/// Never hoists out of the root loop, since the code before it runs on the host.
bool hoistLoad(TransformContext &context, const Access &access) {
  auto &load = cast<LoadInst>(*access.instruction);
  bool moved = false;
  for (const Loop *loop = access.loop; loop->parent; loop = loop->parent) {
    std::optional<RuntimeCheck> nonEmpty;
    if (load.getParent() != loop->ir->getHeader()) {
      if (context.nest.executesEveryIteration(load.getParent(), *loop))
        nonEmpty = context.createNonEmptyCheck(*loop);
      if (!nonEmpty)
        break;
    }
    if (context.getDependences().mayWriteLocation(*loop, access) ||
        !hoistOutOfLoop(*loop, load.getPointerOperand()))
      break;
    context.addRuntimeChecks(nonEmpty ? RuntimeChecks{*nonEmpty} : RuntimeChecks());
    load.moveBefore(loop->ir->getLoopPreheader()->getTerminator()->getIterator());
    moved = true;
  }
  return moved;
}

/// Replaces each of `loads` that a dominating load of the same address makes redundant.
bool removeRedundantLoads(TransformContext &context, ArrayRef<const Access *> loads) {
  SmallVector<Instruction *> redundantLoads;
  for (const Access *load : loads)
    for (const Access *earlier : loads)
      if (isSameAddress(*earlier, *load) && !is_contained(redundantLoads, earlier->instruction) &&
          context.nest.dominators.dominates(earlier->instruction, load->instruction) &&
          !context.getDependences().mayWriteLocation(*context.nest.root, *load)) {
        context.addRuntimeChecks();
        load->instruction->replaceAllUsesWith(earlier->instruction);
        redundantLoads.push_back(load->instruction);
        break;
      }
  for (Instruction *redundant : redundantLoads)
    redundant->eraseFromParent();
  return !redundantLoads.empty();
}

} // namespace

void hoistLoads(TransformContext &context) {
  while (true) {
    const SmallVector<const Access *> loads = findAddressAndBoundLoads(context.nest);
    bool moved = false;
    for (const Access *load : loads)
      moved |= hoistLoad(context, *load);
    if (!removeRedundantLoads(context, loads) && !moved)
      return;
    normalizeLoops(*context.nest.entry);
    context.invalidateAnalyses();
  }
}

} // namespace loopgrid
