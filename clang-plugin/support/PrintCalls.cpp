#include "support/PrintCalls.h"

#include "abi/FormatParser.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace loopgrid {
namespace {

struct PrintFunction {
  StringLiteral name;
  abi::PrintKind kind;
  /// A letter for each parameter: stream, format, value, or ignored.
  StringLiteral parameters;
  StringLiteral impliedFormat = "";
};

constexpr auto printFunctions = std::to_array<PrintFunction>({
    {"printf", abi::PrintKind::Printf, "f"},
    {"__printf_chk", abi::PrintKind::Printf, "if"},
    {"puts", abi::PrintKind::Printf, "v", "%s\n"},
    {"putchar", abi::PrintKind::Printf, "v", "%c"},
    {"fprintf", abi::PrintKind::Fprintf, "sf"},
    {"__fprintf_chk", abi::PrintKind::Fprintf, "sif"},
    {"fputs", abi::PrintKind::Fprintf, "vs", "%s"},
    {"fputc", abi::PrintKind::Fprintf, "vs", "%c"},
    {"putc", abi::PrintKind::Fprintf, "vs", "%c"},
    {"fwrite", abi::PrintKind::Fwrite, "vvvs"},
    {"fflush", abi::PrintKind::Fflush, "s"},
});

/// Returns every string that the format may be, or nothing if one is not a constant.
std::optional<SmallVector<StringRef>> findFormats(const PrintCall &call) {
  if (call.format == nullptr)
    return SmallVector<StringRef>{call.impliedFormat};
  SmallVector<StringRef> formats;
  SmallVector<const Value *> candidates{call.format};
  if (const auto *select = dyn_cast<SelectInst>(call.format))
    candidates = {select->getTrueValue(), select->getFalseValue()};
  else if (const auto *phi = dyn_cast<PHINode>(call.format))
    candidates.assign(phi->value_op_begin(), phi->value_op_end());
  for (const Value *candidate : candidates)
    if (!getConstantStringInfo(candidate, formats.emplace_back()))
      return std::nullopt;
  return formats;
}

} // namespace

std::optional<PrintCall> matchPrintCall(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclarationForLinker())
    return std::nullopt;
  const auto *function = find_if(printFunctions, [&](const PrintFunction &candidate) {
    return candidate.name == callee->getName();
  });
  if (function == printFunctions.end() || call.arg_size() < function->parameters.size())
    return std::nullopt;
  PrintCall print{function->kind, nullptr, nullptr, function->impliedFormat, {}};
  for (const auto [index, argument] : enumerate(call.args())) {
    const char role = index < function->parameters.size() ? function->parameters[index] : 'v';
    if ((role == 's' || role == 'f') && !argument->getType()->isPointerTy())
      return std::nullopt;
    if (role == 's')
      print.stream = argument;
    else if (role == 'f')
      print.format = argument;
    else if (role == 'v')
      print.values.push_back(argument);
  }
  return print;
}

SmallVector<PrintAccess> findPrintAccesses(const PrintCall &call) {
  SmallVector<PrintAccess> accesses;
  const auto addAccess = [&](Value *pointer, bool mayWrite, unsigned byteCount) {
    if (StringRef text; pointer->getType()->isPointerTy() && !getConstantStringInfo(pointer, text))
      accesses.push_back({pointer, mayWrite, byteCount});
  };
  if (call.format != nullptr)
    addAccess(call.format, false, 0);
  const std::optional<SmallVector<StringRef>> formats = findFormats(call);
  if (!formats || call.kind == abi::PrintKind::Fwrite) {
    for (Value *value : call.values) {
      const auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(value));
      addAccess(value, !formats && (variable == nullptr || !variable->isConstant()), 0);
    }
    return accesses;
  }
  for (const StringRef format : *formats)
    for (abi::FormatParser parser(format); const auto conversion = parser.parseConversion();) {
      const size_t index = conversion->valueIndex.value_or(call.values.size());
      const bool isCount = conversion->isCount();
      if (index < call.values.size() && (isCount || conversion->isString()))
        addAccess(call.values[index], isCount,
                  isCount && formats->size() == 1 ? conversion->integerBytes : 0);
    }
  return accesses;
}

} // namespace loopgrid
