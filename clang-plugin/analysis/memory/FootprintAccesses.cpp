#include "analysis/memory/FootprintAccesses.h"

#include "nest/ConditionalUpdate.h"

#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

using namespace llvm;

namespace loopgrid {
namespace {

using PriorAccesses = std::vector<std::pair<const Access *, Extent>>;

/// Whether `first` has run, in the same iteration of each loop around it, whenever `second` runs.
bool alwaysPrecedes(const Access &first, const Access &second, const Nest &nest) {
  return !first.isAlternative && (!first.loop || first.loop->contains(second.loop)) &&
         nest.dominators.dominates(first.instruction, second.instruction);
}

void addUnlessRedundant(const Access &access, const Extent &extent,
                        const PriorAccesses &priorAccesses, const Nest &nest,
                        std::vector<FootprintAccess> &footprint) {
  const Access *read = nullptr;
  for (const auto &[other, bytes] : priorAccesses) {
    if (bytes.begin > extent.begin || bytes.end < extent.end ||
        !alwaysPrecedes(*other, access, nest))
      continue;
    if (isMustWrite(*other))
      return;
    if (other->reads && !read)
      read = other;
  }
  if (access.reads && !read)
    footprint.push_back({&access, false, access.instruction->getParent()});
  if (access.writes)
    footprint.push_back({&access, true, access.instruction->getParent(), read});
}

void mergeBranches(std::vector<FootprintAccess> &footprint, const Nest &nest,
                   const RangeAnalysis &ranges) {
  std::map<std::tuple<const Loop *, bool, Polynomial, int64_t, int64_t>,
           std::vector<FootprintAccess *>>
      groups;
  for (FootprintAccess &entry : footprint)
    if (std::optional<Extent> extent = getExtent(*entry.access);
        extent && !entry.access->isAlternative && (!entry.writes || isMustWrite(*entry.access)))
      groups[{entry.access->loop, entry.writes, extent->origin, extent->begin, extent->end}]
          .push_back(&entry);
  for (const auto &[key, group] : groups) {
    const BasicBlock *dominator = group.front()->block;
    SmallVector<const BasicBlock *> blocks;
    for (const FootprintAccess *member : group) {
      dominator = nest.dominators.findNearestCommonDominator(dominator, member->block);
      blocks.push_back(member->block);
    }
    if (nest.getLoopFor(dominator) == std::get<0>(key) && ranges.mustReachBlocks(dominator, blocks))
      for (FootprintAccess *member : group)
        member->block = dominator;
  }
}

} // namespace

std::vector<FootprintAccess> collectFootprintAccesses(ArrayRef<const Access *> accesses,
                                                      const Nest &nest,
                                                      const RangeAnalysis &ranges) {
  std::vector<FootprintAccess> footprint;
  std::map<Polynomial, PriorAccesses> byOrigin;
  for (const Access *access : accesses) {
    std::optional<Extent> extent = getExtent(*access);
    if (!extent) {
      addUnlessRedundant(*access, {}, {}, nest, footprint);
      continue;
    }
    PriorAccesses &priorAccesses = byOrigin[extent->origin];
    size_t oldSize = footprint.size();
    addUnlessRedundant(*access, *extent, priorAccesses, nest, footprint);
    if (footprint.size() > oldSize)
      priorAccesses.emplace_back(access, *extent);
  }
  mergeBranches(footprint, nest, ranges);
  return footprint;
}

std::optional<Extent> getExtent(const Access &access) {
  auto *bytes = dyn_cast_or_null<ConstantInt>(access.byteCount);
  if (!access.offset || !bytes || bytes->isZero() || !bytes->getValue().isIntN(48))
    return std::nullopt;
  const Polynomial &offset = access.offset->value;
  auto constant = offset.getTerms().find({});
  int64_t begin =
      constant != offset.getTerms().end() && isInt<48>(constant->second) ? constant->second : 0;
  return Extent{offset - Polynomial(begin), begin, begin + int64_t(bytes->getZExtValue())};
}

bool areDisjointFields(const Access &a, const Access &b) {
  std::optional<Extent> first = getExtent(a), second = getExtent(b);
  if (a.array != b.array || !first || !second)
    return false;
  uint64_t period = 0;
  for (const Polynomial &origin : {first->origin, second->origin})
    for (const auto &term : origin.getTerms())
      period = std::gcd(period, AbsoluteValue(term.second));
  if (period == 0 || !isUInt<48>(period))
    return period == 0 && (first->end <= second->begin || second->end <= first->begin);
  int64_t gap = mod(second->begin - first->begin, int64_t(period));
  return gap >= first->end - first->begin && gap + second->end - second->begin <= int64_t(period);
}

bool isMustWrite(const Access &access) {
  return access.writes && !access.isAlternative &&
         isa<StoreInst, MemIntrinsic, AtomicRMWInst>(access.instruction) &&
         !getConditionalUpdate(*access.instruction);
}

} // namespace loopgrid
