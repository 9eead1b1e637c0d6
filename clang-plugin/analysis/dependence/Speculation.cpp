#include "analysis/dependence/Speculation.h"

using namespace llvm;

namespace loopgrid {
namespace {

/// Whether the address of a load, or the trip count of the loop whose header `instruction`
/// terminates, is independent of the data.
bool isDataIndependent(const Instruction &instruction, const Nest &nest) {
  if (instruction.isTerminator()) {
    const Loop &loop = *nest.getLoopFor(instruction.getParent());
    return loop.inductionVariable && loop.ir->getHeader() == instruction.getParent() &&
           nest.isAnalyzable(nest.indexExprs.getExpr(loop.distance).value);
  }
  const Access *access = nest.getAccess(&instruction);
  return access && access->array->kind == Array::Kind::Direct &&
         nest.isAnalyzable(access->offset->value);
}

} // namespace

bool isSpeculationAllowed(const Reduction &reduction, const Loop &loop) {
  return loop.annotation.mode == marker::ParallelismMode::Independent &&
         is_contained({ReductionOperator::LogicalAnd, ReductionOperator::LogicalOr}, reduction.op);
}

const Instruction *findUnsafeSpeculation(const Loop &loop, const Nest &nest) {
  for (const Reduction &reduction : loop.reductions)
    for (const Instruction *instruction : reduction.speculated) {
      if (!isDataIndependent(*instruction, nest) && !isSpeculationAllowed(reduction, loop))
        return instruction;
    }
  return nullptr;
}

bool isSpeculatedAccess(const Access &access) {
  for (const Loop *loop = access.loop; loop; loop = loop->parent)
    for (const Reduction &reduction : loop->reductions)
      if (loop->isParallel && !isSpeculationAllowed(reduction, *loop) &&
          is_contained(reduction.speculated, access.instruction))
        return true;
  return false;
}

} // namespace loopgrid
