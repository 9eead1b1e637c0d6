// The interface of a hardware GPU target, and the pipeline from portable kernels to its image.
#pragma once

#include "support/Options.h"
#include "targets/MathLibraries.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/CodeGen.h>
#include <llvm/Support/Error.h>

#include <string>

namespace loopgrid {

struct GpuTraits {
  std::string name; ///< LLVM's processor name, as in the `targets` option
  llvm::StringRef triple, features;
  llvm::StringRef layoutSuffix; ///< makes the struct layout match the host's
  llvm::StringRef primitives;   ///< bitcode
  llvm::StringRef deviceScope, blockScope;
  llvm::StringRef passes; ///< target-specific passes, which run last
  llvm::DICompileUnit::DebugEmissionKind lineTables;
  llvm::CodeGenFileType outputFileType;
  llvm::StringRef imageExtension;
  MathLibrary mathLibrary;
};

class GpuTarget {
public:
  explicit GpuTarget(GpuTraits traits) : traits(std::move(traits)) {}
  virtual ~GpuTarget() = default;

  virtual void setModuleFlags(llvm::Module & /*module*/) const {}
  /// Makes `kernel` an entry point for up to `maxBlockSize` threads. `minBlocks` may be zero.
  virtual void setKernelAttributes(llvm::Function &kernel, unsigned maxBlockSize,
                                   unsigned minBlocks) const = 0;
  /// The math library's name for the `float` or `double` form of the libm function `name`.
  [[nodiscard]] virtual std::string getMathSymbol(llvm::StringRef name, bool isFloat) const = 0;
  /// Sets the control constants of the linked math library: IEEE arithmetic, with denormals.
  virtual void configureMathLibrary(llvm::Module &module) const = 0;
  /// Replaces arithmetic patterns with calls of faster target primitives.
  virtual void optimizeArithmetic(llvm::Module & /*module*/) const {}
  /// Adapts the atomics and fences of `kernel` to the target, once their scopes are final.
  virtual void legalizeAtomics(llvm::Function & /*kernel*/) const {}
  /// Converts `code`, the output of the back end, to the image that the driver loads.
  [[nodiscard]] virtual llvm::Expected<std::string> packageImage(std::string code) const = 0;

  const GpuTraits traits;
};

/// Returns the kernels of `portable` as bitcode that is optimized for the back end of `gpu`.
///
/// A kernel that needs a math library that is not installed is an error if the user selected the
/// target. Otherwise it is omitted, so that the other vendor's toolkit is not required.
std::string optimizeForGpu(const llvm::Module &portable, const GpuTarget &gpu,
                           const Options &options);

struct GpuImage {
  std::string bytes;
  std::string error; ///< empty on success
};

/// Runs the back end on `bitcode` in a new `LLVMContext`, so any thread may call it.
GpuImage emitImage(llvm::StringRef bitcode, const GpuTarget &gpu);

} // namespace loopgrid
