#include "launch/Inspector.h"

#include "abi/Launch.h"
#include "analysis/dependence/Speculation.h"
#include "launch/InspectorOptimizations.h"
#include "nest/PointerValues.h"
#include "transforms/Rounding.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace loopgrid {
namespace {

using Probe = Inspector::Probe;

bool addToSlice(ArrayRef<Probe> probes, AddressSlice &slice) {
  std::vector<const Value *> values;
  std::vector<const BasicBlock *> blocks;
  for (const Probe &probe : probes) {
    append_values(values, probe.access->pointer, probe.access->byteCount,
                  probe.access->array->base);
    blocks.push_back(probe.access->instruction->getParent());
  }
  return slice.tryAdd(values, blocks);
}

/// Under `-ffp-contract=fast` the host's back end fuses a product whatever its flags say.
void fenceProducts(Function &function) {
  for (Instruction &product : make_early_inc_range(instructions(function)))
    if (product.getOpcode() == Instruction::FMul && !product.hasAllowContract()) {
      Value *fence =
          IRBuilder<>(product.getNextNode()).CreateArithmeticFence(&product, product.getType());
      product.replaceUsesWithIf(fence, [&](const Use &use) { return use.getUser() != fence; });
    }
}

class InspectorBuilder {
public:
  InspectorBuilder(const Nest &nest, KernelArguments &arguments, Function &function)
      : nest(nest), function(function), builder(function.getEntryBlock().getTerminator()),
        argumentLoader(arguments, function) {}

