#include "schedule/Tiling.h"

#include "schedule/AccessPatterns.h"
#include "schedule/Band.h"
#include "schedule/Tuning.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A tile is loaded before any iteration runs, so the address must not depend on loaded values.
bool canStageLoad(const Nest &nest, const Access &access, const Loop &enclosingLoop) {
  const auto *load = dyn_cast<LoadInst>(access.instruction);
  return load && load->isSimple() && nest.getAccess(load) &&
         access.array->kind == Array::Kind::Direct && !access.array->isWritten &&
         (load->getType()->isFloatingPointTy() || load->getType()->isIntegerTy()) &&
         load->getType()->getPrimitiveSizeInBits() <= 64 &&
         nest.executesEveryIteration(load->getParent(), enclosingLoop) &&
         nest.isAnalyzable(access.offset->value);
}

bool isContiguous(Stride stride) { return stride == Stride::Unit || stride == Stride::Short; }

/// Classifies the stride of `access` along `axis`. In a triangle of slope -1, the inner induction
/// variable decreases as the outer one increases.
Stride getStrideOnAxis(const Nest &nest, const Access &access, const Loop &axis,
                       const std::optional<TriangularDomain> &triangle) {
  if (!triangle || triangle->slope > 0 || &axis != triangle->outer)
    return classifyStride(nest, access, axis);
  const Polynomial &offset = access.offset->value;
  const Polynomial innerCoefficient = offset.getCoefficient(triangle->inner->inductionVariable);
  if (innerCoefficient == Polynomial())
    return classifyStride(nest, access, axis);
  const bool cancels = offset.getCoefficient(axis.inductionVariable) == innerCoefficient &&
                       !innerCoefficient.usesVariable(axis.inductionVariable) &&
                       !innerCoefficient.usesVariable(triangle->inner->inductionVariable);
  return cancels ? Stride::None : Stride::Irregular;
}

std::optional<TileMapping>
findReuseTiling(const Nest &nest, const Loop &x, const Loop &y, const Loop &inner,
                const std::optional<TriangularDomain> &triangle = std::nullopt) {
  TileMapping tiling{&x, &y, &inner, {}, triangle};
  for (const Access &access : nest.accesses) {
    if (access.loop != &inner || !canStageLoad(nest, access, triangle ? *inner.parent : *nest.root))
      continue;
    const Stride strideX = getStrideOnAxis(nest, access, x, triangle);
    const Stride strideY = getStrideOnAxis(nest, access, y, triangle);
    if ((strideX == Stride::None) != (strideY == Stride::None))
      tiling.sharedTiles.push_back({&access, &inner, strideY == Stride::None ? &x : &y,
                                    !isContiguous(std::max(strideX, strideY))});
  }
  auto hasTileAlong = [&](const Loop &axis) {
    return any_of(tiling.sharedTiles,
                  [&](const SharedMemoryTile &tile) { return tile.columnLoop == &axis; });
  };
  if (hasTileAlong(x) && hasTileAlong(y) && tiling.sharedTiles.size() <= tuning::maxSharedTiles &&
      isSpeculatable(nest, inner, {&x, &y}, tiling.sharedTiles))
    return tiling;
  return std::nullopt;
}

std::optional<TileMapping> findTransposeTiling(const Nest &nest, const Loop &x, const Loop &y) {
  TileMapping tiling{&x, &y, nullptr, {}};
  for (const Access &access : nest.accesses) {
    if (access.writes) {
      if (!isContiguous(classifyStride(nest, access, x)))
        return std::nullopt;
      break; // a later load may depend on this store
    }
    if (tiling.sharedTiles.size() < tuning::maxSharedTiles &&
        classifyStride(nest, access, x) == Stride::Long &&
        isContiguous(classifyStride(nest, access, y)) && canStageLoad(nest, access, *nest.root))
      tiling.sharedTiles.push_back({&access, &y, &x, true});
  }
  return tiling.sharedTiles.empty() ? std::nullopt : std::optional(tiling);
}

/// Returns the band's loops, starting with one along which a store is contiguous.
SmallVector<const Loop *, 4> sortByStoreCoalescing(const Nest &nest, const Schedule &schedule) {
  SmallVector<const Loop *, 4> loops = sortByCoalescing(nest, schedule.band);
  auto *storeLoop = find_if(loops, [&](const Loop *loop) {
    return any_of(nest.accesses, [&](const Access &access) {
      return access.writes && isContiguous(classifyStride(nest, access, *loop));
    });
  });
  if (storeLoop != loops.end())
    std::swap(loops.front(), *storeLoop);
  return loops;
}

/// Returns true if the band's body has at most one loop, and nothing in it prevents tiling.
bool isTileable(const Nest &nest, ArrayRef<const Loop *> band) {
  const auto &children = band.back()->children;
  if (children.size() > 1 || !canInterleave(nest))
    return false;
  return all_of(children, [&](const Loop *inner) {
    return inner->inductionVariable && !isShortLoop(*inner) && nest.isInvariant(inner->tripCount) &&
           is_contained(getUnconditionalBlocks(nest, band), inner->ir->getHeader()) &&
           !hasSideEffectsBefore(nest, inner->ir->getHeader());
  });
}

std::optional<TriangularDomain> findTriangularDomain(const Nest &nest, const Loop &outer) {
  const Loop *inner = outer.children.size() == 1 ? outer.children.front() : nullptr;
  bool needsRuntimeChecks = false;
  if (!inner || !inner->isParallel || !nest.root->reductions.empty() ||
      !PatternMatch::match(inner->stride, PatternMatch::m_One()) ||
      !haveSameReductions(outer, *inner) || !canSinkInto(nest, outer, *inner, needsRuntimeChecks))
    return std::nullopt;
  const IndexExpr distance = nest.indexExprs.getExpr(inner->distance);
  const Polynomial base = distance.value.dropTermsWith(outer.inductionVariable);
  const int64_t slope =
      distance.value.getCoefficient(outer.inductionVariable).getConstant().value_or(0);
  if (!distance.conditions.empty() || std::abs(slope) != 1 ||
      base.hasVariable([&](Value *variable) { return !nest.isInvariant(variable); }))
    return std::nullopt;
  return TriangularDomain{&outer, inner, base, static_cast<int>(slope)};
}

} // namespace

std::optional<TileMapping> findTriangularTiling(const Nest &nest, const Schedule &schedule) {
  const std::optional<TriangularDomain> triangle =
      findTriangularDomain(nest, *schedule.band.back());
  if (!triangle || triangle->inner->children.empty())
    return std::nullopt;
  SmallVector<const Loop *, 4> band = schedule.band;
  band.push_back(triangle->inner);
  if (!isTileable(nest, band))
    return std::nullopt;
  return findReuseTiling(nest, *triangle->inner, *triangle->outer,
                         *triangle->inner->children.front(), triangle);
}

std::optional<TileMapping> findTiling(const Nest &nest, const Schedule &schedule) {
  if (!isTileable(nest, schedule.band))
    return std::nullopt;
  const auto &children = schedule.band.back()->children;
  const Loop *inner = children.empty() ? nullptr : children.front();
  const SmallVector<const Loop *, 4> loops = sortByStoreCoalescing(nest, schedule);
  const Loop &x = *loops.front();
  for (const Loop *y : drop_begin(loops))
    if (!isShortLoop(x) && !isShortLoop(*y))
      if (auto tiling =
              inner ? findReuseTiling(nest, x, *y, *inner) : findTransposeTiling(nest, x, *y))
        return tiling;
  return std::nullopt;
}

} // namespace loopgrid
