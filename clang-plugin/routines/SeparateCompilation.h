// The compile-time part of separately compiled routines; `Format.h` gives an overview.
#pragma once

#include "support/Options.h"

#include <optional>

namespace llvm {
class Module;
} // namespace llvm

namespace loopgrid {

/// Embeds the IR of the routines of `module`, and defers each function whose constructs call a
/// routine in another file. Returns true if `module` declares or defines a routine.
bool separateRoutines(llvm::Module &module, const Options &options);

/// Returns the options of the source file of `module`, a deferred module into which all available
/// routines have been linked. Emits an error for each missing routine, and then returns nothing.
std::optional<Options> prepareDeferredModule(llvm::Module &module);

} // namespace loopgrid
