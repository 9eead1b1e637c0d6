// Copies some of a module's functions, to be compiled as part of another object file.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace loopgrid {

/// Returns a module with the functions that satisfy `isRoot`, and their inlinable callees.
/// Variables and other address-significant globals stay in `module`, where those with local linkage
/// get an external alias that starts with `prefix`.
std::unique_ptr<llvm::Module> sliceModule(llvm::Module &module, llvm::StringRef prefix,
                                          llvm::function_ref<bool(const llvm::Function &)> isRoot);

} // namespace loopgrid
