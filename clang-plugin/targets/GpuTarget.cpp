#include "targets/GpuTarget.h"

#include "support/Attributes.h"
#include "support/DeviceFunctions.h"
#include "targets/AddressSpaces.h"
#include "targets/Atomics.h"
#include "targets/LineTables.h"
#include "targets/LongBlocks.h"
#include "targets/Passes.h"
#include "targets/Portable.h"
#include "targets/SaveTemps.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace loopgrid {
namespace {

// These passes use the wave size, the address spaces and the target's cost model.
constexpr StringLiteral targetPasses =
    "globaldce,function(infer-address-spaces,sroa,instcombine<no-verify-fixpoint>,simplifycfg,"
    "early-cse<memssa>,loop-mssa(licm,indvars,loop-deletion),loop-unroll<O3>,sroa,gvn,"
    "infer-address-spaces,infer-alignment,instcombine<no-verify-fixpoint>,adce,simplifycfg),"
    "globaldce";

std::unique_ptr<TargetMachine> createTargetMachine(const GpuTraits &traits) {
  const Triple triple(traits.triple);
  std::string errorMessage;
  const Target *target = TargetRegistry::lookupTarget(triple, errorMessage);
  if (target == nullptr)
    reportFatalUsageError(Twine("loopgrid: ") + errorMessage);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, traits.name, traits.features, {}, Reloc::PIC_, {}, CodeGenOptLevel::Aggressive));
}

SmallVector<Function *> findMathCallees(Module &module) {
  return to_vector(make_pointer_range(make_filter_range(module, [](const Function &function) {
    return function.isDeclaration() && !function.use_empty() &&
           findMathFunction(function.getName());
  })));
}

void diagnoseMissingLibrary(const CallBase &call, const GpuTraits &traits, const Options &options) {
  const std::string message = ("'" + call.getCalledFunction()->getName() + "' on " + traits.name +
                               " needs " + traits.mathLibrary.advice)
                                  .str();
  if (options.usesDefaultTargets)
    call.getContext().diagnose(OptimizationRemarkMissed("loopgrid", "NoMathLibrary", &call)
                               << message);
  else
    call.getContext().diagnose(
        DiagnosticInfoUnsupported(*call.getFunction(), message, call.getDebugLoc()));
}

void eraseCallingKernels(ArrayRef<Function *> callees, Module &module, const GpuTraits &traits,
                         const Options &options) {
  const auto needsLibrary = [&](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && is_contained(callees, call->getCalledFunction());
  };
  StringSet<> diagnosedLocations; // a nest has several kernels
  for (Function &kernel : make_early_inc_range(module)) {
    const auto call = find_if(instructions(kernel), needsLibrary);
    if (call == inst_end(kernel))
      continue;
    if (diagnosedLocations.insert(formatSourceLine(*call)).second)
      diagnoseMissingLibrary(cast<CallBase>(*call), traits, options);
    kernel.eraseFromParent();
  }
}

void linkMathLibrary(Module &module, const GpuTarget &gpu, const Options &options) {
  const SmallVector<Function *> callees = findMathCallees(module);
  if (callees.empty())
    return;
  for (const std::string &path : gpu.traits.mathLibrary.paths) {
    const auto file = MemoryBuffer::getFile(path);
    auto library = file ? openBitcode((*file)->getBuffer(), module.getContext()) : nullptr;
    if (library == nullptr)
      continue;
    for (Function *callee : callees) {
      const StringRef name = findMathFunction(callee->getName()).value_or("");
      callee->setName(gpu.getMathSymbol(name, /*isFloat=*/name != callee->getName()));
    }
    linkLibrary(module, std::move(library));
    gpu.configureMathLibrary(module);
    return;
  }
  eraseCallingKernels(callees, module, gpu.traits, options);
}

void setTargetAttributes(Module &module, const GpuTarget &gpu) {
  gpu.setModuleFlags(module);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", gpu.traits.name);
    function.addFnAttr("target-features", gpu.traits.features);
    if (isKernel(function))
      gpu.setKernelAttributes(function, getMaxBlockSize(function),
                              function.getFnAttributeAsParsedInteger(minBlocksAttribute));
  }
}

void recordFirstError(const DiagnosticInfo *diagnostic, void *error) {
  auto &text = *static_cast<std::string *>(error);
  if (diagnostic->getSeverity() != DS_Error || !text.empty())
    return;
  raw_string_ostream stream(text);
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

} // namespace

std::string optimizeForGpu(const Module &portable, const GpuTarget &gpu, const Options &options) {
  const GpuTraits &traits = gpu.traits;
  const std::unique_ptr<TargetMachine> machine = createTargetMachine(traits);
  const std::unique_ptr<Module> module = CloneModule(portable);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(
      (machine->createDataLayout().getStringRepresentation() + traits.layoutSuffix).str());

  assignAddressSpaces(*module);
  gpu.optimizeArithmetic(*module);
  linkMathLibrary(*module, gpu, options);
  if (options.stripLineTables)
    StripDebugInfo(*module);
  else
    reduceToLineTables(*module, traits.lineTables);
  linkLibrary(*module, openBitcode(traits.primitives, module->getContext()));
  setTargetAttributes(*module, gpu);
  runPasses(*module, "function(infer-address-spaces,sroa,early-cse,simplifycfg)", machine.get());
  inlineIntoKernels(*module);
  runPasses(*module, targetPasses, machine.get());
  for (Function &kernel : make_filter_range(*module, isKernel)) {
    narrowAtomicScopes(kernel, gpu);
    gpu.legalizeAtomics(kernel);
  }
  runPasses(*module, traits.passes, machine.get());
  insertSchedulingBarriers(*module);
  saveTempModule(*module, traits.name, options);

  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*module, stream);
  return bitcode;
}

GpuImage emitImage(StringRef bitcode, const GpuTarget &gpu) {
  GpuImage image;
  LLVMContext context;
  context.setDiagnosticHandlerCallBack(recordFirstError, &image.error);
  const auto module = cantFail(parseBitcodeFile(MemoryBufferRef(bitcode, "kernels"), context));
  // An undefined vendor function would otherwise be reported only when the driver loads the PTX.
  for (const Function &function : *module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty())
      return {.bytes = "", .error = "'" + function.getName().str() + "' is not defined"};

  SmallString<0> code;
  raw_svector_ostream stream(code);
  const std::unique_ptr<TargetMachine> machine = createTargetMachine(gpu.traits);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, gpu.traits.outputFileType);
  passes.run(*module);
  if (image.error.empty())
    image.error = toString(gpu.packageImage(std::string(code)).moveInto(image.bytes));
  return image;
}

} // namespace loopgrid
