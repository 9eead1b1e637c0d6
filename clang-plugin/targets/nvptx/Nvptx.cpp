#include "targets/nvptx/Nvptx.h"

#include "device/Bitcode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// 80 for `sm_80`, and 90 for `sm_90a`.
unsigned getComputeCapability(StringRef name) {
  unsigned capability = 0;
  name.drop_until([](char c) { return isDigit(c); }).consumeInteger(10, capability);
  return capability;
}

class NvptxTarget : public GpuTarget {
public:
  explicit NvptxTarget(StringRef name)
      : GpuTarget({.name = name.str(),
                   .triple = "nvptx64-nvidia-cuda",
                   // By default LLVM selects the oldest PTX version that supports the GPU.
                   .features = getComputeCapability(name) < 80 ? "+ptx70" : "",
                   .layoutSuffix = "",
                   .primitives = nvptxBitcode,
                   .deviceScope = "device",
                   .blockScope = "block",
                   // Read-only `noalias` arguments are then loaded with `ld.global.nc`.
                   .passes = "cgscc(function-attrs),function(nvvm-intr-range)",
                   // With more debug information, the driver would disable optimization.
                   .lineTables = DICompileUnit::DebugDirectivesOnly,
                   .outputFileType = CodeGenFileType::AssemblyFile,
                   .imageExtension = ".ptx",
                   .mathLibrary = getLibdeviceLibrary()}) {}

  void setKernelAttributes(Function &kernel, unsigned maxBlockSize,
                           unsigned minBlocks) const override {
    kernel.setCallingConv(CallingConv::PTX_Kernel);
    kernel.addFnAttr("nvvm.maxntid", std::to_string(maxBlockSize));
    if (minBlocks != 0)
      kernel.addFnAttr("nvvm.minctasm", std::to_string(minBlocks));
  }

  [[nodiscard]] std::string getMathSymbol(StringRef name, bool isFloat) const override {
    return ("__nv_" + name + (isFloat ? "f" : "")).str();
  }

  void configureMathLibrary(Module &module) const override {
    Function *reflect = module.getFunction("__nvvm_reflect");
    while (reflect != nullptr && !reflect->use_empty()) {
      auto *call = cast<CallInst>(reflect->user_back());
      StringRef query;
      getConstantStringInfo(call->getArgOperand(0)->stripPointerCasts(), query);
      const unsigned value = StringSwitch<unsigned>(query)
                                 .Case("__CUDA_ARCH", getComputeCapability(traits.name) * 10)
                                 .StartsWith("__CUDA_PREC_", 1)
                                 .Default(0);
      call->replaceAllUsesWith(ConstantInt::get(call->getType(), value));
      call->eraseFromParent();
    }
  }

  void optimizeArithmetic(Module &module) const override {
    using namespace PatternMatch;
    Type *floatType = Type::getFloatTy(module.getContext());
    for (Function &function : module)
      for (Instruction &quotient : instructions(function))
        if (Value *x = nullptr; quotient.getType() == floatType &&
                                match(&quotient, m_FDiv(m_FPOne(), m_OneUse(m_Sqrt(m_Value(x))))) &&
                                !quotient.hasApproxFunc())
          quotient.replaceAllUsesWith(IRBuilder<>(&quotient).CreateCall(
              module.getOrInsertFunction("loopgrid_nvptx_reciprocal_root", floatType, floatType),
              x));
  }

  [[nodiscard]] Expected<std::string> packageImage(std::string code) const override { return code; }
};

} // namespace

std::unique_ptr<GpuTarget> createNvptxTarget(StringRef name) {
  return std::make_unique<NvptxTarget>(name);
}

} // namespace loopgrid
