// Matches `&&` and `||` reductions, whether written with operators, branches or selects.
#include "nest/RecurrenceChain.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace loopgrid {
namespace {

bool isTruthTest(const Instruction &instruction) {
  const auto *compare = dyn_cast<CmpInst>(&instruction);
  return compare ? is_contained(
                       {CmpInst::ICMP_EQ, CmpInst::ICMP_NE, CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE},
                       compare->getPredicate()) &&
                       match(compare->getOperand(1), m_CombineOr(m_Zero(), m_AnyZeroFP()))
                 : isa<TruncInst>(instruction) && instruction.getType()->isIntegerTy(1);
}

bool isZeroOrOne(Value *value) {
  Value *bit = nullptr;
  return value->getType()->isIntegerTy(1) ||
         match(value, m_CombineOr(m_CombineOr(m_Zero(), m_One()), m_FPOne())) ||
         (match(value, m_CombineOr(m_ZExt(m_Value(bit)), m_UIToFP(m_Value(bit)))) &&
          bit->getType()->isIntegerTy(1));
}

/// Propagates truth values through an iteration, given the header phi's truth value `truth`.
class TruthAnalysis {
public:
  TruthAnalysis(const RecurrenceChain &chain, bool truth) : chain(chain), truth(truth) {}

  /// Whether `value` provably has the truth value `truth`.
  bool preservesTruth(Value *value) {
    // A phi or select in a cycle is first assumed to preserve it. Each refutation invalidates the
    // cached results, and is final.
    for (;;) {
      const size_t refutedCount = refuted.size();
      cache.clear();
      const bool result = getTruth(value) == truth;
      if (!result || refuted.size() == refutedCount)
        return result;
    }
  }

private:
  std::optional<bool> getTruth(Value *value) {
    if (value == chain.phi)
      return truth;
    if (isa<ConstantInt, ConstantFP>(value))
      return !cast<Constant>(value)->isZeroValue();
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !chain.loop->ir->contains(instruction) ||
        instruction->getParent() == chain.phi->getParent() || refuted.contains(instruction))
      return std::nullopt;
    if (const auto cached = cache.find(instruction); cached != cache.end())
      return cached->second;
    const std::optional<bool> result = isa<PHINode, SelectInst>(instruction)
                                           ? computeSelectOrPhiTruth(*instruction)
                                           : computeOperatorTruth(*instruction);
    return cache[instruction] = result;
  }

  std::optional<bool> computeOperatorTruth(const Instruction &instruction) {
    auto getOperandTruth = [&](unsigned index) { return getTruth(instruction.getOperand(index)); };
    if (isa<ZExtInst, UIToFPInst>(instruction) || isTruthTest(instruction)) {
      const std::optional<bool> inner = getOperandTruth(0);
      const auto *compare = dyn_cast<CmpInst>(&instruction);
      const bool negates =
          compare && is_contained({CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ}, compare->getPredicate());
      return inner && negates ? !*inner : inner;
    }
    const bool isOr = instruction.getOpcode() == Instruction::Or;
    if ((isOr || instruction.getOpcode() == Instruction::And) &&
        (getOperandTruth(0) == isOr || getOperandTruth(1) == isOr))
      return isOr;
    return std::nullopt;
  }

  std::optional<bool> computeSelectOrPhiTruth(const Instruction &selectOrPhi) {
    cache[&selectOrPhi] = truth;
    if (all_of(selectOrPhi.operands(), [&](const Use &input) {
          return !isSelectOrPhiInput(input) || getTruth(input) == truth ||
                 any_of(chain.getGuards(input), [&](const Guard &guard) {
                   return getTruth(guard.condition) == !guard.isTrue;
                 });
        }))
      return truth;
    refuted.insert(&selectOrPhi);
    return std::nullopt;
  }

  const RecurrenceChain &chain;
  bool truth;
  DenseMap<const Instruction *, std::optional<bool>> cache;
  SmallPtrSet<const Instruction *, 8> refuted;
};

} // namespace

std::optional<Reduction> matchLogicalReduction(const RecurrenceChain &chain) {
  const llvm::Loop &loop = *chain.loop->ir;
  Value *next = chain.phi->getIncomingValueForBlock(loop.getLoopLatch());
  SmallSetVector<Value *, 8> sources;
  sources.insert(next);
  for (size_t index = 0; index < sources.size(); ++index)
    if (auto *selectOrPhi = dyn_cast<Instruction>(sources[index]);
        selectOrPhi && selectOrPhi != chain.phi && isa<PHINode, SelectInst>(selectOrPhi)) {
      for (const Use &input : selectOrPhi->operands())
        if (isSelectOrPhiInput(input))
          sources.insert(input);
    } else if (selectOrPhi != chain.phi && !isZeroOrOne(sources[index])) {
      return std::nullopt;
    }
  sources.insert(chain.phi);
  SmallVector<Instruction *> users;
  for (Value *source : sources)
    if (isa<PHINode, SelectInst>(source) && chain.hasMember(source))
      for (User *user : source->users())
        if (auto *use = cast<Instruction>(user); loop.contains(use)) {
          if (!sources.contains(use) && !isTruthTest(*use) && !source->getType()->isIntegerTy(1))
            return std::nullopt;
          users.push_back(use);
        }
  const std::optional<ForwardSlice> slice = chain.computeForwardSlice(
      users, [&](Instruction *instruction) { return instruction == chain.phi; });
  if (!slice || (chain.readers.empty() && chain.hasOnlyAssignments()))
    return std::nullopt;
  for (const bool truth : {false, true})
    if (TruthAnalysis(chain, truth).preservesTruth(next))
      return Reduction{.op = truth ? ReductionOperator::LogicalOr : ReductionOperator::LogicalAnd,
                       .key = chain.phi,
                       .payload = {},
                       .speculated = findUnsafeToSpeculate(*slice, *chain.loop)};
  return std::nullopt;
}

} // namespace loopgrid