  void emitBody(ArrayRef<Probe> probes, const AddressSlice &slice, Value *isValid,
                bool probesCompletion) {
    LLVMContext &context = function.getContext();
    BasicBlock *start = BasicBlock::Create(context, "start", &function);
    finish = BasicBlock::Create(context, "finish", &function);
    BasicBlock *done = BasicBlock::Create(context, "done", &function);
    ReturnInst::Create(context, done);
    // Iterations after an abnormal exit, in serial order, may be unsafe to inspect.
    const bool isPartitioned = !probesCompletion && canPartition(probes, slice, nest);
    Value *shouldRun = getMappedValue(isValid);
    if (!isPartitioned)
      shouldRun = builder.CreateAnd(shouldRun, builder.CreateIsNull(getPartitionIndex()));
    ReplaceInstWithInst(function.getEntryBlock().getTerminator(),
                        BranchInst::Create(start, done, shouldRun));
    builder.SetInsertPoint(start);
    cloneBody(nest, builder, argumentLoader, valueMap);
    if (probesCompletion)
      builder.CreateCall(
          function.getParent()->getOrInsertFunction("loopgrid_inspect_end", builder.getVoidTy()));
    builder.CreateBr(finish);

    for (const Probe &probe : probes)
      if (isAffineInLoop(probe, slice, nest))
        emitHoistedProbe(probe);
      else
        emitProbe(probe);
    for (const Loop &loop : nest.loops)
      if (hasExtremaAtEndpoints(loop, probes, slice, nest))
        skipInteriorIterations(loop);
    for (const Loop &loop : nest.loops)
      for (const Reduction &reduction : loop.reductions)
        if (loop.isParallel && isSpeculationAllowed(reduction, loop) &&
            slice.contains(reduction.key))
          disableShortCircuit(reduction, loop);
    if (isPartitioned)
      restrictToPartition(*nest.root);
    pruneToSlice(slice);

    builder.SetInsertPoint(BranchInst::Create(done, finish));
    std::vector<AllocaInst *> variables;
    for (const auto &[index, spans] : accumulators) {
      storeFootprint(index, spans);
      append_range(variables, spans);
    }
    stripDebugInfo(function);
    removeUnreachableBlocks(function);
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
    for (Instruction &instruction : make_early_inc_range(reverse(function.getEntryBlock())))
      if (isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
  }

private:
  /// `abi::Footprint::read` and `written`.
  using Accumulators = std::array<AllocaInst *, 4>;

  Value *getPartitionIndex() const { return function.getArg(2); }
  Value *getPartitionCount() const { return function.getArg(3); }

  Value *getMappedValue(Value *value) {
    if (Value *clone = valueMap.lookup(value))
      return clone;
    return isa<ConstantData>(value) ? value : argumentLoader.getCopy(value);
  }

  template <typename T>
  T *getClone(const T *original) {
    return cast<T>(valueMap.lookup(original));
  }

  /// An `i1`: whether `pointer` was derived from `base`.
  Value *emitIsDerivedFrom(Value *pointer, Value *base) {
    while (pointer != base && isa<GEPOperator>(pointer))
      pointer = cast<GEPOperator>(pointer)->getPointerOperand();
    if (pointer == base || nest.isInvariant(pointer) || !isa<SelectInst, PHINode>(pointer))
      return builder.getInt1(pointer == base);
    if (Value *cached = derivationCache.lookup({pointer, base}))
      return cached;
    IRBuilder<> cloneBuilder(getClone(cast<Instruction>(pointer)));
    if (auto *select = dyn_cast<SelectInst>(pointer)) {
      Value *first = emitIsDerivedFrom(select->getTrueValue(), base);
      Value *second = emitIsDerivedFrom(select->getFalseValue(), base);
      return derivationCache[{pointer, base}] =
                 cloneBuilder.CreateSelect(getMappedValue(select->getCondition()), first, second);
    }
    auto *original = cast<PHINode>(pointer);
    PHINode *phi =
        cloneBuilder.CreatePHI(cloneBuilder.getInt1Ty(), original->getNumIncomingValues());
    derivationCache[{pointer, base}] = phi;
    for (auto [predecessor, value] : zip(original->blocks(), original->incoming_values()))
      phi->addIncoming(emitIsDerivedFrom(value, base), getClone(predecessor));
    return phi;
  }

  void emitProbe(const Probe &probe) {
    const Access &access = *probe.access;
    builder.SetInsertPoint(getClone(access.instruction));
    Value *address = getMappedValue(access.pointer);
    Value *bytes =
        builder.CreateZExtOrTrunc(getMappedValue(access.byteCount), builder.getInt64Ty());
    Value *base = builder.CreatePtrToInt(getMappedValue(access.array->base), bytes->getType());
    Value *begin = builder.CreateSub(builder.CreatePtrToInt(address, bytes->getType()), base);
    Value *end = builder.CreateAdd(begin, bytes);
    Value *isAccessed = builder.CreateIsNotNull(bytes);
    if (access.isAlternative)
      isAccessed =
          builder.CreateAnd(isAccessed, emitIsDerivedFrom(access.pointer, access.array->base));
    auto selectIfAccessed = [&](Value *value, int64_t fallback) {
      return isAccessed == builder.getTrue()
                 ? value
                 : builder.CreateSelect(isAccessed, value, builder.getInt64(fallback));
    };
    if (access.array->kind == Array::Kind::Indirect)
      return emitIndirectAccessReport(
          probe, getMappedValue(getLoadStorePointerOperand(access.array->base)),
          selectIfAccessed(begin, 0), selectIfAccessed(end, 0));
    extendSpan(probe, selectIfAccessed(begin, INT64_MAX), selectIfAccessed(end, INT64_MIN));
  }

  void emitHoistedProbe(const Probe &probe) {
    const Access &access = *probe.access;
    const Loop &loop = *access.loop;
    builder.SetInsertPoint(getClone(loop.ir->getLoopPreheader())->getTerminator());
    Value *tripCount = getMappedValue(loop.tripCount), *isEmpty = builder.CreateIsNull(tripCount);
    Value *bytes = builder.CreateZExtOrTrunc(access.byteCount, builder.getInt64Ty());
    std::array<Value *, 2> ends = {builder.getInt64(0),
                                   builder.CreateSub(tripCount, builder.getInt64(1))};
    for (Value *&end : ends)
      end = access.offset->value.emitValue(builder, [&](Value *variable) {
        return variable == loop.inductionVariable ? end : getMappedValue(variable);
      });
    Value *begin = builder.CreateBinaryIntrinsic(Intrinsic::smin, ends[0], ends[1]);
    Value *last = builder.CreateBinaryIntrinsic(Intrinsic::smax, ends[0], ends[1]);
    extendSpan(
        probe, builder.CreateSelect(isEmpty, builder.getInt64(INT64_MAX), begin),
        builder.CreateSelect(isEmpty, builder.getInt64(INT64_MIN), builder.CreateAdd(last, bytes)));
  }

  void extendSpan(const Probe &probe, Value *begin, Value *end) {
    const Accumulators &spans = getAccumulators(probe.index);
    unsigned first = probe.kind == Probe::Kind::Write ? 2 : 0;
    updateAccumulator(spans[first], Intrinsic::smin, begin);
    updateAccumulator(spans[first + 1], Intrinsic::smax, end);
  }

  void emitIndirectAccessReport(const Probe &probe, Value *pointerAddress, Value *begin,
                                Value *end) {
    FunctionCallee callee = function.getParent()->getOrInsertFunction(
        "loopgrid_inspect_row", builder.getVoidTy(), builder.getInt32Ty(), builder.getPtrTy(),
        builder.getInt64Ty(), builder.getInt64Ty(), builder.getInt1Ty());
    CallInst *call =
        builder.CreateCall(callee, {builder.getInt32(probe.index), pointerAddress, begin, end,
                                    builder.getInt1(probe.kind == Probe::Kind::Write)});
    call->addParamAttr(4, Attribute::ZExt);
  }

  const Accumulators &getAccumulators(unsigned index) {
    auto [slot, isNew] = accumulators.try_emplace(index);
    IRBuilder<> entry(function.getEntryBlock().getTerminator());
    for (unsigned bound = 0; isNew && bound < slot->second.size(); ++bound) {
      slot->second[bound] = entry.CreateAlloca(entry.getInt64Ty());
      entry.CreateStore(entry.getInt64(bound % 2 ? INT64_MIN : INT64_MAX), slot->second[bound]);
    }
    return slot->second;
  }

  void updateAccumulator(AllocaInst *variable, Intrinsic::ID minMax, Value *value) {
    Value *oldValue = builder.CreateLoad(builder.getInt64Ty(), variable);
    builder.CreateStore(builder.CreateBinaryIntrinsic(minMax, oldValue, value), variable);
  }

  /// In `any = any || a[i]`, a thread reads `a[i]` although an earlier iteration has set `any`.
  void disableShortCircuit(const Reduction &reduction, const Loop &loop) {
    const bool isOr = reduction.op == ReductionOperator::LogicalOr;
    PHINode *total = getClone(reduction.key);
    Type *type = total->getType();
    Constant *zero = Constant::getNullValue(type);
    Constant *one = type->isIntegerTy() ? ConstantInt::get(type, 1) : ConstantFP::get(type, 1);
    for (const BasicBlock *block : loop.ir->blocks())
      for (Instruction &instruction : *getClone(block))
        instruction.replaceUsesOfWith(total, isOr ? zero : one);
    BasicBlock *latch = getClone(loop.ir->getLoopLatch());
    builder.SetInsertPoint(latch->getTerminator());
    Value *partial = total->getIncomingValueForBlock(latch);
    Value *isTrue = builder.CreateCmp(type->isIntegerTy() ? CmpInst::ICMP_NE : CmpInst::FCMP_UNE,
                                      partial, zero);
    total->setIncomingValueForBlock(
        latch, builder.CreateSelect(isTrue, isOr ? partial : total, isOr ? total : partial));
  }

  /// Makes `loop` execute only its first and last iterations.
  void skipInteriorIterations(const Loop &loop) {
    PHINode *inductionVariable = getClone(loop.inductionVariable);
    BasicBlock *latch = getClone(loop.ir->getLoopLatch());
    builder.SetInsertPoint(latch->getTerminator());
    Value *next = builder.CreateAdd(inductionVariable, builder.getInt64(1));
    Value *last = builder.CreateSub(getMappedValue(loop.tripCount), builder.getInt64(1));
    inductionVariable->setIncomingValueForBlock(
        latch, builder.CreateBinaryIntrinsic(Intrinsic::umax, next, last));
  }

  void restrictToPartition(const Loop &loop) {
    BasicBlock *preheader = getClone(loop.ir->getLoopPreheader());
    builder.SetInsertPoint(preheader->getTerminator());
    Value *tripCount = getMappedValue(loop.tripCount);
    Value *size =
        builder.CreateAdd(builder.CreateUDiv(tripCount, getPartitionCount()), builder.getInt64(1));
    Value *begin = builder.CreateMul(size, getPartitionIndex());
    Value *end =
        builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateAdd(begin, size), tripCount);
    PHINode *inductionVariable = getClone(loop.inductionVariable);
    inductionVariable->setIncomingValueForBlock(preheader, begin);
    auto *branch = cast<BranchInst>(inductionVariable->getParent()->getTerminator());
    builder.SetInsertPoint(branch);
    branch->setCondition(builder.CreateICmpULT(inductionVariable, end));
  }

