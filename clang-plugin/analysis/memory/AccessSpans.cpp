#include "analysis/memory/AccessSpans.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The byte range of a group of accesses. `range` is absent if they are unbounded.
struct AccessRange {
  std::optional<SymbolicRange> range;
  bool writes;
};

std::optional<SymbolicRange> computeExtentRange(const Extent &extent, const BasicBlock *block,
                                                RangeAnalysis &ranges) {
  std::optional<SymbolicRange> range = ranges.getRange(extent.origin, block);
  if (range) {
    range->min = ranges.math.createAdd(range->min, ranges.math.getInt64(extent.begin));
    range->max = ranges.math.createAdd(range->max, ranges.math.getInt64(extent.end));
  }
  return range;
}

/// For an access such as `memset(row, 0, n)`.
std::optional<SymbolicRange> computeVariableSizeRange(const FootprintAccess &footprintAccess,
                                                      const Nest &nest, RangeAnalysis &ranges) {
  const Access &access = *footprintAccess.access;
  if (!access.offset || !access.byteCount)
    return std::nullopt;
  IndexExpr size = nest.indexExprs.getExpr(access.byteCount, false);
  std::optional<SymbolicRange> range = ranges.getRange(access.offset->value, footprintAccess.block);
  std::optional<SymbolicRange> end =
      ranges.getRange(access.offset->value + size.value, footprintAccess.block);
  if (!range || !end)
    return std::nullopt;
  CheckedArithmeticBuilder &math = ranges.math;
  range->max = end->max;
  range->isValid = math.createAnd(math.createAnd(range->isValid, end->isValid),
                                  ranges.emitNoWrapCheck(size.conditions, footprintAccess.block));
  range->isTight &= end->isTight && !access.isAlternative && nest.isInvariant(access.byteCount);
  if (nest.isInvariant(access.byteCount))
    range->isEmpty = math.createOr(
        range->isEmpty, math.createEQ(math.createSExt(access.byteCount), math.getInt64(0)));
  return range;
}

std::vector<AccessRange> computeAccessRanges(ArrayRef<FootprintAccess> accesses, const Nest &nest,
                                             RangeAnalysis &ranges) {
  std::vector<AccessRange> accessRanges;
  using Key = std::tuple<const BasicBlock *, Polynomial, bool, bool>;
  MapVector<Key, Extent, std::map<Key, unsigned>> mergedExtents;
  for (const FootprintAccess &footprintAccess : accesses) {
    std::optional<Extent> extent = getExtent(*footprintAccess.access);
    if (!extent) {
      accessRanges.push_back(
          {computeVariableSizeRange(footprintAccess, nest, ranges), footprintAccess.writes});
      continue;
    }
    const BasicBlock *block = footprintAccess.block;
    bool alternative = footprintAccess.access->isAlternative;
    // In `if (a[i] < 0) a[i] = 0`, the read shows that whatever may be written is mapped.
    if (footprintAccess.dominatingRead)
      if (auto ownRange = ranges.getRange(extent->origin, block);
          !ownRange || !ownRange->isTight || alternative) {
        block = footprintAccess.dominatingRead->instruction->getParent();
        alternative = false;
      }
    Key key{block, extent->origin, footprintAccess.writes, alternative};
    Extent &merged = mergedExtents.insert({key, *extent}).first->second;
    merged.begin = std::min(merged.begin, extent->begin);
    merged.end = std::max(merged.end, extent->end);
  }
  for (const auto &[key, extent] : mergedExtents) {
    const auto &[block, origin, writes, alternative] = key;
    accessRanges.push_back({computeExtentRange(extent, block, ranges), writes});
    if (accessRanges.back().range && alternative)
      accessRanges.back().range->isTight = false;
  }
  return accessRanges;
}

SymbolicRange getEmptyRange(CheckedArithmeticBuilder &math) {
  return {math.getInt64(0), math.getInt64(0), math.getBool(true), math.getBool(true), true};
}

