#include "targets/UnsupportedFeatures.h"

#include "support/DeviceFunctions.h"
#include "support/Failures.h"
#include "targets/Math.h"
#include "targets/Targets.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

using Reason = std::optional<std::string>;

std::string quoteName(const GlobalValue &value) { return "'" + demangle(value.getName()) + "'"; }

bool isExtendedFloat(const Type *type) {
  return type->getScalarType()->isFloatingPointTy() && type->getScalarSizeInBits() > 64;
}

/// A constant is copied to the device, so all that it points to must be constant as well.
Reason checkConstant(const Constant &constant, bool isInInitializer,
                     SmallPtrSetImpl<const Value *> &visited) {
  if (isa<ConstantData>(constant) || !visited.insert(&constant).second)
    return std::nullopt;
  if (isa<Function, GlobalIFunc, BlockAddress>(constant))
    return "a pointer to a function or a label";
  if (const auto *alias = dyn_cast<GlobalAlias>(&constant))
    return "a constant that points to the alias " + quoteName(*alias);
  if (const auto *variable = dyn_cast<GlobalVariable>(&constant)) {
    if (variable->getName().starts_with("_ZTV"))
      return "an object with virtual functions";
    if (variable->isThreadLocal())
      return "a use of the thread-local variable " + quoteName(*variable);
    if (variable->isConstant() && variable->hasInitializer())
      return checkConstant(*variable->getInitializer(), true, visited);
    return isInInitializer
               ? Reason("a constant that points to the variable " + quoteName(*variable))
               : std::nullopt;
  }
  for (const Value *operand : constant.operand_values())
    if (Reason reason = checkConstant(*cast<Constant>(operand), isInInitializer, visited))
      return reason;
  return std::nullopt;
}

Reason checkOperands(const Instruction &instruction) {
  if (isExtendedFloat(instruction.getType()))
    return "'long double' arithmetic";
  const auto *call = dyn_cast<CallBase>(&instruction);
  SmallPtrSet<const Value *, 8> visited;
  for (const Use &operand : call != nullptr ? call->args() : instruction.operands()) {
    if (isExtendedFloat(operand->getType()))
      return "'long double' arithmetic";
    if (operand->getType()->isPointerTy() && operand->getType()->getPointerAddressSpace() != 0)
      return "a pointer into a named address space";
    if (const auto *constant = dyn_cast<Constant>(operand))
      if (Reason reason = checkConstant(*constant, false, visited))
        return reason;
  }
  return std::nullopt;
}

Reason checkIntrinsic(const IntrinsicInst &call) {
  const Function &callee = *call.getCalledFunction();
  if (callee.isTargetIntrinsic())
    return "the CPU's own instruction " + quoteName(callee);
  if (getLibmFunction(call.getIntrinsicID()) && !hasLibmType(call))
    return quoteName(callee) + " on a type other than 'float' or 'double'";
  switch (call.getIntrinsicID()) {
  case Intrinsic::vastart:
  case Intrinsic::vacopy:
    return "a function with variable arguments";
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::is_constant:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::stackrestore:
  case Intrinsic::stacksave:
    return std::nullopt;
  default:
    break;
  }
  // Matrix intrinsics need a lowering pass that only the host's pipeline has.
  const bool isArithmetic = call.doesNotAccessMemory() &&
                            (callee.isSpeculatable() || isa<FPMathOperator>(call)) &&
                            !callee.getName().starts_with("llvm.matrix.");
  if (isArithmetic || isa<MemIntrinsic>(call) || call.isAssumeLikeIntrinsic() || isFailure(call))
    return std::nullopt;
  return "the builtin " + quoteName(callee);
}

bool isAllocation(StringRef name) {
  return is_contained({"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign"},
                      name) ||
         is_contained({"_Znw", "_Zna", "_Zdl", "_Zda"}, name.take_front(4));
}

bool isStreamFunction(const Function &function) {
  const std::string name = demangle(function.getName());
  return any_of(ArrayRef<StringRef>{"ostream", "istream", "std::ios_base", "basic_ios"},
                [&](StringRef part) { return StringRef(name).contains(part); }) ||
         is_contained({"fprintf", "fputs", "fputc", "fwrite", "fflush", "fscanf"}, name);
}

