#include "canonicalize/LibraryState.h"

#include "canonicalize/ErrnoLiveness.h"
#include "nest/Nest.h"
#include "support/DeviceFunctions.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cerrno>

using namespace llvm;

namespace loopgrid {
namespace {

/// The conditions under which glibc's libm sets `errno`.
enum MathError : uint8_t {
  Domain = 1,   ///< `EDOM` if the result is a NaN and no argument is
  Overflow = 2, ///< `ERANGE` if the result is infinite and all arguments are finite
  Underflow =
      4,        ///< `ERANGE` if the result is zero, all arguments are finite and the first is not 0
  Exponent = 8, ///< `EDOM` if the argument is zero, infinite or a NaN
  Step = 16,    ///< `ERANGE` if a step from a finite, non-zero value ends on no normal value
};

/// Returns the `double` name of the libm function that `call` calls, or an empty string.
StringRef getMathName(const CallInst &call) {
  const StringRef name = classifyDeviceFunction(call) ? call.getCalledFunction()->getName() : "";
  return findMathFunction(name).value_or(name.starts_with("c") ? name.rtrim('f') : "");
}

/// Appends `value` if it is a real number, and its two parts if it is a complex one.
void appendRealParts(IRBuilder<> &builder, Value *value, SmallVectorImpl<Value *> &parts) {
  const Type *type = value->getType();
  if (type->isFloatingPointTy())
    parts.push_back(value);
  else if (type->isVectorTy() || type->isAggregateType())
    for (const unsigned index : {0U, 1U})
      parts.push_back(type->isVectorTy() ? builder.CreateExtractElement(value, index)
                                         : builder.CreateExtractValue(value, index));
}

/// Returns the `MathError`s that `call` reports. Under `-fno-math-errno` it accesses no memory.
unsigned getMathErrors(const CallInst &call) {
  if (call.doesNotAccessMemory())
    return 0;
  return StringSwitch<unsigned>(getMathName(call))
      .Cases({"acos", "acosh", "asin", "cos", "fmod", "remainder", "sin", "sincos", "sqrt", "tan"},
             Domain)
      .Cases({"atanh", "log", "log10", "log1p", "log2", "y0", "y1", "yn"}, Domain | Overflow)
      .Cases({"cabs", "catan", "catanh", "cosh", "expm1", "fdim", "hypot", "lgamma", "sinh"},
             Overflow)
      .Cases({"exp", "exp10", "exp2", "ldexp", "scalbln", "scalbn"}, Overflow | Underflow)
      .Cases({"atan2", "carg", "cexp", "cpow", "erfc", "j1", "jn"}, Underflow)
      .Cases({"pow", "tgamma"}, Domain | Overflow | Underflow)
      .Case("ilogb", Exponent)
      .Case("nextafter", Step)
      .Default(0);
}

void addErrnoStore(CallInst &call) {
  IRBuilder<> builder(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  SmallVector<Value *> arguments, results;
  for (Value *argument : call.args())
    appendRealParts(builder, argument, arguments);
  appendRealParts(builder, &call, results);
  if (getMathName(call) == "carg") // is `atan2(imaginary, real)`
    std::ranges::reverse(arguments);
  const auto createClassTest = [&](ArrayRef<Value *> values, FPClassTest classes) {
    Value *result = builder.getTrue();
    for (Value *value : values)
      result = builder.CreateAnd(builder.createIsFPClass(value, classes), result);
    return result;
  };

  FunctionCallee getAddress =
      call.getModule()->getOrInsertFunction(errnoLocationFunction, builder.getPtrTy());
  // These are glibc's attributes, for a file that calls `perror` and does not include <errno.h>.
  auto *declaration = cast<Function>(getAddress.getCallee());
  declaration->setDoesNotAccessMemory();
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  Value *address = builder.CreateCall(getAddress);
  Value *errorNumber = builder.CreateLoad(builder.getInt32Ty(), address);
  const unsigned errors = getMathErrors(call);
  const auto setErrorIf = [&](MathError error, int number, ArrayRef<Value *> conditions) {
    if ((errors & error) != 0)
      errorNumber = builder.CreateSelect(builder.CreateAnd(conditions), builder.getInt32(number),
                                         errorNumber);
  };
  Value *isFiniteNonZero = createClassTest(arguments.front(), fcNormal | fcSubnormal);
  setErrorIf(Exponent, EDOM, {builder.CreateNot(isFiniteNonZero)});
  if (!results.empty()) {
    Value *areFinite = createClassTest(arguments, fcFinite);
    setErrorIf(Domain, EDOM, {createClassTest(results, fcNan), createClassTest(arguments, ~fcNan)});
    setErrorIf(Overflow, ERANGE, {builder.CreateNot(createClassTest(results, ~fcInf)), areFinite});
    // A complex first argument has as many parts as the result.
    Value *isFirstZero = createClassTest(ArrayRef(arguments).take_front(results.size()), fcZero);
    setErrorIf(Underflow, ERANGE,
               {createClassTest(results, fcZero), areFinite, builder.CreateNot(isFirstZero)});
    setErrorIf(Step, ERANGE,
               {createClassTest(results, fcInf | fcSubnormal | fcZero), isFiniteNonZero,
                builder.CreateFCmpONE(arguments.front(), arguments.back())});
  } else {
    setErrorIf(Domain, EDOM,
               {createClassTest(arguments.front(), fcInf)}); // `sincos` returns no value
  }
  builder.CreateStore(errorNumber, address);
  // As an intrinsic, the call could be speculated on the host, where it would set the real `errno`.
  // A square root becomes an instruction instead.
  if (getMathName(call) != "sqrt")
    call.addFnAttr(Attribute::NoBuiltin);
}

/// The gamma function is negative at -0, and between an odd negative integer and its successor.
void addSigngamStore(CallInst &call, GlobalVariable &signgam) {
  IRBuilder<> builder(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  Value *argument = call.getArgOperand(0);
  Value *floor = builder.CreateUnaryIntrinsic(Intrinsic::floor, argument);
  Value *half = builder.CreateFMul(floor, ConstantFP::get(argument->getType(), 0.5));
  Value *isInNegativeInterval = builder.CreateAnd(
      {builder.createIsFPClass(argument, fcNegFinite), builder.CreateFCmpONE(floor, argument),
       builder.CreateFCmpONE(builder.CreateUnaryIntrinsic(Intrinsic::floor, half), half)});
  Value *isNegative =
      builder.CreateOr(isInNegativeInterval, builder.createIsFPClass(argument, fcNegZero));
  builder.CreateStore(builder.CreateSelect(isNegative, builder.getInt32(-1), builder.getInt32(1)),
                      &signgam);
}

SmallVector<CallInst *> findCalls(const ComputeRegion &region,
                                  function_ref<bool(const CallInst &)> predicate) {
  SmallVector<CallInst *> calls;
  for (BasicBlock *block : region.blocks)
    for (Instruction &instruction : *block)
      if (auto *call = dyn_cast<CallInst>(&instruction); call && predicate(*call))
        calls.push_back(call);
  return calls;
}

void hoistThreadQueries(const ComputeRegion &region) {
  DenseMap<const Value *, CallInst *> hoisted;
  for (CallInst *call : findCalls(region, isThreadQuery)) {
    const auto [first, isNew] = hoisted.try_emplace(call->getCalledOperand(), call);
    if (!isNew) {
      call->replaceAllUsesWith(first->second);
      call->eraseFromParent();
      continue;
    }
    call->moveBefore(region.begin->getIterator());
    if (!isErrnoAddress(call))
      continue;
    call->addDereferenceableRetAttr(sizeof(int));
    // Diagnostics name the call that remains after common subexpression elimination.
    for (User *user : call->getCalledOperand()->users())
      if (isErrnoAddress(user))
        setSourceName(*user, "errno");
  }
}

} // namespace

void exposeLibraryState(const ComputeRegion &region) {
  if (const SmallVector<CallInst *> calls = findCalls(region, getMathErrors);
      !calls.empty() && isErrnoLiveAfter(calls))
    for (CallInst *call : calls)
      addErrnoStore(*call);
  if (GlobalVariable *signgam = region.begin->getModule()->getNamedGlobal("signgam");
      signgam && signgam->isDeclaration())
    for (CallInst *call :
         findCalls(region, [](const CallInst &call) { return getMathName(call) == "lgamma"; }))
      addSigngamStore(*call, *signgam);
  hoistThreadQueries(region);
}

} // namespace loopgrid
