#include "routines/SeparateCompilation.h"

#include "canonicalize/ComputeRegion.h"
#include "routines/Format.h"
#include "routines/ModuleSlice.h"
#include "support/Attributes.h"
#include "support/DeviceFunctions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Maps each routine that has no body in this module to the location of its first use.
using MissingRoutines = MapVector<Function *, DebugLoc>;

bool isRoutine(const Function &function) { return function.hasFnAttribute(routineAttribute); }

bool isExported(const Function &function) {
  return isRoutine(function) && !function.isDeclaration() && !function.isDiscardableIfUnused() &&
         !function.isInterposable();
}

MissingRoutines findMissingRoutines(Function &function) {
  SetVector<BasicBlock *> reached;
  for (const ComputeRegion &region : findRegions(function))
    reached.insert_range(region.blocks);
  MissingRoutines missing;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t index = 0; index < reached.size(); ++index)
    for (Instruction &instruction : *reached[index])
      for (Value *operand : instruction.operand_values()) {
        auto *callee = dyn_cast<Function>(operand->stripPointerCastsAndAliases());
        if (!callee || classifyDeviceFunction(*callee))
          continue;
        if (!callee->isDeclaration())
          reached.insert_range(make_pointer_range(*callee));
        else if (isRoutine(*callee))
          missing.try_emplace(callee, instruction.getDebugLoc());
      }
  return missing;
}

std::string writeBitcode(const Module &module) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return bitcode;
}

GlobalVariable &createUsedGlobal(Module &module, Constant *value) {
  auto *variable = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                      GlobalValue::PrivateLinkage, value, "loopgrid.link");
  appendToUsed(module, variable);
  return *variable;
}

void embedModule(Module &host, const Module &part, StringRef section) {
  LLVMContext &context = host.getContext();
  const std::string bitcode = writeBitcode(part);
  GlobalVariable &record = createUsedGlobal(
      host, ConstantStruct::getAnon({ConstantInt::get(Type::getInt32Ty(context), bitcode.size()),
                                     ConstantDataArray::getString(context, bitcode, false)}));
  record.setSection(section);
  record.setAlignment(Align(4)); // divides every length, so the linker leaves no gaps
}

/// Moves the body of `function` to a new function, and replaces it by a call.
Function *moveBody(Function &function, const Twine &name) {
  Function *body = Function::Create(function.getFunctionType(), GlobalValue::ExternalLinkage, name,
                                    function.getParent());
  body->copyAttributesFrom(&function);
  body->setVisibility(GlobalValue::HiddenVisibility);
  body->removeFnAttr(routineAttribute);
  body->setSubprogram(function.getSubprogram());
  function.setSubprogram(nullptr);
  body->splice(body->begin(), &function);
  for (auto [old, argument] : zip(function.args(), body->args())) {
    old.replaceAllUsesWith(&argument);
    argument.setName(old.getName());
  }

  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  CallInst *call =
      builder.CreateCall(body, to_vector_of<Value *>(make_pointer_range(function.args())));
  call->setCallingConv(function.getCallingConv());
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  if (function.isVarArg())
    call->setTailCallKind(CallInst::TCK_MustTail);
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  return body;
}

void recordOptions(Module &deferred, const Options &options) {
  LLVMContext &context = deferred.getContext();
  const std::string targets = join(options.gpuTargets, ",") + (options.hasCpuTarget ? ",cpu" : "");
  deferred.addModuleFlag(Module::Error, routines::targetsFlag,
                         MDString::get(context, options.usesDefaultTargets ? "" : targets));
  const DiagnosticHandler &handler = *context.getDiagHandlerPtr();
  for (const auto &[flag, isSet] :
       {std::pair(routines::stripLinesFlag, options.stripLineTables),
        {routines::passedRemarksFlag, handler.isPassedOptRemarkEnabled("loopgrid")},
        {routines::missedRemarksFlag, handler.isMissedOptRemarkEnabled("loopgrid")}})
    if (isSet)
      deferred.addModuleFlag(Module::Error, flag, 1U);
}

