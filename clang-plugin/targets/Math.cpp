#include "targets/Math.h"

#include "support/DeviceFunctions.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

Value *createLibmCall(IRBuilder<> &builder, StringRef name, Type *resultType,
                      ArrayRef<Value *> arguments) {
  const auto types = map_to_vector(arguments, [](const Value *value) { return value->getType(); });
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (name + (types.front()->isFloatTy() ? "f" : "")).str(),
      FunctionType::get(resultType, types, /*isVarArg=*/false));
  return builder.CreateCall(callee, arguments);
}

Value *createPair(IRBuilder<> &builder, Type *type, Value *first, Value *second) {
  Value *partial = builder.CreateInsertValue(PoisonValue::get(type), first, 0);
  return builder.CreateInsertValue(partial, second, 1);
}

Value *expandIntrinsic(IRBuilder<> &builder, IntrinsicInst &call, StringRef name) {
  Value *x = call.getArgOperand(0);
  Type *floatType = x->getType();
  switch (call.getIntrinsicID()) {
  case Intrinsic::powi:
    return createLibmCall(builder, name, floatType,
                          {x, builder.CreateSIToFP(call.getArgOperand(1), floatType)});
  case Intrinsic::sincos: {
    Value *sine = createLibmCall(builder, "sin", floatType, x);
    return createPair(builder, call.getType(), sine, createLibmCall(builder, "cos", floatType, x));
  }
  case Intrinsic::modf: {
    Value *integralPart =
        IRBuilder<>(&call.getFunction()->getEntryBlock().front()).CreateAlloca(floatType);
    Value *fraction = createLibmCall(builder, name, floatType, {x, integralPart});
    return createPair(builder, call.getType(), fraction,
                      builder.CreateLoad(floatType, integralPart));
  }
  default:
    return createLibmCall(builder, name, call.getType(), SmallVector<Value *>(call.args()));
  }
}

/// Returns null to keep `instruction`. Every target expands a constant `powi` to multiplications.
Value *lowerToLibmCall(Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const std::optional<StringRef> name =
      call != nullptr ? getLibmFunction(call->getIntrinsicID()) : std::nullopt;
  if ((!name && instruction.getOpcode() != Instruction::FRem) || !hasLibmType(instruction) ||
      (name && call->getIntrinsicID() == Intrinsic::powi && isa<Constant>(call->getArgOperand(1))))
    return nullptr;
  IRBuilder<> builder(&instruction);
  if (isa<FPMathOperator>(instruction))
    builder.setFastMathFlags(instruction.getFastMathFlags());
  if (name)
    return expandIntrinsic(builder, *call, *name);
  return createLibmCall(builder, "fmod", instruction.getType(),
                        {instruction.getOperand(0), instruction.getOperand(1)});
}

} // namespace

std::optional<StringRef> getLibmFunction(Intrinsic::ID intrinsic) {
  switch (intrinsic) {
  case Intrinsic::powi:
    return "pow";
  case Intrinsic::ceil:
  case Intrinsic::copysign:
  case Intrinsic::fabs:
  case Intrinsic::floor:
  case Intrinsic::fma:
  case Intrinsic::frexp:
  case Intrinsic::ldexp:
  case Intrinsic::nearbyint:
  case Intrinsic::rint:
  case Intrinsic::round:
  case Intrinsic::roundeven:
  case Intrinsic::sqrt:
  case Intrinsic::trunc:
    return std::nullopt;
  default:
    return findMathFunction(
        Intrinsic::getBaseName(intrinsic).drop_front(StringRef("llvm.").size()));
  }
}

bool hasLibmType(const Instruction &instruction) {
  const Type *type = instruction.getOperand(0)->getType();
  return type->isFloatTy() || type->isDoubleTy();
}

void lowerMathToCalls(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (Value *call = lowerToLibmCall(instruction)) {
        instruction.replaceAllUsesWith(call);
        instruction.eraseFromParent();
      }
  for (Function &function : module)
    if (findMathFunction(function.getName()) &&
        classifyDeviceFunction(function) == DeviceFunction::Pure) {
      function.removeFnAttr(Attribute::Convergent);
      function.setDoesNotAccessMemory();
      function.setDoesNotThrow();
      function.setWillReturn();
    }
}

} // namespace loopgrid
