// --fix: writes the pragmas into the source files.
#pragma once

#include "Findings.h"

#include <llvm/Support/Error.h>

namespace loopgrid::scan {

/// Adds the number of inserted pragmas to `insertedCount`. A file that cannot be rewritten is
/// unchanged, and the other files are still processed.
llvm::Error insertPragmas(const Findings &findings, unsigned &insertedCount);

} // namespace loopgrid::scan
