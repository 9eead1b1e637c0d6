#include "transforms/Rounding.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// IEEE 754 or C defines the result of these libm functions and intrinsics exactly.
bool isExactFunction(StringRef name) {
  static const StringSet<> exactFunctions = {
      "arithmetic", "ceil",   "copysign",  "fabs",      "fdim",      "floor",
      "fma",        "fmax",   "fmin",      "fmod",      "fmuladd",   "fptosi",
      "fptoui",     "frexp",  "ilogb",     "is",        "ldexp",     "llrint",
      "llround",    "logb",   "lrint",     "lround",    "maximum",   "maxnum",
      "minimum",    "minnum", "modf",      "nearbyint", "nextafter", "remainder",
      "rint",       "round",  "roundeven", "scalbn",    "sqrt",      "trunc"};
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  return exactFunctions.contains(name) || (name.consume_back("f") && exactFunctions.contains(name));
}

bool hostFusesMultiplyAdd(const Function &function) {
  return is_contained(split(function.getFnAttribute("target-features").getValueAsString(), ','),
                      "+fma");
}

} // namespace

bool isDeviceDependent(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->isFloatingPointOperation();
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !isExactFunction(call->getCalledOperand()->getName()) &&
         any_of(call->args(),
                [](const Value *argument) { return argument->getType()->isFPOrFPVectorTy(); });
}

bool mayReassociateReduction(const Loop &loop, InstructionFilter isSelected) {
  using enum ReductionOperator;
  return loop.isParallel && loop.parent && any_of(loop.reductions, [&](const Reduction &reduction) {
           return is_contained({Add, Mul, ComplexMul}, reduction.op) &&
                  reduction.key->getType()->isFPOrFPVectorTy() && isSelected(reduction.key);
         });
}

SmallVector<const Value *> enforceHostRounding(Nest &nest, InstructionFilter isSelected) {
  for (Loop &loop : nest.loops)
    loop.isParallel &= !mayReassociateReduction(loop, isSelected);
  SmallVector<const Value *> added;
  for (BasicBlock *block : nest.blocks)
    for (Instruction &instruction : make_early_inc_range(*block)) {
      if (!isa<FPMathOperator>(instruction) || !isSelected(&instruction))
        continue;
      instruction.copyFastMathFlags(FastMathFlags());
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      if (!call || call->getIntrinsicID() != Intrinsic::fmuladd)
        continue;
      if (hostFusesMultiplyAdd(nest.getFunction())) {
        call->setCalledFunction(
            Intrinsic::getOrInsertDeclaration(call->getModule(), Intrinsic::fma, call->getType()));
        continue;
      }
      Instruction *product = BinaryOperator::CreateFMul(
          call->getArgOperand(0), call->getArgOperand(1), "", call->getIterator());
      call->setArgOperand(0, product);
      call->setArgOperand(1, ConstantFP::get(call->getType(), 1));
      added.push_back(product);
    }
  return added;
}

} // namespace loopgrid
