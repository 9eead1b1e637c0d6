#include "launch/Descriptors.h"

#include "lowering/BandEmitter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace loopgrid {
namespace {

// The initializers below must match the layout of these structs.
static_assert(sizeof(abi::Array) == 24 && sizeof(abi::Nest) == 96 &&
              sizeof(abi::ArrayReduction) == 32);
static_assert(offsetof(abi::Variant, index) == sizeof(abi::VariantInfo));

StringRef getFileName(const LoweredNest &lowered) {
  return lowered.location ? lowered.location->getFilename()
                          : StringRef(lowered.nest.getFunction().getParent()->getSourceFileName());
}

unsigned getLineNumber(const LoweredNest &lowered) {
  return lowered.location ? lowered.location.getLine() : 0;
}

/// Returns true if the arrays are all distinct variables, allocations or `restrict` pointers.
bool areArraysDistinct(const LoweredNest &lowered) {
  return all_of(lowered.footprints.arrays, [&](const LaunchArray &array) {
    const auto *argument = dyn_cast<Argument>(array.base);
    return isIdentifiedObject(argument ? lowered.outline.inputs[argument->getArgNo() - 1]
                                       : array.base);
  });
}

} // namespace

Constant *DescriptorBuilder::getInt32(uint64_t value) const {
  return ConstantInt::get(Type::getInt32Ty(module.getContext()), value);
}

Constant *DescriptorBuilder::getPointerOrNull(Constant *pointer) const {
  return pointer ? pointer : ConstantPointerNull::get(PointerType::getUnqual(module.getContext()));
}

Constant *DescriptorBuilder::embedConstant(Constant *value, bool isConstant) {
  return new GlobalVariable(module, value->getType(), isConstant, GlobalValue::PrivateLinkage,
                            value, "loopgrid.data");
}

Constant *DescriptorBuilder::embedList(ArrayRef<Constant *> elements) {
  return getPointerOrNull(elements.empty() ? nullptr
                                           : embedConstant(ConstantStruct::getAnon(elements)));
}

Constant *DescriptorBuilder::embedString(StringRef text) {
  return embedConstant(ConstantDataArray::getString(module.getContext(), text));
}

Constant *DescriptorBuilder::createVariantDescriptor(Kernel &kernel, const LoweredNest &lowered) {
  const auto words =
      std::bit_cast<std::array<uint32_t, sizeof(abi::VariantInfo) / 4>>(kernel.variantInfo);
  Constant *variantInfo = ConstantDataArray::get(module.getContext(), words);
  if (kernel.variantInfo.kind == abi::ScheduleKind::Cpu)
    return ConstantStruct::getAnon(
        {variantInfo, getInt32(0), getPointerOrNull(nullptr), kernel.function});

  std::string stem = sys::path::stem(getFileName(lowered)).str();
  std::ranges::replace_if(stem, [](char character) { return !isAlnum(character); }, '_');
  const size_t index = gpuKernels.size();
  gpuKernels.push_back(finalizeGpuKernel(kernel, lowered.arguments,
                                         "loopgrid_" + stem + "_" + Twine(getLineNumber(lowered)) +
                                             "_" + Twine(index)));
  return ConstantStruct::getAnon({variantInfo, getInt32(index),
                                  embedString(kernel.function->getName()),
                                  getPointerOrNull(nullptr)});
}

Constant *DescriptorBuilder::createArrayDescriptor(const LaunchArray &array, LoweredNest &lowered) {
  const bool hasSlot = (array.flags & abi::ReadByHost) == 0;
  return ConstantStruct::getAnon(
      {embedString(array.name), getInt32(array.flags),
       getInt32(hasSlot ? lowered.arguments.getOrAssignSlot(array.base) : 0),
       getInt32(hasSlot ? lowered.nest.inPlaceGroups.lookup(array.base) : 0),
       getInt32(hasSlot && areArraysDistinct(lowered))});
}

Constant *DescriptorBuilder::createReductionDescriptor(const Kernel &kernel) {
  const AtomicRMWInst &update =
      getRepresentativeUpdate(*kernel.schedule.reductionArray, *kernel.nest);
  Type *sizeType = Type::getInt64Ty(module.getContext());
  const uint64_t bytes = module.getDataLayout().getTypeStoreSize(update.getType());
  return embedConstant(
      ConstantStruct::getAnon({embedConstant(getUpdateIdentity(update)),
                               ConstantInt::get(sizeType, bytes), createMergeFunction(update),
                               ConstantInt::get(sizeType, 0)}),
      false);
}

Constant *DescriptorBuilder::createNestDescriptor(LoweredNest &lowered) {
  if (!moduleDescriptor)
    moduleDescriptor = cast<GlobalVariable>(embedConstant(getInt32(0)));
  SmallVector<Constant *> arrays, variants;
  const auto privatized =
      find_if(lowered.kernels, [](const Kernel &kernel) { return kernel.schedule.reductionArray; });
  Constant *reduction =
      privatized != lowered.kernels.end() ? createReductionDescriptor(*privatized) : nullptr;
  uint32_t reductionArrayIndex = abi::noArray;
  for (const LaunchArray &array : lowered.footprints.arrays) {
    if (reduction && !(array.flags & abi::ReadByHost) &&
        privatized->schedule.reductionArray->base == array.base)
      reductionArrayIndex = arrays.size();
    arrays.push_back(createArrayDescriptor(array, lowered));
  }
  for (Kernel &kernel : lowered.kernels)
    variants.push_back(createVariantDescriptor(kernel, lowered));
  return embedConstant(ConstantStruct::getAnon(
      {moduleDescriptor, embedString(getFileName(lowered)), getInt32(getLineNumber(lowered)),
       getInt32(lowered.flags), getInt32(lowered.arguments.getSlotCount()), getInt32(arrays.size()),
       getInt32(variants.size()),
       getInt32(module.getDataLayout().getTypeAllocSize(getResultsType(lowered.nest))),
       getInt32(reductionArrayIndex), getInt32(lowered.outerLine), embedList(arrays),
       embedList(variants), getPointerOrNull(lowered.footprints.inspector),
       embedConstant(getPointerOrNull(nullptr), false), getPointerOrNull(reduction),
       getInt32(lowered.tableSlots.toDevice), getInt32(lowered.tableSlots.toHost)}));
}

void DescriptorBuilder::finalizeModule(KernelCompiler compileKernels) {
  if (!moduleDescriptor)
    return;
  compileKernels(gpuKernels, *moduleDescriptor);
  moduleDescriptor->setAlignment(Align(alignof(abi::Module)));
  for (Function &function : make_early_inc_range(module))
    if (function.getName().starts_with("loopgrid.combine") && function.use_empty())
      function.eraseFromParent();

  Function *unload = Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(module.getContext()), false), GlobalValue::InternalLinkage,
      0, "loopgrid.unload", &module);
  StructuredIRBuilder builder(BasicBlock::Create(module.getContext(), "", unload));
  builder.callRuntime("loopgrid_unload", nullptr, moduleDescriptor);
  builder.CreateRetVoid();
  constexpr int afterUserDestructors = 100;
  appendToGlobalDtors(module, unload, afterUserDestructors);
}

} // namespace loopgrid