  void pruneToSlice(const AddressSlice &slice) {
    for (const BasicBlock *block : nest.blocks)
      for (const Instruction &original : *block) {
        auto *clone = dyn_cast_or_null<Instruction>(valueMap.lookup(&original));
        if (!clone || slice.contains(&original) || &original == nest.exit->getTerminator())
          continue;
        if (!clone->use_empty())
          clone->replaceAllUsesWith(PoisonValue::get(clone->getType()));
        const BasicBlock *successor =
            original.isTerminator() ? slice.getBypassTarget(block) : nullptr;
        if (original.isTerminator())
          BranchInst::Create(successor ? getClone(successor) : finish, clone->getParent());
        clone->eraseFromParent();
      }
  }

  /// A footprint that is already known is not overwritten, which preserves its exact write box.
  void storeFootprint(unsigned index, const Accumulators &spans) {
    Type *int64Type = builder.getInt64Ty();
    auto getFieldAddress = [&](size_t offset) {
      return builder.CreateConstGEP1_64(builder.getInt8Ty(), function.getArg(1),
                                        index * sizeof(abi::Footprint) + offset);
    };
    Instruction *insertPoint = &*builder.GetInsertPoint();
    Value *known =
        builder.CreateLoad(int64Type, getFieldAddress(offsetof(abi::Footprint, isKnown)));
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateIsNull(known), insertPoint, false));
    builder.CreateStore(builder.getInt64(1), getFieldAddress(offsetof(abi::Footprint, isKnown)));
    builder.CreateStore(builder.getInt64(0), getFieldAddress(offsetof(abi::Footprint, runBytes)));
    for (unsigned first : {0, 2}) {
      size_t span = first ? offsetof(abi::Footprint, written) : offsetof(abi::Footprint, read);
      Value *begin = builder.CreateLoad(int64Type, spans[first]);
      Value *end = builder.CreateLoad(int64Type, spans[first + 1]);
      Value *empty = builder.CreateICmpSGE(begin, end), *zero = builder.getInt64(0);
      builder.CreateStore(builder.CreateSelect(empty, zero, begin),
                          getFieldAddress(span + offsetof(abi::Span, begin)));
      builder.CreateStore(builder.CreateSelect(empty, zero, end),
                          getFieldAddress(span + offsetof(abi::Span, end)));
    }
    builder.SetInsertPoint(insertPoint);
  }

  const Nest &nest;
  Function &function;
  IRBuilder<> builder;
  KernelArgumentLoader argumentLoader;
  ValueToValueMapTy valueMap;
  BasicBlock *finish = nullptr;
  std::map<unsigned, Accumulators> accumulators;
  DenseMap<std::pair<Value *, Value *>, Value *> derivationCache;
};

} // namespace

