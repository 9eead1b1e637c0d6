// Runs jobs concurrently, each in a child process, so that a crash affects only one job.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <optional>

namespace loopgrid::scan {

/// Calls `runJob` in a child process for each index below `jobCount`. As each exits, calls
/// `collectResult` with its output, or nullopt if it crashed. The caller must be single-threaded.
llvm::Error runJobs(size_t jobCount, unsigned maxProcesses,
                    llvm::function_ref<void(size_t, llvm::raw_ostream &)> runJob,
                    llvm::function_ref<void(size_t, std::optional<llvm::StringRef>)> collectResult);

} // namespace loopgrid::scan
