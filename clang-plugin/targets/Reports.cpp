#include "targets/Reports.h"

#include "abi/Launch.h"
#include "abi/Report.h"
#include "support/Failures.h"
#include "support/PrintCalls.h"
#include "targets/LineTables.h"
#include "targets/UnsupportedFeatures.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <bit>

using namespace llvm;

namespace loopgrid {
namespace {

/// Calls a function of "device/Report.cpp" on the kernel's buffer.
Value *createReportCall(IRBuilder<> &builder, StringRef name, Type *resultType,
                        ArrayRef<Value *> arguments) {
  Function &kernel = *builder.GetInsertBlock()->getParent();
  SmallVector<Value *> operands{
      builder.CreateBitOrPointerCast(kernel.getArg(abi::ReportSlot), builder.getPtrTy())};
  append_range(operands, arguments);
  const auto types = map_to_vector(operands, [](const Value *value) { return value->getType(); });
  auto *type = FunctionType::get(resultType, types, /*isVarArg=*/false);
  return builder.CreateCall(kernel.getParent()->getOrInsertFunction(name, type), operands);
}

abi::FailureKind classifyFailure(StringRef name) {
  using enum abi::FailureKind;
  if (name.contains("throw") || name.contains("bad_cast"))
    return Error;
  return StringSwitch<abi::FailureKind>(name)
      .Case("exit", Exit)
      .Case("quick_exit", QuickExit)
      .Cases({"_exit", "_Exit"}, ImmediateExit)
      .StartsWith("llvm.", Trap)
      .Default(Abort);
}

std::string formatFailure(const CallBase &call) {
  const StringRef name = call.getCalledFunction()->getName();
  const std::string location = formatSourceLine(call);
  if (name == "__cxa_throw")
    return location + ": an exception was thrown";
  if (name.starts_with("llvm."))
    return location + ": a trap was reached";
  if (name.contains("assert"))
    return location + ": an assertion failed";
  const std::string signature = demangle(name);
  return location + ": '" + signature.substr(0, signature.find('(')) + "' was called";
}

/// Returns the arguments of `__assert_fail` in the form of `abi::FailureKind::Assertion`.
std::optional<std::string> encodeAssertion(const CallBase &call) {
  if (call.getCalledFunction()->getName() != "__assert_fail")
    return std::nullopt;
  std::string fields;
  for (const unsigned index : {0U, 1U, 3U}) {
    StringRef field;
    if (!getConstantStringInfo(call.getArgOperand(index), field))
      return std::nullopt;
    fields += abi::failureFieldSeparator + field.str();
  }
  return fields;
}

/// The arguments of `loopgrid_report_failure` for a thread that stops at `stopPoint`.
struct FailureReport {
  Instruction *stopPoint;
  std::string text;
  Value *status;
};

FailureReport createFailureReport(Instruction &stopPoint, const CallBase &failure) {
  using enum abi::FailureKind;
  const std::optional<std::string> assertion = encodeAssertion(failure);
  const abi::FailureKind kind =
      assertion ? Assertion : classifyFailure(failure.getCalledFunction()->getName());
  const bool reachesCall = &stopPoint == &failure;
  const bool hasStatus = is_contained({Assertion, Exit, QuickExit, ImmediateExit}, kind);

  Value *status = ConstantInt::get(Type::getInt32Ty(stopPoint.getContext()), EXIT_FAILURE);
  if (const unsigned index = assertion ? 2 : 0; hasStatus && index < failure.arg_size())
    if (Value *argument = failure.getArgOperand(index);
        argument->getType() == status->getType() &&
        (reachesCall || isa<ConstantInt, Argument>(argument)))
      status = argument;

  std::string text(1, static_cast<char>(kind));
  if (!reachesCall || !hasStatus)
    text += formatFailure(failure);
  if (!reachesCall && kind != Error)
    text += ", after code that a GPU cannot run";
  text += assertion.value_or("");
  return {&stopPoint, text.substr(0, abi::failureBytes - 1), status};
}

/// Globals that a kernel still references, such as `stderr`, have no device copy.
bool usesHostVariable(const Instruction &instruction) {
  return any_of(instruction.operand_values(), [](const Value *operand) {
    const auto *variable = dyn_cast<GlobalVariable>(operand->stripInBoundsConstantOffsets());
    return variable != nullptr && (!variable->isConstant() || variable->isDeclaration());
  });
}

bool fitsInWord(const Value *value) {
  const Type *type = value->getType();
  return type->isPointerTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

bool terminatesThread(const Instruction &instruction) {
  if (isa<PHINode>(instruction))
    return false;
  if (isFailure(instruction) || usesHostVariable(instruction))
    return true;
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    if (const std::optional<PrintCall> print = matchPrintCall(*call))
      return !all_of(print->values, fitsInWord);
  return describeUnsupportedInstruction(instruction).has_value();
}

void lowerFailures(Function &kernel) {
  const auto failingBlocks = findFailingBlocks(kernel);
  SmallVector<FailureReport> reports;
  for (BasicBlock &block : kernel)
    if (const CallBase *failure = failingBlocks.lookup(&block))
      if (auto stopPoint = find_if(block, terminatesThread); stopPoint != block.end())
        reports.push_back(createFailureReport(*stopPoint, *failure));
  if (reports.empty())
    return;

  // All failures share one exit, so that a check costs a kernel little more than its branch.
  BasicBlock *exit = BasicBlock::Create(kernel.getContext(), "failed", &kernel);
  IRBuilder<> builder(exit);
  PHINode *text = builder.CreatePHI(builder.getPtrTy(), reports.size());
  PHINode *status = builder.CreatePHI(builder.getInt32Ty(), reports.size());
  createReportCall(builder, "loopgrid_report_failure", builder.getVoidTy(), {text, status});
  builder.CreateRetVoid();
  // The incoming values come first, so that they are updated if their definitions are erased.
  for (const FailureReport &report : reports) {
    text->addIncoming(builder.CreateGlobalString(report.text, "failure"),
                      report.stopPoint->getParent());
    status->addIncoming(report.status, report.stopPoint->getParent());
  }
  for (const FailureReport &report : reports) {
    BasicBlock *block = report.stopPoint->getParent();
    changeToUnreachable(report.stopPoint);
    block->getTerminator()->eraseFromParent();
    IRBuilder<>(block).CreateBr(exit);
  }
  EliminateUnreachableBlocks(kernel);
}

Value *convertToWord(IRBuilder<> &builder, Value *value) {
  Type *type = value->getType();
  if (type->isIntegerTy())
    return builder.CreateSExtOrTrunc(value, builder.getInt64Ty());
  if (type->isPointerTy() || type->isDoubleTy())
    return builder.CreateBitOrPointerCast(value, builder.getInt64Ty());
  return builder.getInt64(0);
}

void lowerPrint(CallBase &call, const PrintCall &print) {
  IRBuilder<> builder(&call);
  const bool isWrite = print.kind == abi::PrintKind::Fwrite;
  SmallVector<Value *> words{nullptr, print.stream ? convertToWord(builder, print.stream)
                                                   : builder.getInt64(0)};
  for (Value *value : print.values)
    words.push_back(convertToWord(builder, value));
  if (isWrite) {
    Value *elementCount = words.pop_back_val();
    words.back() = builder.CreateMul(words.back(), elementCount);
  }
  words.front() = builder.getInt64(std::bit_cast<uint64_t>(
      abi::PrintHeader{print.kind, static_cast<uint32_t>(words.size() - 1)}));

  Type *wordType = builder.getInt64Ty();
  Value *array = IRBuilder<>(&call.getFunction()->getEntryBlock().front())
                     .CreateAlloca(ArrayType::get(wordType, words.size()));
  for (const auto [index, word] : enumerate(words))
    builder.CreateStore(word, builder.CreateConstGEP1_64(wordType, array, index));
  Value *format = print.format ? print.format : builder.CreateGlobalString(print.impliedFormat);
  Value *result =
      createReportCall(builder, "loopgrid_report_print", builder.getInt32Ty(), {format, array});

  if (isWrite)
    result = convertToWord(builder, print.values.back());
  else if (print.impliedFormat == "%c")
    result = builder.CreateAnd(words.back(), UINT8_MAX);
  if (call.getType()->isIntegerTy())
    call.replaceAllUsesWith(builder.CreateSExtOrTrunc(result, call.getType()));
  call.eraseFromParent();
}

} // namespace

void lowerReports(Function &kernel) {
  lowerFailures(kernel);
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      if (const std::optional<PrintCall> print = matchPrintCall(*call))
        lowerPrint(*call, *print);
}

} // namespace loopgrid
