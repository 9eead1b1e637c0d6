// The simulator targets. Their kernels are host code, which is linked into the host module.
#pragma once

#include "support/Options.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace loopgrid {

/// Returns a table in `host` with an `abi::SimKernel` for each of `names`, for either wave size.
llvm::GlobalVariable *compileForSimulators(const llvm::Module &portable,
                                           llvm::ArrayRef<std::string> names, llvm::Module &host,
                                           const Options &options);

} // namespace loopgrid
