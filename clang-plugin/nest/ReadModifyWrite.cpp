// Matches reductions into an array element: a load, an operator, and a store to the same address.
#include "nest/Accesses.h"
#include "nest/Reductions.h"

#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace loopgrid {
namespace {

using MatchedOperator = std::optional<ReductionOperator>;

/// Matches a chain of one operator from the load to the store, or one call of `min` or `max`.
MatchedOperator matchChain(ReadModifyWrite &update) {
  const Instruction *element = update.load->instruction, *store = update.store->instruction;
  MatchedOperator result;
  for (const Value *value = element; value->hasOneUse(); value = value->user_back()) {
    const Use &use = *value->use_begin();
    const User *user = use.getUser();
    if (user == store)
      return use.getOperandNo() == 0 ? result : std::nullopt;
    // Integer arithmetic gives the same low bits at any width that is at least the element's.
    if (isa<ZExtInst, SExtInst, TruncInst>(user) &&
        user->getType()->getScalarSizeInBits() >= element->getType()->getScalarSizeInBits())
      continue;
    const MatchedOperator step = matchOperator(use);
    if (!step || (result && step != result))
      break;
    if (isa<CallInst>(user) && step != ReductionOperator::Add) {
      if (value != element || user != store->getOperand(0))
        break;
      update.minMaxOperand = user->getOperand(1 - use.getOperandNo());
    }
    result = step;
  }
  return std::nullopt;
}

/// Matches `condition` for an update that assigns its operand if it equals `assignsIfTrue`.
MatchedOperator matchComparison(ReadModifyWrite &update, Value *condition, bool assignsIfTrue) {
  const auto *compare = dyn_cast<CmpInst>(condition);
  if (!compare || !compare->hasOneUse())
    return std::nullopt;
  const unsigned index = compare->getOperand(0) == update.minMaxOperand ? 0 : 1;
  if (compare->getOperand(index) != update.minMaxOperand ||
      compare->getOperand(1 - index) != update.load->instruction)
    return std::nullopt;
  CmpInst::Predicate predicate = getGuardPredicate(*compare, assignsIfTrue, index);
  if (isa<FCmpInst>(compare) && compare->hasNoNaNs())
    predicate = CmpInst::getOrderedPredicate(predicate);
  update.predicate = predicate;
  update.ignoresZeroSign = isa<FCmpInst>(compare) && compare->hasNoSignedZeros();
  // An atomic minimum or maximum never assigns a NaN.
  return CmpInst::isUnordered(predicate) ? std::nullopt : matchOperator(predicate);
}

/// Matches `element = operand > element ? operand : element`.
MatchedOperator matchMinMaxSelect(ReadModifyWrite &update) {
  const Instruction *element = update.load->instruction;
  auto *select = dyn_cast<SelectInst>(update.store->instruction->getOperand(0));
  if (!select || !select->hasOneUse() || !element->hasNUses(2) ||
      !is_contained(select->operand_values(), element))
    return std::nullopt;
  const bool assignsIfTrue = select->getFalseValue() == element;
  update.minMaxOperand = assignsIfTrue ? select->getTrueValue() : select->getFalseValue();
  return matchComparison(update, select->getCondition(), assignsIfTrue);
}

/// Matches `if (operand > element) element = operand;`.
MatchedOperator matchGuardedMinMax(ReadModifyWrite &update) {
  const Instruction *element = update.load->instruction, *store = update.store->instruction;
  const BasicBlock *thenBlock = store->getParent(), *joinBlock = thenBlock->getSingleSuccessor();
  auto *branch = dyn_cast<BranchInst>(update.load->instruction->getParent()->getTerminator());
  if (!branch || !branch->isConditional() ||
      thenBlock->getSinglePredecessor() != branch->getParent() ||
      !is_contained(branch->successors(), joinBlock) || isa<PHINode>(joinBlock->front()) ||
      !element->hasOneUse() || any_of(*thenBlock, [&](const Instruction &instruction) {
        return &instruction != store && !isa<BranchInst, GetElementPtrInst, CastInst>(instruction);
      }))
    return std::nullopt;
  update.minMaxOperand = store->getOperand(0);
  update.branch = branch;
  return matchComparison(update, branch->getCondition(), branch->getSuccessor(0) == thenBlock);
}

/// Whether no store between the load and the store of `update` may write the element.
bool hasNoInterveningStore(const ReadModifyWrite &update, const Nest &nest) {
  const Instruction *load = update.load->instruction, *store = update.store->instruction;
  const auto size = static_cast<int64_t>(load->getDataLayout().getTypeStoreSize(load->getType()));
  return none_of(nest.accesses, [&](const Access &other) {
    if (!other.writes || other.instruction == store ||
        other.instruction->getParent() != load->getParent() ||
        other.instruction->comesBefore(load) ||
        (store->getParent() == load->getParent() && store->comesBefore(other.instruction)))
      return false;
    if (other.array != update.load->array)
      return other.array->kind != Array::Kind::Private && other.array->kind != Array::Kind::Direct;
    const std::optional<int64_t> distance =
        isSimpleAccess(other) && getLoadStoreType(other.instruction) == load->getType()
            ? (other.offset->value - update.load->offset->value).getConstant()
            : std::nullopt;
    return !distance || (*distance > -size && *distance < size);
  });
}

std::optional<ReadModifyWrite> matchUpdate(const Access &load, const Access &store,
                                           const Nest &nest) {
  ReadModifyWrite update{&load, &store};
  const bool isInOneBlock = load.instruction->getParent() == store.instruction->getParent();
  MatchedOperator op = isInOneBlock ? matchChain(update) : matchGuardedMinMax(update);
  if (!op && isInOneBlock)
    op = matchMinMaxSelect(update);
  if (!op || getAtomicOperation(*op, update.getType()) == AtomicRMWInst::BAD_BINOP ||
      !hasNoInterveningStore(update, nest))
    return std::nullopt;
  update.op = *op;
  return update;
}

bool hasAtomicType(const Instruction &access) {
  const Type *type = getLoadStoreType(&access);
  const unsigned bits = type->getScalarSizeInBits();
  return (type->isFloatTy() || type->isDoubleTy() ||
          (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, bits))) &&
         getLoadStoreAlignment(&access).value() * 8 >= bits;
}

} // namespace

std::optional<ReadModifyWrite> findReadModifyWrite(const Nest &nest, const Access &access) {
  if (!isSimpleAccess(access) || access.array->kind == Array::Kind::Private ||
      !hasAtomicType(*access.instruction))
    return std::nullopt;
  for (const Access &other : nest.accesses)
    if (other.writes != access.writes && isSameAddress(other, access))
      if (std::optional<ReadModifyWrite> update =
              access.writes ? matchUpdate(other, access, nest) : matchUpdate(access, other, nest))
        return update;
  return std::nullopt;
}

} // namespace loopgrid
