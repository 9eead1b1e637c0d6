#include "analysis/memory/WriteBox.h"

#include "abi/Launch.h"

#include <llvm/ADT/MapVector.h>

#include <set>

using namespace llvm;

namespace loopgrid {
namespace {

constexpr size_t maxDimensions = std::tuple_size_v<decltype(abi::Footprint::count)>;

/// Returns the first block that is control-equivalent to `block`, so that fields written before and
/// after an inner loop or a branch are merged.
const BasicBlock *findFirstControlEquivalent(const BasicBlock *block, const Nest &nest,
                                             const RangeAnalysis &ranges) {
  const Loop *loop = nest.getLoopFor(block);
  const BasicBlock *top = loop ? loop->ir->getHeader() : &nest.getPrologue(), *first = block;
  for (const DomTreeNode *node = nest.dominators.getNode(block);
       node->getBlock() != top && node->getBlock() != nest.entry;) {
    node = node->getIDom();
    if (nest.getLoopFor(node->getBlock()) != loop)
      continue;
    if (!ranges.mustReachBlocks(node->getBlock(), first))
      break;
    first = node->getBlock();
  }
  return first;
}

/// Returns the box of a write of `runBytes` bytes at `offset` in `block`.
std::optional<WriteBox> computeBox(const Polynomial &offset, Value *runBytes,
                                   const BasicBlock *block, const Nest &nest,
                                   RangeAnalysis &ranges) {
  CheckedArithmeticBuilder &math = ranges.math;
  auto isVariant = [&](Value *value) { return !nest.isInvariant(value); };
  SmallVector<WriteBox::Dimension> dimensions;
  Polynomial remainder = offset;
  Value *valid = math.getBool(true);
  for (const Loop *loop = nest.getLoopFor(block); loop; loop = loop->parent) {
    if (!loop->inductionVariable || !offset.usesVariable(loop->inductionVariable))
      continue;
    Polynomial stride = offset.getCoefficient(loop->inductionVariable);
    std::optional<SymbolicRange> indexRange =
        ranges.getRange(nest.indexExprs.getExpr(loop->inductionVariable).value, block);
    if (stride.hasVariable(isVariant) || !indexRange || !indexRange->isTight)
      return std::nullopt;
    remainder = remainder.dropTermsWith(loop->inductionVariable);
    valid = math.createAnd(valid, indexRange->isValid);
    dimensions.push_back(
        {math.createAdd(math.createSub(indexRange->max, indexRange->min), math.getInt64(1)),
         math.createAbs(math.emitPolynomial(stride))});
  }
  std::optional<SymbolicRange> span = ranges.getRange(offset, block);
  if (remainder.hasVariable(isVariant) || !ranges.isRectangular(block) || !span || !span->isTight)
    return std::nullopt;
  span->max = math.createAdd(span->max, runBytes);
  span->isValid = math.createAnd(span->isValid, valid);

  // A dimension whose pitch equals `runBytes` is contiguous, and is folded into it.
  for (auto *next = dimensions.begin(); next != dimensions.end();) {
    if (next->pitch != runBytes) {
      ++next;
      continue;
    }
    runBytes = math.createMul(runBytes, next->count);
    dimensions.erase(next);
    next = dimensions.begin();
  }
  if (dimensions.size() > maxDimensions)
    return std::nullopt;
  return WriteBox{*span, runBytes, {dimensions.begin(), dimensions.end()}};
}

/// Merges two boxes of equal shape, adding a dimension if their start offsets differ.
std::optional<WriteBox> mergeBoxes(WriteBox box, const WriteBox &other,
                                   CheckedArithmeticBuilder &math) {
  if (box.dimensions.size() != other.dimensions.size())
    return std::nullopt;
  Value *hasSameShape = math.createEQ(box.runBytes, other.runBytes);
  for (auto [first, second] : zip(box.dimensions, other.dimensions))
    hasSameShape =
        math.createAnd(hasSameShape, math.createAnd(math.createEQ(first.count, second.count),
                                                    math.createEQ(first.pitch, second.pitch)));
  if (box.span.min != other.span.min) {
    Value *hasSameStart = math.createEQ(box.span.min, other.span.min);
    if (box.dimensions.size() == maxDimensions) {
      hasSameShape = math.createAnd(hasSameShape, hasSameStart);
    } else {
      Value *isSingleBox =
          math.createOr(hasSameStart, math.createOr(box.span.isEmpty, other.span.isEmpty));
      box.dimensions.push_back({math.createSelect(isSingleBox, math.getInt64(1), math.getInt64(2)),
                                math.createAbs(math.createSub(box.span.min, other.span.min))});
    }
  }
  box.span = uniteRanges(box.span, other.span, math);
  box.span.isValid = math.createAnd(box.span.isValid, hasSameShape);
  return box;
}

using ByteRanges = std::set<std::pair<int64_t, int64_t>>;

ByteRanges mergeAdjacentRanges(const ByteRanges &byteRanges) {
  ByteRanges merged;
  std::pair<int64_t, int64_t> current = *byteRanges.begin();
  for (const auto &range : byteRanges) {
    if (range.first > current.second)
      merged.insert(std::exchange(current, range));
    current.second = std::max(current.second, range.second);
  }
  merged.insert(current);
  return merged;
}

} // namespace

std::optional<WriteBox> computeWriteBox(ArrayRef<FootprintAccess> accesses, const Nest &nest,
                                        RangeAnalysis &ranges) {
  CheckedArithmeticBuilder &math = ranges.math;
  std::vector<std::optional<WriteBox>> boxes;
  using Key = std::pair<const BasicBlock *, Polynomial>;
  MapVector<Key, ByteRanges, std::map<Key, unsigned>> fields;
  for (const FootprintAccess &footprintAccess : accesses) {
    const Access &access = *footprintAccess.access;
    if (!footprintAccess.writes)
      continue;
    if (!isMustWrite(access) || !access.offset || !access.byteCount ||
        !nest.isInvariant(access.byteCount))
      return std::nullopt;
    const BasicBlock *block = findFirstControlEquivalent(footprintAccess.block, nest, ranges);
    if (std::optional<Extent> extent = getExtent(access))
      fields[{block, extent->origin}].emplace(extent->begin, extent->end);
    else
      boxes.push_back(
          computeBox(access.offset->value, math.createSExt(access.byteCount), block, nest, ranges));
  }
  for (const auto &[key, byteRanges] : fields)
    for (auto [begin, end] : mergeAdjacentRanges(byteRanges))
      boxes.push_back(computeBox(key.second + Polynomial(begin), math.getInt64(end - begin),
                                 key.first, nest, ranges));

  if (boxes.empty())
    return std::nullopt;
  std::optional<WriteBox> merged = boxes.front();
  for (const std::optional<WriteBox> &box : drop_begin(boxes))
    merged = merged && box ? mergeBoxes(*merged, *box, math) : std::nullopt;
  if (!merged)
    return std::nullopt;
  SmallVector<Value *> results{merged->span.isValid, merged->span.max, merged->runBytes};
  for (const WriteBox::Dimension &dimension : merged->dimensions)
    results.append({dimension.count, dimension.pitch});
  merged->span.isValid = math.createAnd(merged->span.isValid, math.createNoOverflow(results));
  return merged;
}

} // namespace loopgrid
