// Prevents Loopgrid's arithmetic from changing a program's floating-point exception flags.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace loopgrid {

/// Saves and restores the floating-point environment around each launch and each call of the
/// runtime in the functions of `module` that are compiled under `FENV_ACCESS`. Returns true if it
/// has any.
bool preserveFloatEnvironment(llvm::Module &module);

} // namespace loopgrid
