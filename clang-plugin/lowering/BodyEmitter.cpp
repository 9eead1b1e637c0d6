#include "lowering/BodyEmitter.h"

#include "nest/PseudoOps.h"
#include "nest/Reductions.h"
#include "schedule/AccessPatterns.h"
#include "schedule/Band.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Creates the entry block, for invariants, and returns a second block for the body.
BasicBlock *createEntryBlocks(Function &function) {
  BasicBlock *entry = BasicBlock::Create(function.getContext(), "", &function);
  BasicBlock *first = BasicBlock::Create(function.getContext(), "", &function);
  BranchInst::Create(first, entry);
  return first;
}

/// `getUnconditionalBlocks` omits uncounted loops, although later code can use their values.
SmallVector<const BasicBlock *> includeUncountedLoops(ArrayRef<BasicBlock *> blocks,
                                                      const BasicBlock *next, const Nest &nest) {
  SmallVector<const BasicBlock *> result;
  for (const DomTreeNode *node = nest.dominators.getNode(next);
       !blocks.empty() && node->getBlock() != blocks.front();) {
    node = node->getIDom();
    if (const BasicBlock *block = node->getBlock();
        is_contained(blocks, block) || !nest.getLoopFor(block)->ir->contains(next))
      result.push_back(block);
  }
  return result;
}

} // namespace

BodyEmitter::BodyEmitter(const Nest &nest, const Schedule &schedule, KernelArguments &arguments,
                         Function &function)
    : nest(nest), schedule(schedule), builder(createEntryBlocks(function)),
      loader(arguments, function), arguments(arguments), aliasScopes(nest, schedule) {}

const Access *BodyEmitter::getPolynomialAccess(const Instruction &instruction) const {
  const Access *access =
      isa<LoadInst, StoreInst>(instruction) ? nest.getAccess(&instruction) : nullptr;
  return access && (access->offset->conditions.empty() ||
                    schedule.preconditions & abi::RuntimeChecksHold)
             ? access
             : nullptr;
}

const Loop *BodyEmitter::getCountedLoop(const BasicBlock *block) const {
  const Loop *loop = nest.getLoopFor(block);
  return loop && loop->inductionVariable && loop->ir->getHeader() == block ? loop : nullptr;
}

void BodyEmitter::computeLiveValues() {
  SetVector<Value *> worklist(from_range, extraLiveValues);
  for (BasicBlock *block : nest.blocks) {
    if (const Loop *loop = getCountedLoop(block)) {
      worklist.insert(loop->tripCount);
      worklist.insert_range(getCarriedPhis(*loop));
      continue;
    }
    for (Instruction &instruction : *block)
      if (instruction.isTerminator() || hasSideEffect(instruction))
        worklist.insert(&instruction);
  }
  for (size_t index = 0; index < worklist.size(); ++index) {
    auto *instruction = dyn_cast<Instruction>(worklist[index]);
    if (!instruction || nest.isInvariant(instruction))
      continue;
    const Access *access = getPolynomialAccess(*instruction);
    if (!access) {
      worklist.insert_range(instruction->operand_values());
      continue;
    }
    if (isa<StoreInst>(instruction))
      worklist.insert(instruction->getOperand(0));
    worklist.insert(access->array->base);
    access->offset->value.hasVariable([&](Value *variable) {
      worklist.insert(variable);
      return false;
    });
  }
  liveValues.insert_range(worklist);

  for (const Loop &loop : nest.loops) {
    if (!loop.isParallel || loop.reductions.empty())
      continue;
    const bool isVectorizable = isProfitableToVectorize(nest, loop);
    for (const Reduction &reduction : loop.reductions)
      if (reduction.key)
        for (const Instruction *step : collectChain(*reduction.key, loop))
          reductionSteps[step] |= nest.getLoopFor(step->getParent()) == &loop && isVectorizable;
  }
}

Value *BodyEmitter::mapValue(const UnrolledIteration &iteration, Value *value) {
  return nest.isInvariant(value) ? loader.getCopy(value) : iteration.valueMap.at(value);
}

Value *BodyEmitter::emitInEntryBlock(function_ref<Value *()> emitValue) {
  const IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPoint(builder.getFunction().getEntryBlock().getTerminator());
  return emitValue();
}

Value *BodyEmitter::getOrEmitValue(ValueList key, function_ref<Value *()> emitValue) {
  if (auto found = valueCache.find(Values(key)); found != valueCache.end())
    return found->second;
  Value *value = emitValue();
  return valueCache[Values(key)] = value;
}

