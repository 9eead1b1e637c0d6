// Detects instructions that the GPU targets do not support.
#pragma once

#include <optional>
#include <string>

namespace llvm {
class Instruction;
} // namespace llvm

namespace loopgrid {

/// If `instruction` is unsupported, returns the text that completes "a GPU cannot run ...".
std::optional<std::string> describeUnsupportedInstruction(const llvm::Instruction &instruction);

/// Returns true for a hint, a signal fence, or a sanitizer or profiler call, which kernels omit.
bool isHostOnlyHint(const llvm::Instruction &instruction);

} // namespace loopgrid
