// Runs the plugin's stages, up to schedule selection, on each candidate loop.
#pragma once

#include "SourceLoops.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace loopgrid::scan {

/// Registers a pass at the plugin's extension point. The pass deletes all function bodies.
void registerLoopScanner(llvm::PassBuilder &builder, const SourceLoops &loops, Findings &findings);

} // namespace loopgrid::scan
