// The source loops, indexed by debug location.
#pragma once

#include "Findings.h"

#include <llvm/Support/Path.h>

namespace loopgrid::scan {

struct SourceLoop {
  SourcePosition position;
  Insertion insertion;
};

/// The key omits the directory of `file`, which debug information may spell in several ways.
inline SourcePosition getDebugKey(llvm::StringRef file, unsigned line, unsigned column) {
  return {llvm::sys::path::filename(file).str(), line, column};
}

using SourceLoops = std::map<SourcePosition, SourceLoop>; ///< by `getDebugKey`

} // namespace loopgrid::scan