Value *BodyEmitter::getInvariantValue(const Polynomial &polynomial) {
  Value *&value = invariantCache[polynomial];
  if (value)
    return value;
  // A GPU reads a kernel argument from constant memory, while a computed value occupies registers.
  constexpr unsigned maxSlotCount = 200;
  if (schedule.isCpu() || arguments.getSlotCount() > maxSlotCount)
    return value = emitInEntryBlock([&] { return polynomial.emitValue(builder, loadInvariant); });
  IRBuilder<> hostBuilder(nest.getPrologue().getTerminator());
  return value =
             loader.getCopy(polynomial.emitValue(hostBuilder, [](Value *part) { return part; }));
}

Polynomial BodyEmitter::getRebasedOffset(const Access &access,
                                         const UnrolledIteration &iteration) const {
  Polynomial offset = access.offset->value;
  for (const Loop &loop : nest.loops)
    if (auto split = iteration.splitIndices.find(loop.inductionVariable);
        split != iteration.splitIndices.end())
      if (const Polynomial step = offset.getCoefficient(loop.inductionVariable);
          !step.usesVariable(loop.inductionVariable))
        offset = (split->second.base ? offset : offset.dropTermsWith(loop.inductionVariable)) +
                 step * split->second.offset;
  return offset;
}

Value *BodyEmitter::emitAddress(const Access &access, const UnrolledIteration &iteration) {
  const Polynomial offset = getRebasedOffset(access, iteration);
  auto getValue = [&](Value *variable) {
    const auto split = iteration.splitIndices.find(variable);
    return split == iteration.splitIndices.end() ||
                   offset.getCoefficient(variable).usesVariable(variable)
               ? mapValue(iteration, variable)
               : split->second.base;
  };
  const int64_t constant = getConstantTerm(offset);
  auto factors = (offset - Polynomial(constant)).collectFactors([&](Value *part) {
    return !nest.isInvariant(part);
  });
  // The terms of outer loops come first, so that their sum is invariant in inner loops.
  auto order = to_vector(drop_begin(make_first_range(factors)));
  auto getRank = [&](const Polynomial::Monomial &monomial) {
    const Loop *loop = nest.getLoopFor(cast<Instruction>(monomial.back().value)->getParent());
    const bool isLaneLoop = loop == schedule.axes.front().loops.back();
    return std::pair(is_contained(schedule.band, loop) || !loop ? isLaneLoop
                                                                : loop->ir->getLoopDepth() + 1,
                     monomial);
  };
  sort(order, [&](const auto &left, const auto &right) { return getRank(left) < getRank(right); });

  Value *address = mapValue(iteration, access.array->base);
  auto addOffsetTerm = [&](ValueList product) {
    Values key = {nullptr, address};
    append_range(key, product);
    address = getOrEmitValue(key, [&] {
      Value *term = product.front();
      for (Value *factor : product.drop_front())
        term = builder.CreateMul(builder.CreateSExt(factor, builder.getInt64Ty()), term);
      return builder.CreatePtrAdd(address, term);
    });
  };
  for (const Polynomial::Monomial &monomial : order) {
    Values product = {getInvariantValue(factors[monomial])};
    for (const Variable &variable : monomial)
      product.push_back(getValue(variable.value));
    addOffsetTerm(product);
  }
  if (!factors[{}].getTerms().empty())
    addOffsetTerm(getInvariantValue(factors[{}]));
  if (constant != 0)
    addOffsetTerm(builder.getInt64(constant));
  return address;
}

std::pair<Value *, Align> BodyEmitter::emitAlignedAddress(const Access &access,
                                                          const UnrolledIteration &iteration) {
  Align alignment = getLoadStoreAlignment(access.instruction);
  for (const VectorAccess &vectorAccess : schedule.vectorAccesses)
    if (vectorAccess.access == &access &&
        iteration.splitIndices.contains(vectorAccess.loop->inductionVariable)) {
      const Polynomial offsetBytes =
          access.offset->value.getCoefficient(vectorAccess.loop->inductionVariable) *
          schedule.axes.front().coarsening.alignmentOffset;
      alignment = std::max(
          alignment,
          commonAlignment(Align(vectorAccess.alignment),
                          getConstantTerm(getRebasedOffset(access, iteration) + offsetBytes)));
    }
  return {emitAddress(access, iteration), alignment};
}

