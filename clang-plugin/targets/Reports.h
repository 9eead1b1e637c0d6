// Lowers a kernel's stdio calls and failures to writes to the report buffer.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace loopgrid {

/// On a path to a failure, a thread runs up to the first unsupported instruction, so stdio calls
/// before an `abort` take effect. It then reports the failure and returns from `kernel`.
void lowerReports(llvm::Function &kernel);

} // namespace loopgrid
