// Maps IR operations to reduction operators and back, for header phis and array elements alike.
#include "nest/Reductions.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

using enum ReductionOperator;

struct AtomicForm {
  ReductionOperator op;
  AtomicRMWInst::BinOp integer, floatingPoint = AtomicRMWInst::BAD_BINOP;
};

/// The first form of an operator is the one that is generated.
constexpr auto atomicForms = std::to_array<AtomicForm>({
    {Add, AtomicRMWInst::Add, AtomicRMWInst::FAdd},
    {Add, AtomicRMWInst::Sub, AtomicRMWInst::FSub},
    {Min, AtomicRMWInst::Min, AtomicRMWInst::FMin},
    {Max, AtomicRMWInst::Max, AtomicRMWInst::FMax},
    {And, AtomicRMWInst::And},
    {Or, AtomicRMWInst::Or},
    {Xor, AtomicRMWInst::Xor},
    {UnsignedMin, AtomicRMWInst::UMin},
    {UnsignedMax, AtomicRMWInst::UMax},
});

} // namespace

std::optional<ReductionOperator> matchOperator(const Use &use) {
  const auto *user = cast<Instruction>(use.getUser());
  if (const auto *minMax = dyn_cast<MinMaxIntrinsic>(user))
    return matchOperator(minMax->getPredicate());
  if (const auto *call = dyn_cast<IntrinsicInst>(user))
    switch (call->getIntrinsicID()) {
    case Intrinsic::fmuladd:
    case Intrinsic::fma:
      return use.getOperandNo() == 2 ? std::optional(Add) : std::nullopt;
    case Intrinsic::minnum:
      return Min;
    case Intrinsic::maxnum:
      return Max;
    default:
      return std::nullopt;
    }
  if (!user->isCommutative() && use.getOperandNo() != 0)
    return std::nullopt;
  switch (user->getOpcode()) {
  case Instruction::Add:
  case Instruction::FAdd:
  case Instruction::Sub:
  case Instruction::FSub:
    return Add;
  case Instruction::Mul:
  case Instruction::FMul:
  case Instruction::Shl:
    return Mul;
  case Instruction::And:
    return And;
  case Instruction::Or:
    return Or;
  case Instruction::Xor:
    return Xor;
  default:
    return std::nullopt;
  }
}

std::optional<ReductionOperator> matchOperator(CmpInst::Predicate predicate) {
  const CmpInst::Predicate strict = CmpInst::getStrictPredicate(predicate);
  if (!CmpInst::isStrictPredicate(strict))
    return std::nullopt;
  if (CmpInst::isUnsigned(strict))
    return strict == CmpInst::ICMP_UGT ? UnsignedMax : UnsignedMin;
  return is_contained({CmpInst::ICMP_SGT, CmpInst::FCMP_OGT, CmpInst::FCMP_UGT}, strict) ? Max
                                                                                         : Min;
}

std::optional<ReductionOperator> matchOperator(const AtomicRMWInst &update) {
  for (const auto &[op, integer, floatingPoint] : atomicForms)
    if (is_contained({integer, floatingPoint}, update.getOperation()))
      return op;
  return std::nullopt;
}

AtomicRMWInst::BinOp getAtomicOperation(ReductionOperator op, const Type *type) {
  for (const AtomicForm &form : atomicForms)
    if (form.op == op)
      return type->isFPOrFPVectorTy() ? form.floatingPoint : form.integer;
  return AtomicRMWInst::BAD_BINOP;
}

CmpInst::Predicate getGuardPredicate(const CmpInst &compare, bool isTrue, unsigned leftIndex) {
  const CmpInst::Predicate holds = isTrue ? compare.getPredicate() : compare.getInversePredicate();
  return leftIndex == 0 ? holds : CmpInst::getSwappedPredicate(holds);
}

} // namespace loopgrid
