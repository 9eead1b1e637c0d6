#include "targets/Portable.h"

#include "device/Bitcode.h"
#include "support/Attributes.h"
#include "support/DeviceFunctions.h"
#include "support/TargetInfo.h"
#include "targets/Atomics.h"
#include "targets/LineTables.h"
#include "targets/Math.h"
#include "targets/Passes.h"
#include "targets/Reports.h"
#include "targets/UnsupportedFeatures.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Sufficient to propagate constants to call arguments.
constexpr StringLiteral simplifyPasses =
    "globaldce,function(lower-expect,sroa,early-cse,simplifycfg)";

// Jump threading, unswitching and vectorization are omitted: they are slow and do not help a GPU.
// Full unrolling of the loops over a value's words lets SROA promote that value to registers.
constexpr StringLiteral optimizationPasses =
    "globaldce,function(lower-constant-intrinsics,sroa,early-cse<memssa>,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop(loop-rotate,loop-unroll-full),sroa,gvn,"
    "correlated-propagation,instcombine<no-verify-fixpoint>,loop-mssa(licm),dse,adce,simplifycfg),"
    "globaldce";

/// A copy of a mutable variable would diverge from the host's. A function with external linkage
/// belongs to the device runtime, or is called only on a path to a failure.
bool isCopyableToDevice(const Value &value) {
  if (const auto *variable = dyn_cast<GlobalVariable>(&value))
    return variable->isConstant();
  const auto *function = dyn_cast<Function>(&value);
  return function == nullptr || function->hasLocalLinkage();
}

SetVector<const Value *> findUsedConstants(ArrayRef<Function *> kernels) {
  SetVector<const Value *> used(kernels.begin(), kernels.end());
  const auto addOperands = [&](const User &user) {
    for (const Value *operand : user.operand_values())
      if (isa<Constant>(operand) && !isa<ConstantData>(operand) && isCopyableToDevice(*operand))
        used.insert(operand);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t index = 0; index < used.size(); ++index) {
    if (const auto *function = dyn_cast<Function>(used[index]))
      for_each(instructions(*function), addOperands);
    else
      addOperands(*cast<User>(used[index]));
  }
  return used;
}

/// Removes host-only attributes: the target CPU, sanitizers, stack protectors, `optnone` and so on.
void stripHostSettings(Function &function) {
  AttrBuilder attributes(function.getContext());
  for (const char *name : {maxThreadsAttribute, minBlocksAttribute})
    if (function.hasFnAttribute(name))
      attributes.addAttribute(function.getFnAttribute(name));
  attributes.addAttribute(Attribute::Convergent).addAttribute(Attribute::NoUnwind);
  function.setAttributes(function.getAttributes()
                             .removeFnAttributes(function.getContext())
                             .addFnAttributes(function.getContext(), attributes));
  function.setPersonalityFn(nullptr);
  for (const unsigned kind : {LLVMContext::MD_func_sanitize, LLVMContext::MD_kcfi_type})
    function.eraseMetadata(kind);
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isHostOnlyHint(instruction))
      instruction.eraseFromParent();
}

void stripHostSettings(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration())
      stripHostSettings(function);
}

/// Makes every alloca static. Their sizes are all constants by now.
void hoistAllocas(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (isa<AllocaInst>(instruction) && isa<Constant>(instruction.getOperand(0)))
      instruction.moveBefore(kernel.getEntryBlock().begin());
    else if (call != nullptr && call->getIntrinsicID() == Intrinsic::stackrestore)
      instruction.eraseFromParent();
  }
}

void addQueryRanges(Function &kernel) {
  constexpr uint32_t maxGridSize = INT32_MAX;
  const uint32_t maxBlockSize = getMaxBlockSize(kernel);
  const StringMap<std::pair<uint32_t, uint32_t>> bounds{
      {"loopgrid_target_thread_id", {0, maxBlockSize - 1}},
      {"loopgrid_target_block_size", {1, maxBlockSize}},
      {"loopgrid_target_block_id", {0, maxGridSize - 1}},
      {"loopgrid_target_grid_size", {1, maxGridSize}},
      {"loopgrid_target_wave_size", {GpuTargetInfo::minWaveSize, GpuTargetInfo::maxWaveSize}}};
  for (Instruction &instruction : instructions(kernel))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      if (const auto found = bounds.find(call->getCalledOperand()->getName());
          found != bounds.end()) {
        const auto [min, max] = found->second;
        call->addRangeRetAttr(ConstantRange(APInt(32, min), APInt(32, max + 1)));
        call->getCalledFunction()->setSpeculatable();
      }
}

} // namespace

unsigned getMaxBlockSize(const Function &kernel) {
  return kernel.getFnAttributeAsParsedInteger(maxThreadsAttribute, GpuTargetInfo::maxBlockSize);
}

std::unique_ptr<Module> extractKernels(ArrayRef<Function *> kernels) {
  const SetVector<const Value *> used = findUsedConstants(kernels);
  ValueToValueMapTy clones;
  auto module = CloneModule(*kernels.front()->getParent(), clones,
                            [&](const GlobalValue *value) { return used.contains(value); });

  module->setModuleInlineAsm("");
  for (NamedMDNode &node : make_early_inc_range(module->named_metadata()))
    module->eraseNamedMetadata(&node);
  for (GlobalIFunc &ifunc : make_early_inc_range(module->ifuncs()))
    if (ifunc.use_empty())
      ifunc.eraseFromParent();
  for (GlobalObject &object : module->global_objects()) {
    object.setComdat(nullptr);
    object.setSection("");
    if (!object.isDeclaration())
      object.setLinkage(GlobalValue::InternalLinkage);
    // Later stages look up libm's functions by name.
    if (isa<GlobalVariable>(object) && findMathFunction(object.getName()))
      object.setName(object.getName() + ".variable");
  }
  for (const Function *original : kernels) {
    auto *kernel = cast<Function>(clones[original]);
    kernel->setLinkage(GlobalValue::ExternalLinkage);
    kernel->addFnAttr(maxThreadsAttribute, std::to_string(getMaxBlockSize(*kernel)));
  }
  stripHostSettings(*module);
  reduceToLineTables(*module, DICompileUnit::LineTablesOnly);
  runPasses(*module, "globaldce");
  return module;
}

void buildPortableKernels(Module &module) {
  for (Function &kernel : make_filter_range(module, isKernel)) {
    lowerReports(kernel);
    lowerAtomics(kernel);
  }
  runPasses(module, "globaldce");
  lowerMathToCalls(module);
  linkLibrary(module, openBitcode(portableBitcode, module.getContext()));
  stripHostSettings(module);
  lowerMathToCalls(module);

  // The second round inlines the `Combine` callbacks, whose calls the first has made direct.
  for (int round = 0; round < 2; ++round) {
    runPasses(module, simplifyPasses);
    inlineIntoKernels(module);
    for (Function &kernel : make_filter_range(module, isKernel))
      hoistAllocas(kernel);
  }
  for (Function &kernel : make_filter_range(module, isKernel))
    addQueryRanges(kernel);
  runPasses(module, optimizationPasses);
  lowerMathToCalls(module);
}

} // namespace loopgrid
