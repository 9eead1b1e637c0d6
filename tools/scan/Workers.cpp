#include "Workers.h"

#include <llvm/Support/MemoryBuffer.h>

#include <csignal>
#include <map>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace loopgrid::scan {

Error runJobs(size_t jobCount, unsigned maxProcesses,
              function_ref<void(size_t, raw_ostream &)> runJob,
              function_ref<void(size_t, std::optional<StringRef>)> collectResult) {
  struct Job {
    size_t index;
    int output;
  };
  std::map<pid_t, Job> running;
  for (size_t next = 0; next < jobCount || !running.empty();) {
    if (next < jobCount && running.size() < maxProcesses) {
      const int output = memfd_create("loopgrid-scan", 0);
      const pid_t child = output < 0 ? -1 : fork();
      if (child < 0)
        return errorCodeToError(errnoAsErrorCode());
      if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raw_fd_ostream stream(output, false);
        runJob(next, stream);
        stream.flush();
        _exit(stream.has_error() ? 1 : 0);
      }
      running[child] = {next++, output};
      continue;
    }
    int status = 0;
    const pid_t child = wait(&status);
    if (child < 0)
      return errorCodeToError(errnoAsErrorCode());
    const auto job = running.extract(child);
    if (!job)
      continue;
    const auto text = MemoryBuffer::getOpenFile(job.mapped().output, "", -1);
    close(job.mapped().output);
    collectResult(job.mapped().index,
                  status == 0 && text ? std::optional((*text)->getBuffer()) : std::nullopt);
  }
  return Error::success();
}

} // namespace loopgrid::scan