Value *BodyEmitter::emitInstruction(Instruction &instruction, UnrolledIteration &iteration) {
  const Access *access = getPolynomialAccess(instruction);
  const auto [address, alignment] =
      access ? emitAlignedAddress(*access, iteration) : std::pair<Value *, Align>();
  Values operands;
  for (const Use &operand : instruction.operands())
    operands.push_back(
        access && &operand == instruction.op_end() - 1 ? address : mapValue(iteration, operand));
  auto emitValue = [&, alignment = alignment] {
    Instruction *copy = instruction.clone();
    for (auto [index, operand] : enumerate(operands))
      copy->setOperand(index, operand);
    copy->insertInto(builder.GetInsertBlock(), builder.GetInsertPoint());
    if (access)
      setLoadStoreAlignment(copy, alignment);
    if (access && schedule.preconditions & abi::RuntimeChecksHold)
      aliasScopes.annotateAccess(*copy, *access->array);
    if (auto step = reductionSteps.find(&instruction); step != reductionSteps.end()) {
      if (!isa<FPMathOperator>(copy))
        copy->dropPoisonGeneratingFlags();
      else if (step->second && schedule.isCpu()) // enables vectorization
        copy->setHasAllowReassoc(true);
    }
    return copy;
  };
  return instruction.mayHaveSideEffects() || isa<AllocaInst>(instruction)
             ? emitValue()
             : getOrEmitValue(operands, emitValue);
}

void BodyEmitter::emitStraightLineCode(BasicBlock &block, IterationList iterations) {
  for (Instruction &instruction : make_range(block.getFirstNonPHIIt(), std::prev(block.end()))) {
    if (!liveValues.contains(&instruction))
      continue;
    clearValueCache();
    for (UnrolledIteration &iteration : iterations) {
      Value *copy = emitInstruction(instruction, iteration);
      iteration.valueMap[&instruction] = copy;
    }
  }
}

void BodyEmitter::emitControlFlow(BasicBlock &from, BasicBlock &to, UnrolledIteration &iteration) {
  auto getSuccessors = [&](BasicBlock *block) {
    const Loop *loop = getCountedLoop(block);
    return loop ? SmallVector<BasicBlock *>{loop->getExitBlock()}
                : SmallVector<BasicBlock *>(successors(block));
  };
  SetVector<BasicBlock *> regionBlocks(from_range, successors(&from));
  for (size_t index = 0; index < regionBlocks.size(); ++index)
    if (regionBlocks[index] != &to)
      regionBlocks.insert_range(getSuccessors(regionBlocks[index]));

  DenseMap<const BasicBlock *, BasicBlock *> firstBlocks, lastBlocks;
  SmallVector<std::pair<PHINode *, PHINode *>> phis;
  auto beginBlock = [&](BasicBlock *block) {
    builder.SetInsertPoint(firstBlocks[block]);
    for (PHINode &phi : block->phis())
      if (liveValues.contains(&phi) && !getCountedLoop(block))
        iteration.valueMap[&phi] =
            phis.emplace_back(&phi, builder.CreatePHI(phi.getType(), 2)).second;
  };
  auto endBlock = [&](BasicBlock *block) {
    lastBlocks[block] = builder.GetInsertBlock();
    if (const Loop *loop = getCountedLoop(block)) {
      builder.CreateBr(firstBlocks[loop->getExitBlock()]);
      return;
    }
    for (Use &operand : builder.Insert(block->getTerminator()->clone())->operands())
      operand.set(isa<BasicBlock>(operand) ? firstBlocks[cast<BasicBlock>(operand)]
                                           : mapValue(iteration, operand));
  };
  for (BasicBlock *block : regionBlocks)
    firstBlocks[block] = builder.createBlock();
  endBlock(&from);
  for (BasicBlock *block : nest.blocks) {
    if (block == &to || !regionBlocks.contains(block))
      continue;
    beginBlock(block);
    if (const Loop *loop = getCountedLoop(block))
      emitLoop(*loop, iteration);
    else
      emitStraightLineCode(*block, iteration);
    endBlock(block);
  }
  beginBlock(&to);
  for (auto [phi, copy] : phis)
    for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
      if (BasicBlock *last = lastBlocks.lookup(block))
        copy->addIncoming(mapValue(iteration, value), last);
}