bool Inspector::addProbes(const Array &array, ArrayRef<FootprintAccess> accesses, unsigned index) {
  std::vector<Probe> newProbes;
  for (const FootprintAccess &footprintAccess : accesses) {
    const Access &access = *footprintAccess.access;
    if (!access.byteCount || (array.kind == Array::Kind::Indirect &&
                              !nest.dominators.dominates(array.base, access.instruction)))
      return false;
    // Probing the dominating read omits the write's guard, which may depend on the nest's results.
    const Access *probed =
        footprintAccess.dominatingRead ? footprintAccess.dominatingRead : &access;
    newProbes.push_back(
        {footprintAccess.writes ? Probe::Kind::Write : Probe::Kind::Read, probed, index});
  }
  return addProbes(newProbes);
}

bool Inspector::addProbes(ArrayRef<Probe> newProbes) {
  if (!addToSlice(newProbes, slice))
    return false;
  append_range(probes, newProbes);
  return true;
}

Inspector::RoundingResult Inspector::matchRounding(Nest &transformed) {
  assert(&transformed == &nest && "the inspector can only match its own nest");
  RoundingResult rounding;
  if (none_of(slice.getInstructions(), IsaPred<FPMathOperator>))
    return rounding;
  MapVector<unsigned, std::vector<Probe>> probesByArray;
  for (const Probe &probe : probes)
    probesByArray[probe.index].push_back(probe);
  DenseSet<const Instruction *> enforced;
  for (const auto &[index, arrayProbes] : probesByArray) {
    AddressSlice sources(nest);
    addToSlice(arrayProbes, sources);
    // For an affine footprint, static bounds are cheaper than serializing the reduction.
    const bool isAffine = all_of(arrayProbes, [&](const Probe &probe) {
      const Access &access = *probe.access;
      return access.array->kind == Array::Kind::Direct && access.offset &&
             nest.isAnalyzable(access.offset->value);
    });
    const bool hasReorderedSum = any_of(nest.loops, [&](const Loop &loop) {
      return mayReassociateReduction(loop, std::bind_front(&AddressSlice::contains, &sources));
    });
    if (any_of(make_pointee_range(sources.getInstructions()), isDeviceDependent) ||
        (isAffine && hasReorderedSum))
      rounding.deviceDependentArrays.push_back(index);
    else
      enforced.insert_range(make_filter_range(sources.getInstructions(), IsaPred<FPMathOperator>));
  }
  rounding.isEnforced = !enforced.empty();
  slice.tryAdd(enforceHostRounding(
                   transformed,
                   [&](const Instruction *instruction) { return enforced.contains(instruction); }),
               {});
  return rounding;
}

