#include "nest/SourceNames.h"

#include "nest/Nest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Returns the name of `value` without the suffixes that passes append after a dot.
StringRef getStem(const Value &value) { return value.getName().split('.').first; }

std::string replaceChar(StringRef text, char from, char to) {
  std::string copy = text.str();
  std::ranges::replace(copy, from, to);
  return copy;
}

/// Returns an empty string unless `address` is at a constant offset in a struct with a member list.
std::string getMemberName(const Value *address) {
  const DataLayout layout;
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  const Value *base = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  const auto *variable = dyn_cast<AllocaInst>(base);
  // SROA slices and pointer variables have the struct's name, but not its layout.
  if (base->getName().contains(".sroa") ||
      (variable && variable->getAllocatedType()->isPointerTy()))
    return "";
  StringRef found;
  for (StringRef member : split(getStem(*base).split('{').second.split('}').first, ','))
    if (int64_t start = 0; !member.consumeInteger(10, start) && offset.sge(start))
      found = member.drop_front();
  return found.empty() ? "" : getSourceName(base) + replaceChar(found, ':', '.');
}

/// Clang discards the local names of a function that it emits before a directive refers to it.
std::string describeUnnamedValue(const Value &value) {
  SmallVector<const Value *> candidates{&value};
  if (isa<Instruction>(value))
    append_range(candidates, value.users());
  for (const Value *candidate : candidates)
    if (const auto *instruction = dyn_cast<Instruction>(candidate);
        instruction && instruction->getDebugLoc())
      return ("(unnamed in " + instruction->getDebugLoc()->getScope()->getSubprogram()->getName() +
              ")")
          .str();
  return "(unnamed)";
}

} // namespace

void setSourceName(Value &value, StringRef name) {
  value.setName(name.empty() ? "" : replaceChar(name, '.', ':') + ".");
}

void copySourceName(Value &copy, const Value &original) {
  if (getStem(original).contains('{') && !original.getName().contains(".sroa"))
    copy.setName(getStem(original) + ".");
  else
    setSourceName(copy, getSourceName(&original));
}

std::string getPointeeName(const Value *address) {
  const std::string member = getMemberName(address);
  return member.empty() ? getSourceName(address) : member;
}

std::string getSourceName(const Value *value) {
  if (const auto *global = dyn_cast<GlobalValue>(value)) {
    // A static local is `function.name` in C, and `function()::name` in C++.
    const std::string name = demangle(global->getName());
    return name.substr(name.find_last_of(".:") + 1);
  }
  // Clang names a field's address after the field, and other addresses after their operation.
  const StringRef name = getStem(*value).split('{').first;
  const bool isGeneric = name.empty() || name.starts_with("arrayidx") || name.starts_with("_M_") ||
                         name.starts_with("arraydecay") || name.starts_with("__") ||
                         value->getName().starts_with("add.ptr");
  if (!isGeneric)
    return replaceChar(name, ':', '.');
  if (const auto *load = dyn_cast<LoadInst>(value))
    return getPointeeName(load->getPointerOperand());
  if (const auto *address = dyn_cast<GEPOperator>(value);
      address && address->hasAllConstantIndices())
    if (std::string member = getMemberName(address); !member.empty())
      return member;
  if (const auto *user = dyn_cast<User>(value);
      user && user->getNumOperands() > 0 && !isa<PHINode>(user))
    return getSourceName(user->getOperand(0));
  // InstCombine sinks an operation common to all inputs below the phi, together with the name.
  if (isa<PHINode>(value))
    for (const Value *next = value; next->hasOneUse() && !isa<PHINode>(next = *next->user_begin());)
      if (!getStem(*next).empty())
        return replaceChar(getStem(*next), ':', '.');
  // A lambda's `this`, which the front end cannot annotate.
  if (const auto *argument = dyn_cast<Argument>(value);
      argument && argument->getArgNo() == 0 && argument->getParent()->getName().starts_with("_ZN"))
    return "this";
  return name.empty() ? describeUnnamedValue(*value) : name.str();
}

} // namespace loopgrid
