#include "routines/ModuleSlice.h"

#include "canonicalize/ComputeRegion.h"
#include "nest/Nest.h"
#include "targets/Passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/IPO/FunctionImport.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Removes module-level assembly, appending lists such as global constructors, and profile
/// counters.
void stripInitializersAndCounters(Module &copy) {
  copy.setModuleInlineAsm("");
  for (GlobalVariable &list : make_early_inc_range(copy.globals()))
    if (list.hasAppendingLinkage())
      list.eraseFromParent();
  for (Function &function : copy)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (isa<InstrProfInstBase>(instruction))
        instruction.eraseFromParent();
}

/// A C++ constructor is often an alias of another, and an alias cannot be `available_externally`.
void expandAliases(Module &copy) {
  for (GlobalValue *alias : to_vector(concat<GlobalValue *const>(
           to_vector_of<GlobalValue *>(make_pointer_range(copy.aliases())),
           to_vector_of<GlobalValue *>(make_pointer_range(copy.ifuncs()))))) {
    auto *function = dyn_cast<Function>(alias->stripPointerCastsAndAliases());
    if (function) {
      ValueToValueMapTy unused;
      Function *clone = CloneFunction(function, unused);
      clone->takeName(alias);
      clone->setLinkage(alias->getLinkage());
      alias->replaceAllUsesWith(clone);
    } else {
      convertToDeclaration(*alias);
    }
    alias->eraseFromParent();
  }
}

/// Whether `object` is a non-interposable constant, or such a function without a compute region.
bool hasImmutableDefinition(const GlobalObject &object, ArrayRef<Function *> withRegions) {
  const auto *variable = dyn_cast<GlobalVariable>(&object);
  return !object.isDeclaration() && !object.isInterposable() &&
         (variable ? variable->isConstant() : !is_contained(withRegions, &object));
}

/// Whether duplicating `object` is unobservable: it is `linkonce_odr`, or its address is unused.
bool isDuplicable(const GlobalObject &object) {
  const auto *function = dyn_cast<Function>(&object);
  return object.hasLinkOnceODRLinkage() ||
         (object.hasLocalLinkage() &&
          (object.hasGlobalUnnamedAddr() || (function && !function->hasAddressTaken())));
}

/// Ensures that the object file has a symbol for `original`, and gives `copy` that symbol's name.
void exportSymbol(GlobalValue &original, GlobalValue &copy, StringRef prefix) {
  if (original.hasLinkOnceLinkage())
    appendToCompilerUsed(*original.getParent(), &original);
  if (!original.hasLocalLinkage())
    return;
  copy.setName(prefix + original.getName() + "." + getSourceName(&original));
  // A program and a shared library may each hold this object, with variables of its own.
  if (!original.getParent()->getNamedAlias(copy.getName()))
    GlobalAlias::create(GlobalValue::ExternalLinkage, copy.getName(), &original)
        ->setVisibility(GlobalValue::ProtectedVisibility);
}

} // namespace

std::unique_ptr<Module> sliceModule(Module &module, StringRef prefix,
                                    function_ref<bool(const Function &)> isRoot) {
  ValueToValueMapTy copies;
  std::unique_ptr<Module> copy = CloneModule(module, copies);
  stripInitializersAndCounters(*copy);
  expandAliases(*copy);
  const std::vector<Function *> withRegions = findFunctionsWithRegions(*copy);
  for (GlobalObject &object : copy->global_objects()) {
    object.setComdat(nullptr);
    const auto *function = dyn_cast<Function>(&object);
    const bool isImmutable = hasImmutableDefinition(object, withRegions);
    if (!(function && isRoot(*function)) && !(isImmutable && isDuplicable(object))) {
      if (isImmutable)
        object.setLinkage(GlobalValue::AvailableExternallyLinkage);
      else if (!object.isDeclaration())
        convertToDeclaration(object);
    }
    object.setDSOLocal(object.isImplicitDSOLocal());
  }
  runPasses(*copy, "globaldce,strip-dead-debug-info");

  for (GlobalValue *original : to_vector(make_pointer_range(module.global_values())))
    if (auto *kept = cast_or_null<GlobalValue>(copies.lookup(original));
        kept && kept->isDeclarationForLinker())
      exportSymbol(*original, *kept, prefix);
  return copy;
}

} // namespace loopgrid