uint32_t Inspector::getArrayFlags(const Array &root) const {
  uint32_t flags = 0;
  for (const Access &access : nest.accesses) {
    if (!slice.contains(access.instruction) || &getRootArray(*access.array, nest) != &root)
      continue;
    flags |= abi::Inspected | (slice.mayFollowGroupWrite(access) ? abi::InspectedAfterWrite : 0U);
    if (access.array != &root && !access.instruction->getType()->isPointerTy())
      flags |= abi::IndirectInspected;
  }
  return flags;
}

bool Inspector::requiresIndependence() const {
  return any_of(nest.accesses, [&](const Access &read) {
    const Array &root = getRootArray(*read.array, nest);
    return slice.contains(read.instruction) && root.kind != Array::Kind::Private &&
           (nest.inPlaceGroups.contains(root.base) || any_of(nest.arrays, [&](const Array &other) {
              return other.isWritten && mayBeSameArray(read.array, &other, nest);
            }));
  });
}

Function *Inspector::buildFunction(KernelArguments &arguments, Value *isValid) {
  if (probes.empty() && !probesCompletion)
    return nullptr;
  Function &host = nest.getFunction();
  LLVMContext &context = host.getContext();
  Type *pointerType = PointerType::getUnqual(context), *int64Type = Type::getInt64Ty(context);
  Function *function =
      Function::Create(FunctionType::get(Type::getVoidTy(context),
                                         {pointerType, pointerType, int64Type, int64Type}, false),
                       GlobalValue::InternalLinkage, host.getName() + ".inspect", host.getParent());
  function->setDoesNotThrow();
  for (const char *name : {"target-cpu", "target-features"})
    if (host.hasFnAttribute(name))
      function->addFnAttr(host.getFnAttribute(name));
  ReturnInst::Create(context, BasicBlock::Create(context, "entry", function));
  InspectorBuilder(nest, arguments, *function).emitBody(probes, slice, isValid, probesCompletion);
  fenceProducts(*function);
  // The runtime may pass the inspector a host copy of an array that is only on the device.
  translatePointers(*function, nest, arguments, nullptr);
  return function;
}

} // namespace loopgrid
