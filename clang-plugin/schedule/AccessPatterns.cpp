#include "schedule/AccessPatterns.h"

#include "nest/PseudoOps.h"
#include "nest/Reductions.h"
#include "schedule/Band.h"
#include "schedule/Tuning.h"
#include "support/DeviceFunctions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

using namespace llvm;

namespace loopgrid {
namespace {

bool callsDeviceFunction(const Nest &nest, ArrayRef<DeviceFunction> kinds) {
  return any_of(nest.blocks, [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &instruction) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      return call && is_contained(kinds, classifyDeviceFunction(*call));
    });
  });
}

unsigned getUnrollFactor(const Loop &loop, unsigned cost) {
  const uint64_t tripCount =
      isShortLoop(loop) ? cast<ConstantInt>(loop.tripCount)->getZExtValue() : 1;
  return tripCount * cost <= tuning::maxUnrolledCost ? tripCount : 1;
}

/// Matches index arithmetic and loop control, most of which lowering folds.
bool isIndexArithmetic(const Instruction &instruction, unsigned depth = 6) {
  if (isa<GetElementPtrInst>(instruction) || getPseudoOp(&instruction))
    return true;
  if (isa<ICmpInst, PHINode>(instruction))
    return any_of(*instruction.getParent(),
                  [](const Instruction &other) {
                    return getPseudoOp(&other) == PseudoOp::TripCount;
                  }) &&
           (isa<ICmpInst>(instruction) || any_of(instruction.users(), [](const User *user) {
              return getPseudoOp(user).has_value();
            }));
  return depth > 0 && instruction.getType()->isIntegerTy() &&
         isa<BinaryOperator, CastInst>(instruction) && !instruction.isIntDivRem() &&
         all_of(instruction.users(), [&](const User *user) {
           return isIndexArithmetic(*cast<Instruction>(user), depth - 1);
         });
}

bool isLibraryCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !isMetaInstruction(instruction) && !isa<MinMaxIntrinsic>(call) &&
         !is_contained<Intrinsic::ID>({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::fabs,
                                       Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::abs,
                                       Intrinsic::sqrt},
                                      call->getIntrinsicID());
}

/// Returns true if the address uses a value defined before `loop`, in bounds-predicated code.
bool needsValueBeforeLoop(const Nest &nest, const Access &access, const Loop &loop) {
  SmallSetVector<const Value *, 8> sources;
  sources.insert(access.offset->conditions.empty() ? access.array->base : access.pointer);
  access.offset->value.hasVariable(
      [&](Value *variable) { return sources.insert(variable), false; });
  for (size_t index = 0; index < sources.size(); ++index) {
    const auto *source = dyn_cast<Instruction>(sources[index]);
    if (nest.isInvariant(sources[index]) ||
        source == nest.getLoopFor(source->getParent())->inductionVariable)
      continue;
    if (!loop.ir->contains(source))
      return true;
    if (!isa<LoadInst>(source)) // loads are checked separately
      sources.insert_range(source->operand_values());
  }
  return false;
}

bool isNonPrivate(const Access &access) { return access.array->kind != Array::Kind::Private; }

} // namespace

Stride classifyStride(const Nest &nest, const Access &access, const Loop &loop) {
  if (!loop.contains(access.loop))
    return Stride::None;
  if (!access.offset)
    return nest.isLoopVariant(access.pointer, loop) ? Stride::Irregular : Stride::None;
  if (nest.isLoopVariant(access.array->base, loop))
    return Stride::Long;
  const Polynomial step = access.offset->value.getCoefficient(loop.inductionVariable);
  if (step.usesVariable(loop.inductionVariable) ||
      access.offset->value.hasVariable([&](Value *variable) {
        return variable != loop.inductionVariable && nest.isLoopVariant(variable, loop);
      }))
    return Stride::Irregular;
  const std::optional<int64_t> bytes = step.getConstant();
  if (!bytes || AbsoluteValue(*bytes) > abi::cacheLineBytes)
    return Stride::Long;
  if (*bytes == 0)
    return Stride::None;
  const auto *size = dyn_cast_or_null<ConstantInt>(access.byteCount);
  return size && size->getSExtValue() == *bytes ? Stride::Unit : Stride::Short;
}

int scoreCoalescing(const Nest &nest, const Loop &loop, const Loop &scope, Broadcasts broadcasts) {
  int score = 0;
  for (const Access &access : nest.accesses) {
    if (!scope.contains(access.loop) || !isNonPrivate(access))
      continue;
    // Scattered stores cost more than scattered loads, and inner loops run more often.
    const int weight = (access.writes ? 3 : 2)
                       << std::min(12U, 2 * access.loop->ir->getLoopDepth());
    constexpr std::array strideScores = {0, 4, 3, -4, 1};
    Stride stride = classifyStride(nest, access, loop);
    if (stride == Stride::None && !access.writes && broadcasts == Broadcasts::Count)
      stride = Stride::Unit;
    score += weight * strideScores.at(static_cast<size_t>(stride));
  }
  return score;
}

