#include "lowering/ArrayReduction.h"

#include "abi/Launch.h"
#include "nest/ConditionalUpdate.h"
#include "nest/Reductions.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace loopgrid {
namespace {

uint64_t getElementSize(const AtomicRMWInst &update) {
  return update.getType()->getPrimitiveSizeInBits() / 8;
}

void insertInstruction(StructuredIRBuilder &builder, Instruction &instruction) {
  instruction.insertInto(builder.GetInsertBlock(), builder.GetInsertPoint());
}

/// A simulator reports the merge's atomic accesses at `location`.
void emitMerge(StructuredIRBuilder &builder, const AtomicRMWInst &update, Value *destination,
               Value *source, Value *bytes, Value *lane, Value *laneCount,
               const DebugLoc &location = {}) {
  const uint64_t size = getElementSize(update);
  Type *bits = builder.getIntNTy(8 * size);
  builder.createFor(
      builder.createMulImm(lane, size), bytes, builder.createMulImm(laneCount, size),
      [&](Value *offset) {
        Value *value = builder.CreateLoad(update.getType(), builder.CreatePtrAdd(source, offset));
        // An element that was not updated may be memory that the nest must not access.
        builder.createIf(
            builder.CreateICmpNE(builder.CreateBitCast(value, bits),
                                 builder.CreateBitCast(getUpdateIdentity(update), bits)),
            [&] {
              auto *merge = new AtomicRMWInst(
                  update.getOperation(), builder.CreatePtrAdd(destination, offset), value,
                  update.getAlign(), update.getOrdering(), SyncScope::System);
              if (const std::optional<ConditionalUpdate> condition = getConditionalUpdate(update))
                setConditionalUpdate(*merge, *condition);
              merge->setDebugLoc(location);
              insertAtomicUpdate(builder, *merge);
            });
      });
}

} // namespace

Value *insertAtomicUpdate(StructuredIRBuilder &builder, AtomicRMWInst &update) {
  const std::optional<ConditionalUpdate> condition = getConditionalUpdate(update);
  if (!condition) {
    insertInstruction(builder, update);
    return &update;
  }
  Value *operand = update.getValOperand(), *element = loadElement(builder, update);
  Value *improves =
      builder.CreateCmp(CmpInst::getStrictPredicate(condition->predicate), operand, element);
  if (condition->defersZeros)
    improves = builder.CreateAnd(
        improves, builder.CreateFCmpUNE(operand, ConstantFP::getZero(update.getType())));
  builder.createIf(improves, [&] { insertInstruction(builder, update); });
  return element;
}

Value *loadElement(IRBuilderBase &builder, AtomicRMWInst &update) {
  LoadInst *element =
      builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  element->setAtomic(AtomicOrdering::Monotonic);
  element->setDebugLoc(update.getDebugLoc());
  return element;
}

void PrivatizedReduction::fillWithIdentity(Value *lane, Value *laneCount) {
  const uint64_t size = getElementSize(sampleUpdate);
  builder.createFor(builder.createMulImm(lane, size), header.bytes,
                    builder.createMulImm(laneCount, size), [&](Value *offset) {
                      builder.CreateStore(getUpdateIdentity(sampleUpdate),
                                          builder.CreatePtrAdd(copy, offset));
                    });
}

void PrivatizedReduction::mergeIntoArray(Value *lane, Value *laneCount) {
  Value *window =
      builder.CreatePtrAdd(header.speculationBuffer, builder.getInt64(abi::speculationFlagBytes));
  Value *target =
      builder.CreateSelect(builder.CreateIsNull(header.speculationBuffer), header.array, window);
  emitMerge(builder, sampleUpdate, target, copy, header.bytes, lane, laneCount,
            sampleUpdate.getDebugLoc());
}

void PrivatizedReduction::redirectUpdate(AtomicRMWInst &update, Value *base, bool onCpu) {
  update.removeFromParent();
  auto cloneWithAddress = [&](Value *address) {
    auto *clone = cast<AtomicRMWInst>(update.clone());
    clone->setOperand(AtomicRMWInst::getPointerOperandIndex(), address);
    return clone;
  };
  Value *address = update.getPointerOperand();
  // The first difference folds to the index, and the second is invariant.
  Value *offset = builder.CreateAdd(builder.CreatePtrDiff(builder.getInt8Ty(), address, base),
                                    builder.CreatePtrDiff(builder.getInt8Ty(), base, header.array));
  auto emitPrivateUpdate = [&] {
    AtomicRMWInst *privateUpdate = cloneWithAddress(builder.CreatePtrAdd(copy, offset));
    insertInstruction(builder, *privateUpdate);
    if (onCpu)
      lowerAtomicRMWInst(privateUpdate);
  };
  auto setOutOfRangeFlag = [&] {
    builder.CreateStore(builder.getInt32(1), header.speculationBuffer)
        ->setDebugLoc(update.getDebugLoc());
  };
  // Without speculation, the index is outside the array's data clause: an error only on a GPU.
  auto emitOutOfRangeUpdate = [&] {
    builder.createIf(
        builder.CreateAnd(builder.CreateIsNull(header.speculationBuffer), builder.getInt1(onCpu)),
        [&] { insertAtomicUpdate(builder, *cloneWithAddress(address)); }, setOutOfRangeFlag);
  };
  Value *isInRange = builder.CreateICmpULT(offset, header.bytes);
  builder.createIf(builder.CreateIntrinsic(Intrinsic::expect, builder.getInt1Ty(),
                                           {isInRange, builder.getTrue()}),
                   emitPrivateUpdate, emitOutOfRangeUpdate);
  update.deleteValue();
}

const AtomicRMWInst &getRepresentativeUpdate(const Array &array, const Nest &nest) {
  // Merging must be conditional if any of the updates is.
  auto updates = make_filter_range(nest.accesses,
                                   [&](const Access &access) { return access.array == &array; });
  const auto conditional = find_if(updates, [](const Access &access) {
    return getConditionalUpdate(*access.instruction).has_value();
  });
  const auto first = conditional == updates.end() ? updates.begin() : conditional;
  return *cast<AtomicRMWInst>(first->instruction);
}

Constant *getUpdateIdentity(const AtomicRMWInst &update) {
  const std::optional<ReductionOperator> op = matchOperator(update);
  return op ? getIdentity(*op, update.getType()) : nullptr;
}

Function *createMergeFunction(const AtomicRMWInst &update) {
  const Function &host = *update.getFunction();
  LLVMContext &context = host.getContext();
  Type *pointer = PointerType::getUnqual(context);
  Function *function = createFunction(host, {pointer, pointer, Type::getInt64Ty(context)},
                                      host.getName() + ".merge");
  StructuredIRBuilder builder(BasicBlock::Create(context, "", function));
  emitMerge(builder, update, function->getArg(0), function->getArg(1), function->getArg(2),
            builder.getInt64(0), builder.getInt64(1));
  builder.CreateRetVoid();
  return function;
}

} // namespace loopgrid
