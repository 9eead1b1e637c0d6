// The entry point of the plugin's IR passes.
#pragma once

#include "support/Options.h"

#include <optional>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace loopgrid {

/// Adds the pass that compiles marked regions to launches, before the host optimization pipeline.
/// Without `options`, it expects a module that `routines/SeparateCompilation.h` has deferred.
void registerPipeline(llvm::PassBuilder &builder, const std::optional<Options> &options);

} // namespace loopgrid