/// All `bytes` of a variable are mapped, so an unbounded range is clamped to the whole variable.
AccessSpans computeVariableSpans(ArrayRef<AccessRange> accessRanges, uint64_t bytes, Value *noWrap,
                                 CheckedArithmeticBuilder &math) {
  AccessSpans spans{getEmptyRange(math), getEmptyRange(math), math.getBool(true),
                    math.getBool(true), false};
  Value *zero = math.getInt64(0), *size = math.getInt64(bytes);
  for (const AccessRange &accessRange : accessRanges) {
    SymbolicRange range{zero, size, math.getBool(false), math.getBool(true), false};
    if (accessRange.range) {
      Value *isReliable = math.createAnd(noWrap, emitValidityCheck(*accessRange.range, math));
      range.min =
          math.createSelect(isReliable, math.createSMax(accessRange.range->min, zero), zero);
      range.max =
          math.createSelect(isReliable, math.createSMin(accessRange.range->max, size), size);
      range.isEmpty = math.createAnd(isReliable, accessRange.range->isEmpty);
    }
    SymbolicRange &span = accessRange.writes ? spans.written : spans.read;
    span = uniteRanges(span, range, math);
  }
  return spans;
}

/// Memory between two bytes that the serial nest accesses through one pointer is mapped.
AccessSpans computePointerSpans(ArrayRef<AccessRange> accessRanges, Value *noWrap,
                                CheckedArithmeticBuilder &math) {
  AccessSpans spans{getEmptyRange(math), getEmptyRange(math), math.getBool(false),
                    math.getBool(false), true};
  if (any_of(accessRanges, [](const AccessRange &accessRange) { return !accessRange.range; }))
    return spans;
  for (const AccessRange &accessRange : accessRanges) {
    SymbolicRange &span = accessRange.writes ? spans.written : spans.read;
    span = uniteRanges(span, *accessRange.range, math);
  }
  spans.isKnown = spans.isBounded =
      math.createAnd(noWrap, math.createAnd(emitValidityCheck(spans.read, math),
                                            emitValidityCheck(spans.written, math)));

  auto hasTightRange = [&](const AccessRange &accessRange) {
    return any_of(accessRanges, [&](const AccessRange &other) {
      const SymbolicRange &a = *accessRange.range, &b = *other.range;
      return b.isTight && a.min == b.min && a.max == b.max && a.isEmpty == b.isEmpty;
    });
  };
  spans.needsInspector = !all_of(accessRanges, hasTightRange);
  if (!spans.needsInspector)
    return spans;
  SymbolicRange mapped = getEmptyRange(math);
  for (const AccessRange &accessRange : accessRanges)
    if (accessRange.range->isTight)
      mapped = uniteRanges(mapped, *accessRange.range, math);
  for (const SymbolicRange &span : {spans.read, spans.written}) {
    Value *isContained =
        math.createAnd(math.createSLE(mapped.min, span.min), math.createSLE(span.max, mapped.max));
    spans.isKnown = math.createAnd(
        spans.isKnown,
        math.createOr(span.isEmpty, math.createAnd(math.createNot(mapped.isEmpty), isContained)));
  }
  return spans;
}

/// A struct with a flexible array member may be larger than its type.
bool hasFlexibleArrayMember(Type *type) {
  while (type->isStructTy() && type->getStructNumElements() > 0)
    type = cast<StructType>(type)->elements().back();
  return type->isArrayTy() && type->getArrayNumElements() == 0;
}

} // namespace

AccessSpans computeAccessSpans(const Array &array, ArrayRef<FootprintAccess> accesses,
                               Value *noWrap, const Nest &nest, RangeAnalysis &ranges) {
  std::vector<AccessRange> accessRanges = computeAccessRanges(accesses, nest, ranges);
  const uint64_t bytes = getVariableSize(array.base);
  return bytes != 0 ? computeVariableSpans(accessRanges, bytes, noWrap, ranges.math)
                    : computePointerSpans(accessRanges, noWrap, ranges.math);
}

uint64_t getVariableSize(const Value *base) {
  if (const auto *argument = dyn_cast<Argument>(base))
    return argument->getDereferenceableBytes();
  const auto *global = dyn_cast<GlobalVariable>(base);
  if (!global || !global->getValueType()->isSized() ||
      hasFlexibleArrayMember(global->getValueType()) || global->hasExternalWeakLinkage())
    return 0;
  return global->getDataLayout().getTypeAllocSize(global->getValueType());
}

} // namespace loopgrid
