// Determines the compile command of each file to scan.
#pragma once

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/Error.h>

namespace loopgrid::scan {

/// `inputs` are source files, and at most one `compile_commands.json` or directory that contains
/// one. With no source file, selects every C and C++ file of the database. `flags`, if not null,
/// replaces the database. Each command's `Filename` is absolute.
llvm::Expected<std::vector<clang::tooling::CompileCommand>>
findCompileCommands(llvm::ArrayRef<std::string> inputs,
                    std::unique_ptr<clang::tooling::CompilationDatabase> flags);

} // namespace loopgrid::scan
