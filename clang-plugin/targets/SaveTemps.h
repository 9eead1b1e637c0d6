// Writes the files of `-fplugin-arg-loopgrid-save-temps`.
#pragma once

#include "support/Options.h"

#include <llvm/ADT/Twine.h>

namespace llvm {
class Module;
} // namespace llvm

namespace loopgrid {

/// Writes `contents` to SOURCE-STEM.`suffix` for `module`, if `options.saveTemps` is set.
void saveTempFile(const llvm::Module &module, const llvm::Twine &suffix, llvm::StringRef contents,
                  const Options &options);

/// Likewise writes the module itself, as SOURCE-STEM.`stage`.ll.
void saveTempModule(const llvm::Module &module, const llvm::Twine &stage, const Options &options);

} // namespace loopgrid
