// Finds the unannotated loops, and the insertion point of a pragma for each.
#pragma once

#include "SourceLoops.h"
#include "frontend/Consumer.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace loopgrid::scan {

/// Whether to scan the loops in the file with the given canonical path.
using FileFilter = std::function<bool(llvm::StringRef)>;

/// The result selects each outermost loop as a candidate, and adds it and its inner loops to
/// `loops`. Loops that cannot be analyzed are added to `findings`. `usesOpenMp` means that the
/// project's build enables OpenMP, so that no pragma may be inserted inside an OpenMP construct.
CandidateSelector createCandidateSelector(clang::Preprocessor &preprocessor, bool usesOpenMp,
                                          FileFilter shouldScan, SourceLoops &loops,
                                          Findings &findings);

} // namespace loopgrid::scan
