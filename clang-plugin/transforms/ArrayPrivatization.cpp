// Array privatization: gives each iteration a copy of an array that it writes before it reads.
#include "transforms/Transforms.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A private copy preserves its elements' offsets modulo this.
constexpr int64_t alignment = 16;
/// The size limit of a private copy, of which each thread has one.
constexpr int64_t maxBytes = 64 << 20;

bool isRedirectable(const Access &access) {
  const auto *memIntrinsic = dyn_cast<MemIntrinsic>(access.instruction);
  return isSimpleAccess(access) || (memIntrinsic && !memIntrinsic->isVolatile() && access.offset &&
                                    access.byteCount && !access.isAlternative);
}

bool isPrivatizableInScope(TransformContext &context, PrivatizableArray &privatizable,
                           ArrayRef<const Access *> writes) {
  privatizable.checks.clear();
  // No read may be upward-exposed, and the last iteration must overwrite every written element.
  return all_of(privatizable.accesses, [&](const Access *access) {
    return context.getDependences().isCoveredByWrites(
        *access, writes, *privatizable.scope,
        access->writes ? CoverageKind::InLastIteration : CoverageKind::EarlierInIteration,
        privatizable.checks);
  });
}

/// The byte range of `writes`, which cover every access to the array.
std::optional<SymbolicRange> getWrittenRange(TransformContext &context,
                                             ArrayRef<const Access *> writes) {
  RangeAnalysis &ranges = context.getDependences().ranges;
  std::optional<SymbolicRange> result;
  for (const Access *write : writes) {
    const IndexExpr size = context.nest.indexExprs.getExpr(write->byteCount);
    for (const Polynomial &offset :
         {write->offset->value, write->offset->value + size.value - Polynomial(1)}) {
      const std::optional<SymbolicRange> range =
          ranges.getRange(offset, write->instruction->getParent());
      if (!range)
        return std::nullopt;
      result = result ? uniteRanges(*result, *range, ranges.math) : range;
    }
  }
  return result;
}

/// An `i1`: whether `scope` and all its enclosing loops are in their last iteration.
Value *createIsLastIteration(const Loop &scope, IRBuilderBase &builder) {
  Value *isLast = builder.CreateICmpEQ(
      builder.CreateNSWAdd(scope.inductionVariable, builder.getInt64(1)), scope.tripCount);
  return scope.parent ? builder.CreateAnd(isLast, createIsLastIteration(*scope.parent, builder))
                      : isLast;
}

} // namespace

std::optional<PrivatizableArray> findPrivatizableArray(TransformContext &context,
                                                       const Array &array) {
  if (array.kind != Array::Kind::Direct && array.kind != Array::Kind::Private)
    return std::nullopt;
  PrivatizableArray privatizable{};
  SmallVector<const Access *> writes;
  for (const Access &access : context.nest.accesses) {
    if (access.array->kind == Array::Kind::Unknown)
      return std::nullopt;
    if (access.array != &array)
      continue;
    if (!access.loop || !isRedirectable(access) ||
        (!privatizable.accesses.empty() &&
         privatizable.accesses.back()->instruction == access.instruction))
      return std::nullopt;
    privatizable.accesses.push_back(&access);
    if (access.writes)
      writes.push_back(&access);
  }

  // The innermost scope leaves the most loops parallel.
  for (privatizable.scope = privatizable.accesses.front()->loop; privatizable.scope;
       privatizable.scope = privatizable.scope->parent)
    if (all_of(privatizable.accesses,
               [&](const Access *access) { return privatizable.scope->contains(access->loop); }) &&
        isPrivatizableInScope(context, privatizable, writes))
      break;
  const std::optional<SymbolicRange> bytes =
      privatizable.scope ? getWrittenRange(context, writes) : std::nullopt;
  if (!bytes)
    return std::nullopt;
  CheckedArithmeticBuilder &math = context.getDependences().ranges.math;
  privatizable.start = math.createMul(math.createFloorDiv(bytes->min, math.getInt64(alignment)),
                                      math.getInt64(alignment));
  Value *size = math.createSelect(
      bytes->isEmpty, math.getInt64(0),
      math.createAdd(math.createSub(bytes->max, privatizable.start), math.getInt64(1)));
  Value *isWithinLimit = math.createAnd(
      bytes->isValid, math.requireNoOverflow(math.createSLE(size, math.getInt64(maxBytes))));
  if (isWithinLimit == math.getBool(false))
    return std::nullopt;
  privatizable.bytes = math.createSelect(isWithinLimit, size, math.getInt64(0));
  privatizable.checks.push_back(
      {isWithinLimit, getDisplayName(array) + " is small enough to copy"});
  return privatizable;
}

void privatizeArray(TransformContext &context, const PrivatizableArray &privatizable) {
  context.addRuntimeChecks(privatizable.checks);
  CheckedArithmeticBuilder &math = context.getDependences().ranges.math;
  const Array &array = *privatizable.accesses.front()->array;
  AllocaInst *copy = math.builder.CreateAlloca(math.builder.getInt8Ty(), privatizable.bytes);
  setSourceName(*copy, array.name);
  copy->setAlignment(Align(alignment));

  IRBuilder<> builder(&*privatizable.scope->getBodyEntry()->getFirstInsertionPt());
  builder.CreateLifetimeStart(copy);
  Value *isLast = createIsLastIteration(*privatizable.scope, builder);
  for (const Access *access : privatizable.accesses) {
    Instruction *instruction = access->instruction;
    builder.SetInsertPoint(instruction);
    Value *offset = builder.CreateSub(access->offset->value.emitValue(builder, std::identity()),
                                      privatizable.start);
    Value *pointer = builder.CreatePtrAdd(copy, offset);
    if (access->writes)
      instruction->clone()->insertBefore(
          SplitBlockAndInsertIfThen(isLast, instruction->getIterator(), false)->getIterator());
    instruction->replaceUsesOfWith(access->pointer, pointer);
    if (isSimpleAccess(*access))
      setLoadStoreAlignment(instruction,
                            std::min(getLoadStoreAlignment(instruction), Align(alignment)));
  }
}

} // namespace loopgrid
