#include "nest/Reductions.h"

#include "nest/PointerValues.h"
#include "nest/RecurrenceChain.h"

using namespace llvm;

namespace loopgrid {
namespace {

using enum ReductionOperator;

class ReductionMatcher {
public:
  ReductionMatcher(Loop &loop, const DominatorTree &dominators) : loop(loop) {
    for (PHINode &phi : loop.ir->getHeader()->phis())
      if (&phi != loop.inductionVariable)
        chains.emplace_back(phi, loop, dominators);
    append_range(declared, loop.annotation.reductions);
  }

  void classifyPhis() {
    for (const RecurrenceChain &chain : chains)
      if (!matched.contains(chain.phi) && !matchOperatorReduction(chain)) {
        if (const std::optional<Reduction> minMax = matchMinMaxReduction(chain, chains))
          addReduction(*minMax);
        else if (const std::optional<Reduction> logical = matchLogicalReduction(chain))
          addReduction(*logical);
      }
    for (const RecurrenceChain &chain : chains)
      if (!matched.contains(chain.phi) && !matchFromClause(chain) && !matchLastValue(chain))
        loop.recurrences.push_back(chain.phi);
  }

private:
  bool isAssertedParallel() const {
    return loop.annotation.mode == marker::ParallelismMode::Independent;
  }

  bool addReduction(Reduction reduction) {
    // Partial results are host addresses, from which a kernel cannot determine the array.
    if (loop.parent && (isDereferenced(reduction.key) || any_of(reduction.payload, isDereferenced)))
      return false;
    matched.insert_range(reduction.payload);
    if (reduction.key) {
      matched.insert(reduction.key);
      if (is_contained({Min, Max}, reduction.op) && reduction.key->getType()->isFPOrFPVectorTy())
        findOrderDependence(
            *find_if(chains,
                     [&](const RecurrenceChain &chain) { return chain.phi == reduction.key; }),
            reduction);
      auto *clause = find_if(declared, [&](const DeclaredReduction &candidate) {
        return getDeclaredOperator(candidate, *reduction.key) == reduction.op;
      });
      if (clause != declared.end())
        declared.erase(clause);
    }
    loop.reductions.push_back(std::move(reduction));
    return true;
  }

  bool matchOperatorReduction(const RecurrenceChain &chain) {
    return chain.isWellFormed && chain.op && chain.assignments.empty() && chain.readers.empty() &&
           addReduction({*chain.op, chain.phi, {}});
  }

  /// In an `independent` loop, a variable that is assigned and then read is private to the
  /// iteration. A read of the header phi itself is a loop-carried dependence.
  bool matchLastValue(const RecurrenceChain &chain) {
    const bool isPrivate = isAssertedParallel() && none_of(chain.readers, [&](Instruction *reader) {
                             return is_contained(reader->operand_values(), chain.phi);
                           });
    return chain.hasOnlyAssignments() && (chain.readers.empty() || isPrivate) &&
           addReduction({Last, nullptr, {chain.phi}, true});
  }

  static std::optional<ReductionOperator> getDeclaredOperator(const DeclaredReduction &clause,
                                                              const PHINode &phi) {
    using marker::ElementKind;
    const Type *type = phi.getType();
    if (clause.elementKind == ElementKind::Complex && clause.op == Mul && type->isVectorTy() &&
        phi.getDataLayout().getTypeAllocSize(phi.getType()) == clause.elementSize)
      return ComplexMul;
    const bool isInteger = is_contained(
        {ElementKind::Signed, ElementKind::Unsigned, ElementKind::Bool}, clause.elementKind);
    if (!(isInteger ? type->isIntegerTy()
                    : clause.elementKind == ElementKind::Float && type->isFloatingPointTy()) ||
        (phi.getDataLayout().getTypeAllocSize(phi.getType()) != clause.elementSize))
      return std::nullopt;
    const bool isUnsigned = isInteger && clause.elementKind != ElementKind::Signed;
    if (clause.op == Add && clause.elementKind == ElementKind::Bool)
      return LogicalOr;
    if (isUnsigned && is_contained({Min, Max}, clause.op))
      return clause.op == Min ? UnsignedMin : UnsignedMax;
    return clause.op;
  }

  /// Takes the operator of an unrecognized update from the unmatched clauses of its type, if they
  /// all agree. A phi on the chain of such a reduction in the parent loop inherits its operator.
  bool matchFromClause(const RecurrenceChain &chain) {
    if ((chain.hasOnlyAssignments() && chain.readers.empty()) || chain.losesPrecision())
      return false;
    const std::optional<ForwardSlice> slice =
        chain.computeForwardSlice(chain.readers.getArrayRef(), [&](Instruction *instruction) {
          return chain.hasMember(instruction);
        });
    if (!slice)
      return false;
    auto addWithOperator = [&](ReductionOperator op) {
      Reduction reduction{.op = op, .key = chain.phi, .payload = {}, .isAsserted = true};
      if (!isAssertedParallel())
        reduction.speculated = findUnsafeToSpeculate(*slice, loop);
      return addReduction(std::move(reduction));
    };
    if (loop.parent)
      for (const Reduction &outer : loop.parent->reductions)
        if (outer.isAsserted && is_contained(collectChain(*outer.key, *loop.parent), chain.phi))
          return addWithOperator(outer.op);
    SmallSetVector<ReductionOperator, 2> ops;
    for (const DeclaredReduction &clause : declared)
      if (const std::optional<ReductionOperator> op = getDeclaredOperator(clause, *chain.phi))
        ops.insert(*op);
    return ops.size() == 1 && addWithOperator(ops.front());
  }

  Loop &loop;
  SmallVector<RecurrenceChain, 2> chains;
  SmallVector<DeclaredReduction> declared;
  SmallPtrSet<const PHINode *, 8> matched;
};

} // namespace

void findReductions(Loop &loop, const DominatorTree &dominators) {
  ReductionMatcher(loop, dominators).classifyPhis();
}

} // namespace loopgrid
