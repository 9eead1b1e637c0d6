#include "targets/Passes.h"

#include "support/Attributes.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace loopgrid {

bool isKernel(const Function &function) { return function.hasFnAttribute(maxThreadsAttribute); }

void runPasses(Module &module, StringRef passes, TargetMachine *machine) {
  LoopAnalysisManager loopAnalyses;
  FunctionAnalysisManager functionAnalyses;
  CGSCCAnalysisManager sccAnalyses;
  ModuleAnalysisManager moduleAnalyses;
  PassBuilder builder(machine);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerCGSCCAnalyses(sccAnalyses);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, sccAnalyses, moduleAnalyses);

  ModulePassManager manager;
  if (Error error = builder.parsePassPipeline(manager, passes))
    reportFatalInternalError(std::move(error));
  manager.run(module, moduleAnalyses);
}

std::unique_ptr<Module> openBitcode(StringRef bitcode, LLVMContext &context) {
  auto module = getLazyBitcodeModule(MemoryBufferRef(bitcode, "library"), context);
  if (!module) {
    consumeError(module.takeError());
    return nullptr;
  }
  return std::move(*module);
}

void linkLibrary(Module &module, std::unique_ptr<Module> library) {
  // Vendor libraries are built by other LLVM versions, whose module flags would conflict.
  cantFail(library->materializeMetadata());
  for (NamedMDNode &node : make_early_inc_range(library->named_metadata()))
    library->eraseNamedMetadata(&node);
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());

  Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded);
  for (GlobalObject &object : module.global_objects()) {
    const auto *function = dyn_cast<Function>(&object);
    if (object.isDeclaration() || (function != nullptr && isKernel(*function)))
      continue;
    object.setComdat(nullptr);
    object.setLinkage(GlobalValue::InternalLinkage);
  }
}

void inlineIntoKernels(Module &module) {
  SmallVector<CallBase *> calls;
  for (Function &kernel : make_filter_range(module, isKernel))
    for (Instruction &instruction : instructions(kernel))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        calls.push_back(call);

  // Reverse order, since the cost of splitting a block is linear in the size of its tail.
  while (!calls.empty()) {
    CallBase *call = calls.pop_back_val();
    const Function *callee = call->getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() || callee->hasFnAttribute(Attribute::NoInline))
      continue;
    InlineFunctionInfo info;
    InlineFunction(*call, info);
    append_range(calls, info.InlinedCallSites);
  }
}

} // namespace loopgrid