void BodyEmitter::emitBlocks(ArrayRef<BasicBlock *> blocks, BasicBlock *next,
                             IterationList iterations) {
  for (auto [index, block] : enumerate(blocks)) {
    BasicBlock *nextBlock = index + 1 < blocks.size() ? blocks[index + 1] : next;
    const Loop *loop = getCountedLoop(block);
    if (!loop)
      emitStraightLineCode(*block, iterations);
    else if (all_equal(map_range(iterations, [&](const UnrolledIteration &iteration) {
               return mapValue(iteration, loop->tripCount);
             })))
      emitLoop(*loop, iterations);
    else
      for (UnrolledIteration &iteration : iterations)
        emitLoop(*loop, iteration);

    // The code between two loops of the band branches to the inner one's header.
    BasicBlock *successor = loop ? loop->getExitBlock() : block->getSingleSuccessor();
    if (successor && getCountedLoop(successor) &&
        (successor == nextBlock || is_contained(schedule.band, getCountedLoop(successor))))
      continue;
    for (UnrolledIteration &iteration : iterations)
      if (successor != nextBlock)
        emitControlFlow(*block, *nextBlock, iteration);
      else
        for (PHINode &phi : nextBlock->phis())
          if (liveValues.contains(&phi)) {
            Value *value = mapValue(iteration, phi.getIncomingValueForBlock(block));
            iteration.valueMap[&phi] = value;
          }
  }
}

void BodyEmitter::emitPredicatedBlocks(Value *condition, ArrayRef<BasicBlock *> blocks,
                                       BasicBlock *next, UnrolledIteration &iteration) {
  if (!condition)
    return emitBlocks(blocks, next, iteration);
  SmallVector<const Value *> defined;
  const Values merged = builder.createIfElse(
      condition,
      [&] {
        emitBlocks(blocks, next, iteration);
        Values copies;
        for (const BasicBlock *block : includeUncountedLoops(blocks, next, nest))
          for (const Instruction &instruction : *block)
            if (Value *copy = iteration.valueMap.lookup(&instruction);
                copy && !copy->getType()->isVoidTy()) {
              defined.push_back(&instruction);
              copies.push_back(copy);
            }
        return copies;
      },
      [] { return Values(); });
  for (auto [original, value] : zip(defined, merged))
    iteration.valueMap[original] = value;
}

SmallVector<PHINode *> BodyEmitter::getCarriedPhis(const Loop &loop) const {
  auto phis = to_vector(make_pointer_range(loop.ir->getHeader()->phis()));
  erase(phis, loop.inductionVariable);
  return phis;
}

Values BodyEmitter::getIncomingValues(const Loop &loop, const BasicBlock *from,
                                      ArrayRef<UnrolledIteration> iterations) {
  Values values;
  for (const UnrolledIteration &iteration : iterations)
    for (const PHINode *phi : getCarriedPhis(loop))
      values.push_back(mapValue(iteration, phi->getIncomingValueForBlock(from)));
  return values;
}

Values BodyEmitter::getPhiValues(ArrayRef<PHINode *> phis, ArrayRef<UnrolledIteration> iterations) {
  Values values;
  for (const UnrolledIteration &iteration : iterations)
    for (const PHINode *phi : phis)
      values.push_back(phi ? iteration.valueMap.at(phi) : zero);
  return values;
}

void BodyEmitter::setPhiValues(ArrayRef<PHINode *> phis, IterationList iterations,
                               ValueList values) {
  for (UnrolledIteration &iteration : iterations)
    for (const PHINode *phi : phis)
      if (Value *value = values.consume_front(); phi)
        iteration.valueMap[phi] = value;
}

Values BodyEmitter::emitIteration(const Loop &loop, IterationList iterations, ValueList carried) {
  setPhiValues(getCarriedPhis(loop), iterations, carried);
  emitBlocks(getUnconditionalBlocks(nest, &loop), loop.ir->getHeader(), iterations);
  return getIncomingValues(loop, loop.ir->getLoopLatch(), iterations);
}

void BodyEmitter::emitLoop(const Loop &loop, IterationList iterations) {
  if (isFullyUnrolled(loop)) {
    Values carried = getIncomingValues(loop, loop.ir->getLoopPreheader(), iterations);
    for (const unsigned index : seq<unsigned>(cast<ConstantInt>(loop.tripCount)->getZExtValue())) {
      for (UnrolledIteration &iteration : iterations) {
        iteration.valueMap[loop.inductionVariable] = builder.getInt64(index);
        iteration.splitIndices[loop.inductionVariable] = {nullptr, index};
      }
      carried = emitIteration(loop, iterations, carried);
    }
    return setPhiValues(getCarriedPhis(loop), iterations, carried);
  }
  setPhiValues(getCarriedPhis(loop), iterations,
               builder.createFor(zero, mapValue(iterations.front(), loop.tripCount), one,
                                 getIncomingValues(loop, loop.ir->getLoopPreheader(), iterations),
                                 [&](Value *index, ValueList carried) {
                                   for (UnrolledIteration &iteration : iterations)
                                     iteration.valueMap[loop.inductionVariable] = index;
                                   return emitIteration(loop, iterations, carried);
                                 }));
}

} // namespace loopgrid