void deferFunctions(Module &module, ArrayRef<Function *> functions, const MissingRoutines &missing,
                    StringRef prefix, const Options &options) {
  SmallVector<Function *> bodies;
  for (Function *function : functions)
    bodies.push_back(moveBody(*function, prefix + function->getName()));
  const std::unique_ptr<Module> deferred =
      sliceModule(module, prefix, [&](const Function &function) {
        return function.getName().starts_with(prefix) && !function.isDeclaration();
      });
  recordOptions(*deferred, options);
  embedModule(module, *deferred, routines::deferredSection);
  // Weak, since a first link without the bodies determines which routines the program contains.
  for (Function *body : bodies) {
    body->deleteBody();
    body->setLinkage(GlobalValue::ExternalWeakLinkage);
  }

  // Only Loopgrid's linker defines the first symbol. The others pull in archive members.
  auto *linkStepSymbol =
      module.getOrInsertGlobal(LOOPGRID_LINK_STEP, Type::getInt8Ty(module.getContext()));
  linkStepSymbol->setVisibility(GlobalValue::HiddenVisibility);
  SmallVector<Constant *> symbols = {linkStepSymbol};
  append_range(symbols, make_first_range(missing));
  createUsedGlobal(module, ConstantStruct::getAnon(symbols));
}

} // namespace

bool separateRoutines(Module &module, const Options &options) {
  if (none_of(module, isRoutine))
    return false;
  SmallVector<Function *> deferredFunctions;
  MissingRoutines missing;
  for (Function *function : findFunctionsWithRegions(module))
    // A `blockaddress` would still refer to the function from which the body was moved.
    if (const MissingRoutines missingInFunction = findMissingRoutines(*function);
        !missingInFunction.empty() && !options.gpuTargets.empty() &&
        none_of(*function, std::mem_fn(&BasicBlock::hasAddressTaken))) {
      deferredFunctions.push_back(function);
      for (const auto &entry : missingInFunction)
        missing.insert(entry);
    }

  const std::string prefix = "loopgrid." + utohexstr(xxh3_64bits(writeBitcode(module))) + ".";
  if (!deferredFunctions.empty())
    deferFunctions(module, deferredFunctions, missing, prefix, options);
  if (any_of(module, isExported)) {
    const std::unique_ptr<Module> defined = sliceModule(module, prefix, isExported);
    for (Function &function : make_filter_range(*defined, isExported))
      function.setLinkage(GlobalValue::AvailableExternallyLinkage);
    embedModule(module, *defined, routines::definedSection);
  }
  return true;
}

std::optional<Options> prepareDeferredModule(Module &module) {
  bool isComplete = true;
  for (Function *function : findFunctionsWithRegions(module))
    for (const auto &[routine, location] : findMissingRoutines(*function)) {
      isComplete = false;
      module.getContext().emitError(formatv(
          "{0}:{1}: no linked file has the routine '{2}' for a device; its definition needs "
          "'#pragma acc routine' too, and must be compiled with Loopgrid",
          location ? location->getFilename() : StringRef(module.getSourceFileName()),
          location ? location.getLine() : 0, demangle(routine->getName())));
    }

  std::vector<std::string> arguments;
  if (const StringRef targets =
          cast<MDString>(module.getModuleFlag(routines::targetsFlag))->getString();
      !targets.empty())
    arguments.push_back("targets=" + targets.str());
  Options options;
  if (Error error = parseOptions(arguments).moveInto(options)) {
    module.getContext().emitError("loopgrid: " + toString(std::move(error)));
    return std::nullopt;
  }
  options.stripLineTables = module.getModuleFlag(routines::stripLinesFlag) != nullptr;
  return isComplete ? std::optional(options) : std::nullopt;
}

} // namespace loopgrid
