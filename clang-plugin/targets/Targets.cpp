#include "targets/Targets.h"

#include "abi/Launch.h"
#include "targets/Portable.h"
#include "targets/SaveTemps.h"
#include "targets/amdgcn/Amdgcn.h"
#include "targets/nvptx/Nvptx.h"
#include "targets/sim/Sim.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The images are in the same order as their names in `abi::targetsSection`.
constexpr StringLiteral imagesSection = "loopgrid_images";

GlobalVariable *embedConstant(Module &host, Constant *value, const Twine &name) {
  return new GlobalVariable(host, value->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, value, name);
}

/// Embeds `bytes` with a terminating NUL.
GlobalVariable *embedBytes(Module &host, StringRef bytes, StringRef section, Align alignment) {
  GlobalVariable *variable =
      embedConstant(host, ConstantDataArray::getString(host.getContext(), bytes), "loopgrid.bytes");
  variable->setSection(section);
  variable->setAlignment(alignment);
  return variable;
}

Constant *getInt64(Module &host, uint64_t value) {
  return ConstantInt::get(Type::getInt64Ty(host.getContext()), value);
}

/// Returns the `abi::Image` of `target`.
Constant *createImageDescriptor(Module &host, StringRef target, GlobalVariable &data) {
  return ConstantStruct::getAnon(
      {embedBytes(host, target, abi::targetsSection, Align(1)), &data,
       getInt64(host, host.getDataLayout().getTypeAllocSize(data.getValueType()))});
}

bool isSimulator(StringRef target) { return target.starts_with("sim"); }

/// The back ends dominate compile time, and there are seven by default, so they run in parallel.
StringMap<std::string> compileForGpus(const Module &portable, const Options &options) {
  std::vector<std::pair<std::unique_ptr<GpuTarget>, std::shared_future<GpuImage>>> jobs;
  DefaultThreadPool pool;
  for (const StringRef target : make_filter_range(options.gpuTargets, std::not_fn(isSimulator))) {
    auto gpu = target.starts_with("gfx") ? createAmdgcnTarget(target) : createNvptxTarget(target);
    auto image = pool.async(emitImage, optimizeForGpu(portable, *gpu, options), std::cref(*gpu));
    jobs.emplace_back(std::move(gpu), std::move(image));
  }

  StringMap<std::string> code;
  for (const auto &[gpu, job] : jobs) {
    const auto &[bytes, error] = job.get();
    const std::string &name = gpu->traits.name;
    if (error.empty())
      saveTempFile(portable, name + gpu->traits.imageExtension, bytes, options);
    else
      portable.getContext().emitError("loopgrid: cannot build the kernels for " + Twine(name) +
                                      ": " + error);
    code[name] = bytes;
  }
  return code;
}

SmallVector<Constant *> compileImages(Module &host, std::unique_ptr<Module> module,
                                      ArrayRef<std::string> names, const Options &options) {
  saveTempModule(*module, "kernels", options);
  if (verifyModule(*module, &errs()))
    reportFatalInternalError("loopgrid: a kernel is not valid IR");
  buildPortableKernels(*module);
  saveTempModule(*module, "portable", options);
  for (const GlobalVariable &variable : module->globals())
    if (variable.isDeclaration())
      reportFatalInternalError("loopgrid: a kernel uses the host's " + variable.getName());

  const StringMap<std::string> code = compileForGpus(*module, options);
  SmallVector<Constant *> images;
  GlobalVariable *simulatorTable = nullptr;
  for (const StringRef target : options.gpuTargets) {
    if (isSimulator(target) && simulatorTable == nullptr)
      simulatorTable = compileForSimulators(*module, names, host, options);
    GlobalVariable *data = isSimulator(target)
                               ? simulatorTable
                               : embedBytes(host, code.at(target), imagesSection, Align(16));
    images.push_back(createImageDescriptor(host, target, *data));
  }
  return images;
}

/// Adds a static constructor that calls `loopgrid_register_target` for each of `images`.
void registerTargets(Module &host, ArrayRef<Constant *> images) {
  IRBuilder<> builder(host.getContext());
  Function *constructor =
      Function::createWithDefaultAttr(FunctionType::get(builder.getVoidTy(), false),
                                      GlobalValue::InternalLinkage, 0, "loopgrid.register", &host);
  constructor->setDoesNotThrow();
  builder.SetInsertPoint(BasicBlock::Create(host.getContext(), "", constructor));
  const FunctionCallee registerTarget =
      host.getOrInsertFunction("loopgrid_register_target", builder.getVoidTy(), builder.getPtrTy());
  for (Constant *image : images)
    builder.CreateCall(registerTarget, image->getAggregateElement(0U));
  builder.CreateRetVoid();
  constexpr int beforeUserConstructors = 100;
  appendToGlobalCtors(host, constructor, beforeUserConstructors);
}

} // namespace

void compileKernels(ArrayRef<Function *> kernels, GlobalVariable &descriptor,
                    const Options &options) {
  Module &host = *descriptor.getParent();
  const auto names =
      map_to_vector(kernels, [](Function *kernel) { return kernel->getName().str(); });
  std::unique_ptr<Module> module =
      kernels.empty() || options.gpuTargets.empty() ? nullptr : extractKernels(kernels);
  for (Function *kernel : kernels)
    kernel->eraseFromParent();

  SmallVector<Constant *> images;
  Constant *table = ConstantPointerNull::get(descriptor.getType());
  if (module != nullptr) {
    images = compileImages(host, std::move(module), names, options);
    registerTargets(host, images);
    table = embedConstant(
        host, ConstantArray::get(ArrayType::get(images[0]->getType(), images.size()), images),
        "loopgrid.images");
  }
  descriptor.replaceInitializer(ConstantStruct::getAnon({table, getInt64(host, images.size())}));
}

} // namespace loopgrid
