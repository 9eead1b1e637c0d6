// Scans one translation unit.
#pragma once

#include "Candidates.h"

#include <clang/Tooling/CompilationDatabase.h>

namespace loopgrid::scan {

struct FileResult {
  Findings findings;
  std::string errors; ///< empty on success
};

FileResult scanFile(const clang::tooling::CompileCommand &command, const FileFilter &shouldScan);

void serializeResult(const FileResult &result, llvm::raw_ostream &out);
FileResult deserializeResult(llvm::StringRef bytes);

} // namespace loopgrid::scan