bool hasTransposedAccesses(const Nest &nest, const Loop &loop, const Loop &laneLoop) {
  unsigned transposedCount = 0, varyingCount = 0;
  for (const Access &access : make_filter_range(nest.accesses, isNonPrivate)) {
    const Stride stride = classifyStride(nest, access, laneLoop);
    varyingCount += stride != Stride::None;
    transposedCount += stride == Stride::Long && classifyStride(nest, access, loop) == Stride::Unit;
  }
  // A scattered access moves several times the bytes of a contiguous one.
  return transposedCount != 0 && 8 * transposedCount >= varyingCount && !isShortLoop(loop);
}

unsigned countReusedLoads(const Nest &nest, const Loop &loop) {
  std::set<std::pair<const Array *, Polynomial>> offsets;
  for (const Access &access : nest.accesses)
    if (access.offset)
      offsets.emplace(access.array, access.offset->value);
  return count_if(nest.accesses, [&](const Access &access) {
    if (access.writes || !isNonPrivate(access) || !access.offset)
      return false;
    const Stride stride = classifyStride(nest, access, loop);
    if (stride == Stride::None || stride == Stride::Irregular) // a broadcast load is cheap
      return stride == Stride::None && any_of(nest.loops, [&](const Loop &inner) {
               return loop.contains(&inner) && inner.inductionVariable &&
                      classifyStride(nest, access, inner) != Stride::None;
             });
    const Polynomial step = access.offset->value.getCoefficient(loop.inductionVariable);
    // Either another load is one iteration ahead, or an inner loop has the same stride.
    return offsets.contains({access.array, access.offset->value + step}) ||
           any_of(nest.loops, [&](const Loop &inner) {
             return &inner != &loop && inner.inductionVariable && loop.contains(&inner) &&
                    access.offset->value.getCoefficient(inner.inductionVariable) == step;
           });
  });
}

SmallVector<const Loop *, 4> sortByCoalescing(const Nest &nest, ArrayRef<const Loop *> band) {
  SmallVector<const Loop *, 4> loops(reverse(band));
  if (!dependsOnThreadMapping(nest))
    std::rotate(loops.begin(),
                max_element(loops,
                            [&](const Loop *left, const Loop *right) {
                              return scoreCoalescing(nest, *left, *nest.root) <
                                     scoreCoalescing(nest, *right, *nest.root);
                            }),
                loops.end());
  return loops;
}

unsigned estimateCost(const BasicBlock &block) {
  unsigned cost = 0;
  for (const Instruction &instruction : block) {
    if (isa<PHINode, CastInst, GetElementPtrInst>(instruction) || isMetaInstruction(instruction) ||
        instruction.isTerminator() || isIndexArithmetic(instruction))
      continue;
    const bool isSlow =
        instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv ||
        PatternMatch::match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::sqrt>());
    cost += isLibraryCall(instruction) ? tuning::libraryCallCost
            : isSlow                   ? tuning::divisionCost
                                       : 1;
  }
  return cost;
}

unsigned estimateCost(const Loop &loop) {
  unsigned cost = 0;
  for (const BasicBlock *block : loop.ir->blocks())
    cost += estimateCost(*block);
  for (const Loop *child : loop.children) {
    for (const BasicBlock *block : child->ir->blocks())
      cost -= estimateCost(*block);
    const unsigned childCost = estimateCost(*child);
    cost += childCost * getUnrollFactor(*child, childCost);
  }
  return cost;
}

bool isFullyUnrolled(const Loop &loop) {
  return isShortLoop(loop) && getUnrollFactor(loop, estimateCost(loop)) > 1;
}

uint64_t getAccessSize(const Access &access) {
  return cast<ConstantInt>(access.byteCount)->getZExtValue();
}

int64_t getConstantTerm(const Polynomial &polynomial) {
  const auto term = polynomial.getTerms().find({});
  return term == polynomial.getTerms().end() ? 0 : term->second;
}

bool isShortLoop(const Loop &loop) {
  const auto *tripCount = dyn_cast_or_null<ConstantInt>(loop.tripCount);
  // An unrolled convolution loads each value once for several outputs.
  const bool isConvolution =
      loop.isSlidingWindow && loop.children.empty() && !loop.reductions.empty();
  return tripCount && (tripCount->getZExtValue() < tuning::minWorksharedTripCount ||
                       (isConvolution && tripCount->getZExtValue() <=
                                             tuning::maxUnrolledCost / (estimateCost(loop) + 1)));
}