Reason checkCall(const CallBase &call) {
  if (call.isInlineAsm())
    return "inline assembly";
  if (isa<ConstrainedFPIntrinsic>(call) || accessesFloatEnvironment(call))
    return "arithmetic that depends on the floating-point environment";
  if (const auto *ifunc = dyn_cast<GlobalIFunc>(call.getCalledOperand()))
    return "a call to " + quoteName(*ifunc) + ", whose implementation is selected at load time";
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&call))
    return checkIntrinsic(*intrinsic);
  if (call.isIndirectCall())
    return "a virtual call, or a call through a pointer";
  const Function *callee = call.getCalledFunction();
  if (callee == nullptr)
    return "a call whose arguments do not match the function's definition";
  const StringRef name = callee->getName();
  if (classifyDeviceFunction(call) || name.starts_with("__loopgrid_"))
    return std::nullopt;
  if (isAllocation(name))
    return "memory allocation, as by " + quoteName(*callee);
  if (isStreamFunction(*callee))
    return "stream I/O, as by " + quoteName(*callee);
  if (callee->isDeclaration())
    return "a call to " + quoteName(*callee) +
           ", whose body is not in this file (declare it with '#pragma acc routine' here and where "
           "it is defined)";
  return "a call to " + quoteName(*callee) + ", which " +
         (callee->isVarArg() ? "has variable arguments" : "is recursive or cannot be inlined");
}

/// The NVPTX back end crashes on conversions between floating point and integers wider than `i64`.
bool convertsWideInteger(const Instruction &instruction) {
  return isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(instruction) &&
         std::max(instruction.getType()->getScalarSizeInBits(),
                  instruction.getOperand(0)->getType()->getScalarSizeInBits()) > 64;
}

uint64_t getAtomicBitWidth(const Instruction &instruction) {
  if (!instruction.isAtomic() || isa<FenceInst>(instruction))
    return 0;
  return instruction.getDataLayout().getTypeSizeInBits(instruction.getAccessType());
}

bool isMisalignedAtomic(const Instruction &instruction) {
  const uint64_t bytes = getAtomicBitWidth(instruction) / 8;
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getAlign().value() < bytes;
  if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return exchange->getAlign().value() < bytes;
  return bytes != 0 && getLoadStoreAlignment(&instruction).value() < bytes;
}

} // namespace

bool isHostOnlyHint(const Instruction &instruction) {
  // No signal handler interrupts a GPU thread.
  if (const auto *fence = dyn_cast<FenceInst>(&instruction))
    return fence->getSyncScopeID() == SyncScope::SingleThread;
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && call->use_empty() &&
         (isa<InstrProfInstBase>(call) || callee->getIntrinsicID() == Intrinsic::prefetch ||
          callee->getIntrinsicID() == Intrinsic::fake_use ||
          callee->getName().starts_with("__ubsan_handle_"));
}

std::optional<std::string> describeUnsupportedInstruction(const Instruction &instruction) {
  if (isHostOnlyHint(instruction))
    return std::nullopt;
  if (const auto *local = dyn_cast<AllocaInst>(&instruction);
      local != nullptr && !isa<Constant>(local->getArraySize()))
    return "an array whose length is not a constant";
  if (instruction.isEHPad())
    return "a 'try' block";
  if (getAtomicBitWidth(instruction) > 64)
    return "an atomic access of more than 64 bits";
  if (isMisalignedAtomic(instruction))
    return "a misaligned atomic access";
  if (Reason reason = checkOperands(instruction))
    return reason;
  if (instruction.getOpcode() == Instruction::FRem && !hasLibmType(instruction))
    return "'fmod' on a type other than 'float' or 'double'";
  if (convertsWideInteger(instruction))
    return "a conversion between floating point and an integer of more than 64 bits";
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call != nullptr ? checkCall(*call) : std::nullopt;
}

std::optional<UnsupportedFeature> findUnsupportedFeature(const Function &function) {
  const auto failingBlocks = findFailingBlocks(function);
  for (const Instruction &instruction : instructions(function))
    if (!failingBlocks.contains(instruction.getParent()))
      if (Reason reason = describeUnsupportedInstruction(instruction))
        return UnsupportedFeature{instruction.getDebugLoc(), *reason};
  return std::nullopt;
}

} // namespace loopgrid
