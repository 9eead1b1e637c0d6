// The cached analyses and the results that the transforms of one nest share.
#include "transforms/TransformContext.h"

using namespace llvm;

namespace loopgrid {

TransformContext::TransformContext(Nest &nest) : nest(nest) {
  result.runtimeCondition = result.transformPreconditions =
      ConstantInt::getTrue(nest.getFunction().getContext());
}

DependenceGraph &TransformContext::getDependences() {
  return dependences ? *dependences : dependences.emplace(nest, solver);
}

void TransformContext::addRuntimeChecks(const RuntimeChecks &checks) {
  nest.needsRuntimeChecks = true;
  for (const RuntimeCheck &check : checks) {
    CheckedArithmeticBuilder &math = getDependences().ranges.math;
    if (check.condition == math.getBool(true))
      continue;
    result.runtimeCondition = math.createAnd(result.runtimeCondition, check.condition);
    // The remark shows a formula only if it is short and is the only one for its array.
    constexpr size_t maxFormulaLength = 60;
    const bool isShown = !check.formula.empty() && check.formula.size() <= maxFormulaLength;
    const std::string text = check.description + (isShown ? " (" + check.formula + ")" : "");
    const auto existing = find_if(result.checkRemarks, [&](StringRef remark) {
      return remark.starts_with(check.description);
    });
    if (existing == result.checkRemarks.end())
      result.checkRemarks.push_back(text);
    else if (*existing != text)
      *existing = check.description;
  }
}

void TransformContext::invalidateAnalyses() {
  dependences.reset();
  nest.recomputeFromIR();
  result.transformPreconditions = result.runtimeCondition;
  isChanged = true;
}

void TransformContext::addRemark(std::string remark) {
  if (!is_contained(result.transformRemarks, remark))
    result.transformRemarks.push_back(std::move(remark));
}

std::optional<RuntimeCheck> TransformContext::createNonEmptyCheck(const Loop &loop) {
  if (!loop.inductionVariable || !nest.isInvariant(loop.tripCount))
    return std::nullopt;
  CheckedArithmeticBuilder &math = getDependences().ranges.math;
  Value *isNonEmpty = math.createNot(math.createEQ(loop.tripCount, math.getInt64(0)));
  if (isNonEmpty == math.getBool(false))
    return std::nullopt;
  return RuntimeCheck{isNonEmpty, getDisplayName(loop) + " is not empty"};
}

bool TransformContext::executesInEveryIteration(const BasicBlock *block, const Loop &loop,
                                                RuntimeChecks &checks) {
  if (!nest.executesEveryIteration(block, loop))
    return false;
  RuntimeChecks required;
  for (const Loop *inner = nest.getLoopFor(block); inner != &loop; inner = inner->parent) {
    std::optional<RuntimeCheck> check = createNonEmptyCheck(*inner);
    if (!check)
      return false;
    required.push_back(std::move(*check));
  }
  append_range(checks, required);
  return true;
}

std::string getDisplayName(const Loop &loop) {
  return loop.annotation.indexName.empty() ? "a loop"
                                           : "the loop over '" + loop.annotation.indexName + "'";
}

std::string getDisplayName(const Array &array) { return "'" + array.name + "'"; }

bool hoistOutOfLoop(const Loop &loop, Value *value) {
  // No instruction may be inserted between the prologue and the root loop.
  bool changed = false;
  return loop.parent ? loop.ir->makeLoopInvariant(value, changed) : isFromPrologue(value);
}

} // namespace loopgrid