bool hasLoadAfterStore(const Nest &nest) {
  auto isDirect = [](const Access &access) { return access.array->kind == Array::Kind::Direct; };
  const auto store = find_if(
      nest.accesses, [&](const Access &access) { return access.writes && isDirect(access); });
  return std::any_of(store, nest.accesses.end(), [&](const Access &load) {
    return load.reads && isDirect(load) && load.array != store->array;
  });
}

bool hasKnownFootprints(const Nest &nest) {
  return all_of(nest.accesses, [&](const Access &access) {
    return !isNonPrivate(access) || (access.array->kind == Array::Kind::Direct && access.offset &&
                                     nest.isAnalyzable(access.offset->value));
  });
}

bool isProfitableToVectorize(const Nest &nest, const Loop &loop) {
  return none_of(loop.ir->blocks(),
                 [](const BasicBlock *block) { return any_of(*block, isLibraryCall); }) &&
         none_of(nest.accesses, [&](const Access &access) {
           return classifyStride(nest, access, loop) == Stride::Irregular;
         });
}

bool dependsOnThreadMapping(const Nest &nest) {
  return callsDeviceFunction(
      nest, {DeviceFunction::Query, DeviceFunction::WaveOperation, DeviceFunction::BlockOperation});
}

bool usesBlockOperations(const Nest &nest) {
  return callsDeviceFunction(nest, {DeviceFunction::BlockOperation});
}

bool hasPrivateArrays(const Nest &nest) {
  return any_of(nest.arrays, [](const Array &array) { return array.kind == Array::Kind::Private; });
}

bool canInterleave(const Nest &nest) {
  return nest.sideEffects.empty() && !dependsOnThreadMapping(nest) && !hasPrivateArrays(nest);
}

bool hasInvariantTripCounts(const Nest &nest) {
  return all_of(nest.loops, [&](const Loop &loop) {
    return loop.inductionVariable && nest.isInvariant(loop.tripCount);
  });
}

bool needsContiguousRanges(const Nest &nest) {
  return any_of(nest.root->reductions, [](const Reduction &reduction) {
    return reduction.ordering == Reduction::Ordering::Contiguous;
  });
}

bool isSpeculatable(const Nest &nest, const Loop &loop, ArrayRef<const Loop *> axes,
                    ArrayRef<SharedMemoryTile> sharedTiles) {
  auto variesWithAxes = [&](const Value *value) {
    return any_of(axes, [&](const Loop *axis) { return nest.isLoopVariant(value, *axis); });
  };
  if (!loop.inductionVariable || !loop.children.empty() || hasSideEffects(loop) ||
      variesWithAxes(loop.tripCount))
    return false;
  return all_of(drop_begin(loop.ir->blocks()), [&](const BasicBlock *block) {
    return block->getSingleSuccessor() && all_of(*block, [&](const Instruction &instruction) {
             if (const auto *load = dyn_cast<LoadInst>(&instruction))
               return (nest.getAccess(load) && isNonPrivate(*nest.getAccess(load)) &&
                       !variesWithAxes(load->getPointerOperand()) &&
                       !needsValueBeforeLoop(nest, *nest.getAccess(load), loop)) ||
                      any_of(sharedTiles, [&](const SharedMemoryTile &tile) {
                        return tile.access->instruction == load;
                      });
             return instruction.isTerminator() || isMetaInstruction(instruction) ||
                    (isa<CallBase>(instruction) && !instruction.mayReadOrWriteMemory()) ||
                    isSafeToSpeculativelyExecute(&instruction);
           });
  });
}

const Array *findArrayReduction(const Nest &nest) {
  for (const Array &array : nest.arrays) {
    const AtomicRMWInst *first = nullptr;
    if (array.kind == Array::Kind::Direct && all_of(nest.accesses, [&](const Access &access) {
          if (access.array != &array)
            return true;
          const auto *update = dyn_cast<AtomicRMWInst>(access.instruction);
          first = first ? first : update;
          const auto op = update ? matchOperator(*update) : std::nullopt;
          return op && update->use_empty() && !access.isAlternative &&
                 update->getType() == first->getType() && op == matchOperator(*first) &&
                 update->getOperation() == getAtomicOperation(*op, update->getType()) &&
                 update->getOrdering() == AtomicOrdering::Monotonic &&
                 getIdentity(*op, update->getType());
        }))
      return &array;
  }
  return nullptr;
}

} // namespace loopgrid
