#include "targets/amdgcn/Amdgcn.h"

#include "device/Bitcode.h"
#include "targets/amdgcn/MemoryModel.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/TargetParser/TargetParser.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The newest version that ROCr 5.2 loads.
constexpr unsigned codeObjectVersion = 500;
constexpr unsigned simdsPerUnit = 4;

unsigned getWaveSize(StringRef name) { return AMDGPU::getIsaVersion(name).Major >= 10 ? 32 : 64; }

/// lld runs as a subprocess: as a library, it would reset the host compiler's `-mllvm` options.
Expected<std::string> linkCodeObject(StringRef object) {
  SmallString<128> path;
  if (const std::error_code error = sys::fs::createTemporaryFile("loopgrid", "o", path))
    return createStringError(error, "cannot create a temporary file: " + error.message());
  const FileRemover remover(path);
  if (const std::error_code error = sys::writeFileWithEncoding(path, object))
    return createFileError(path, error);

  constexpr StringLiteral linker = LOOPGRID_LLD;
  std::string errorMessage = "'" + linker.str() + "' failed";
  if (sys::ExecuteAndWait(linker,
                          {linker, "-shared", "--no-undefined", "--threads=1", path, "-o", path},
                          {}, {}, 0, 0, &errorMessage) != 0)
    return createStringError(errorMessage);
  const auto linked = MemoryBuffer::getFile(path);
  if (!linked)
    return createFileError(path, linked.getError());
  return (*linked)->getBuffer().str();
}

class AmdgcnTarget : public GpuTarget {
public:
  explicit AmdgcnTarget(StringRef name)
      : GpuTarget({.name = name.str(),
                   .triple = "amdgcn-amd-amdhsa",
                   .features = getWaveSize(name) == 32 ? "+wavefrontsize32" : "+wavefrontsize64",
                   .layoutSuffix = "-i128:128",
                   .primitives = amdgcnBitcode,
                   .deviceScope = "agent",
                   .blockScope = "workgroup",
                   .passes = "amdgpu-attributor",
                   .lineTables = DICompileUnit::LineTablesOnly,
                   .outputFileType = CodeGenFileType::ObjectFile,
                   .imageExtension = ".hsaco",
                   .mathLibrary = getOcmlLibrary()}) {}

  void setModuleFlags(Module &module) const override {
    module.setModuleFlag(Module::Error, "amdhsa_code_object_version", codeObjectVersion);
  }

  void setKernelAttributes(Function &kernel, unsigned maxBlockSize,
                           unsigned minBlocks) const override {
    kernel.setCallingConv(CallingConv::AMDGPU_KERNEL);
    kernel.setVisibility(GlobalValue::ProtectedVisibility);
    kernel.addFnAttr("amdgpu-flat-work-group-size", "1," + std::to_string(maxBlockSize));
    kernel.addFnAttr("uniform-work-group-size", "true");
    if (minBlocks != 0) {
      const unsigned waves = minBlocks * divideCeil(maxBlockSize, getWaveSize(traits.name));
      kernel.addFnAttr("amdgpu-waves-per-eu", std::to_string(divideCeil(waves, simdsPerUnit)));
    }
  }

  [[nodiscard]] std::string getMathSymbol(StringRef name, bool isFloat) const override {
    return ("__ocml_" + name + (isFloat ? "_f32" : "_f64")).str();
  }

  // Distributions lack the control libraries of newer GPUs, so their constants are defined here.
  void configureMathLibrary(Module &module) const override {
    const AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(traits.name);
    for (GlobalVariable &control : module.globals()) {
      StringRef name = control.getName();
      if (!name.consume_front("__oclc_"))
        continue;
      const unsigned value =
          StringSwitch<unsigned>(name)
              .Case("ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping)
              .Case("ABI_version", codeObjectVersion)
              .Case("wavefrontsize64", getWaveSize(traits.name) / 64)
              .Case("correctly_rounded_sqrt32", 1)
              .Default(0);
      control.setInitializer(ConstantInt::get(control.getValueType(), value));
      control.setLinkage(GlobalValue::InternalLinkage);
    }
  }

  void legalizeAtomics(Function &kernel) const override {
    const AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(traits.name);
    enableHardwareAtomics(kernel, isa);
    insertWaitsAfterReleases(kernel, isa);
  }

  [[nodiscard]] Expected<std::string> packageImage(std::string code) const override {
    return linkCodeObject(code);
  }
};

} // namespace

std::unique_ptr<GpuTarget> createAmdgcnTarget(StringRef name) {
  return std::make_unique<AmdgcnTarget>(name);
}

} // namespace loopgrid
