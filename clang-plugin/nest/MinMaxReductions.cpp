// Matches min/max reductions, in which comparisons with the running value only select the result.
#include "nest/RecurrenceChain.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// A comparison under which `candidate` replaces `runningValue`, the running minimum or maximum.
struct MinMaxCompare {
  Instruction *compare;
  Value *candidate, *runningValue;
  ReductionOperator op;
  bool updatesOnEqual;
  bool acceptsNaN;
};

std::optional<MinMaxCompare> findMinMaxCompare(const Guards &guards, const RecurrenceChain &key) {
  for (const auto &[condition, isTrue] : guards) {
    auto *compare = dyn_cast<CmpInst>(condition);
    if (!compare || !key.readers.contains(compare))
      continue;
    const bool isKeyFirst = key.hasMember(compare->getOperand(0));
    const CmpInst::Predicate predicate = getGuardPredicate(*compare, isTrue, isKeyFirst);
    const std::optional<ReductionOperator> op = matchOperator(predicate);
    if (!op || key.hasMember(compare->getOperand(isKeyFirst)))
      continue;
    return MinMaxCompare{compare,
                         compare->getOperand(isKeyFirst),
                         compare->getOperand(!isKeyFirst),
                         *op,
                         !CmpInst::isStrictPredicate(predicate),
                         CmpInst::isUnordered(predicate) && !compare->hasNoNaNs()};
  }
  return std::nullopt;
}

/// Returns the comparison of the only update of `key`, if `payload` is assigned exactly when that
/// update changes the key.
std::optional<MinMaxCompare> findPayloadCompare(const RecurrenceChain &payload,
                                                const RecurrenceChain &key) {
  if (&payload == &key || !payload.hasOnlyAssignments() || !payload.readers.empty() ||
      payload.assignments.size() != 1 || key.assignments.size() + key.operations.size() != 1)
    return std::nullopt;
  Guards guards = key.getGuards(*payload.assignments.front());
  const std::optional<MinMaxCompare> comparison = findMinMaxCompare(guards, key);
  if (!comparison)
    return std::nullopt;
  if (key.operations.empty())
    return guards == key.getGuards(*key.assignments.front()) ? comparison : std::nullopt;
  const auto *update = cast<Instruction>(key.operations.front()->getUser());
  erase_if(guards, [&](const Guard &guard) { return guard.condition == comparison->compare; });
  const bool isCurrent = comparison->runningValue == key.operations.front()->get() ||
                         (comparison->runningValue == update && comparison->updatesOnEqual);
  const bool isAlwaysKept = all_of(update->uses(), [&](const Use &use) {
    return !isSelectOrPhiInput(use) || !key.hasMember(use.getUser()) ||
           key.getGuards(use) == guards;
  });
  return isCurrent && isAlwaysKept && !comparison->acceptsNaN &&
                 is_contained(update->operand_values(), comparison->candidate) &&
                 guards == key.getGuards(update->getParent())
             ? comparison
             : std::nullopt;
}

/// Checks that the forward slice of the key's comparisons only selects the key and its payload.
class MinMaxValidator {
public:
  MinMaxValidator(const RecurrenceChain &key, ArrayRef<MinMaxCompare> comparisons,
                  const ForwardSlice &slice)
      : key(key), comparisons(comparisons), slice(slice) {}

  bool isValidReduction() const {
    auto isComparison = [&](const Instruction *reader) {
      return is_contained(map_range(comparisons, std::mem_fn(&MinMaxCompare::compare)), reader);
    };
    return all_of(key.readers, isComparison) &&
           none_of(comparisons,
                   [&](const MinMaxCompare &entry) { return isInSlice(entry.candidate); }) &&
           none_of(key.operations, [&](const Use *use) { return isInSlice(use->getUser()); }) &&
           all_of(key.members, [&](const Instruction *member) {
             return all_of(member->operands(), [&](const Use &use) {
               return !isSelectOrPhiInput(use) || isValidSelection(use);
             });
           });
  }

private:
  bool isInSlice(Value *value) const {
    auto *instruction = dyn_cast<Instruction>(value);
    return instruction && slice.contains(instruction);
  }

  /// Returns true if `input` selects a new value under at most one min/max comparison, or keeps the
  /// running value that its guards compare.
  bool isValidSelection(const Use &input) const {
    const Guards guards = filter_to_vector<4>(
        key.getGuards(input), [&](const Guard &guard) { return isInSlice(guard.condition); });
    if (!key.hasMember(input))
      return guards.size() <= 1;
    const Guards nested = key.getGuards(cast<Instruction>(input)->getParent());
    return all_of(guards, [&](const Guard &guard) {
      return is_contained(nested, guard) || comparesRunningValue(guard.condition, input);
    });
  }

  bool comparesRunningValue(Value *condition, const Value *value) const {
    if (!isInSlice(condition))
      return true;
    auto *instruction = cast<Instruction>(condition);
    if (key.readers.contains(instruction))
      return is_contained(instruction->operand_values(), value);
    return !isa<PHINode>(instruction) && all_of(instruction->operand_values(), [&](Value *operand) {
      return comparesRunningValue(operand, value);
    });
  }

  const RecurrenceChain &key;
  ArrayRef<MinMaxCompare> comparisons;
  const ForwardSlice &slice;
};

} // namespace

std::optional<Reduction> matchMinMaxReduction(const RecurrenceChain &key,
                                              ArrayRef<RecurrenceChain> chains) {
  if (!key.isWellFormed || key.readers.empty() || any_of(key.members, IsaPred<CastInst>))
    return std::nullopt;
  SmallVector<MinMaxCompare, 2> comparisons;
  for (const Use *assignment : key.assignments) {
    const std::optional<MinMaxCompare> comparison =
        findMinMaxCompare(key.getGuards(*assignment), key);
    if (!comparison || comparison->candidate != assignment->get())
      return std::nullopt;
    comparisons.push_back(*comparison);
  }
  SmallVector<PHINode *, 1> payload;
  SmallPtrSet<const Instruction *, 16> boundary(from_range, key.members);
  for (const RecurrenceChain &other : chains)
    if (const std::optional<MinMaxCompare> comparison = findPayloadCompare(other, key);
        comparison &&
        (payload.empty() || comparison->updatesOnEqual == comparisons.back().updatesOnEqual)) {
      comparisons.push_back(*comparison);
      payload.push_back(other.phi);
      boundary.insert_range(other.members);
    }
  if (comparisons.empty())
    return std::nullopt;
  const ReductionOperator op = key.op.value_or(comparisons.front().op);
  const std::optional<ForwardSlice> slice = key.computeForwardSlice(
      key.readers.getArrayRef(), [&](Instruction *entry) { return boundary.contains(entry); });
  if (!slice || any_of(comparisons, [&](const MinMaxCompare &entry) { return entry.op != op; }) ||
      !MinMaxValidator(key, comparisons, *slice).isValidReduction())
    return std::nullopt;
  return Reduction{op,      key.phi,
                   payload, !payload.empty() && comparisons.back().updatesOnEqual,
                   false,   findUnsafeToSpeculate(*slice, *key.loop)};
}

} // namespace loopgrid
