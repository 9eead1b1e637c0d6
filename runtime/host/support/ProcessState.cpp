#include "host/support/ProcessState.h"

#include "host/support/Polling.h"
#include "host/support/Threads.h"

#include <atomic>
#include <pthread.h>

namespace loopgrid {
namespace {

using Mode = ForkGuard::Mode;

constinit thread_local Mode currentMode = Mode::ProgramCode;
constinit std::atomic<uint32_t> runtimeThreadCount = 0;
constinit std::atomic<uint32_t> pendingForkCount = 0;

/// 1 only if a signal handler calls `fork` while its thread is in the runtime.
uint32_t getOwnThreadCount() { return currentMode == Mode::RuntimeCode ? 1 : 0; }

void prepareFork() {
  const ErrnoGuard errnoGuard;
  ++pendingForkCount;
  pollUntil([] { return runtimeThreadCount == getOwnThreadCount(); });
}

void resetAfterFork() {
  runtimeThreadCount = getOwnThreadCount();
  pendingForkCount = 0;
}

/// Runs at load time, so that `fork` also waits for the first call into the runtime.
[[gnu::constructor(101)]] void registerForkHandlers() {
  pthread_atfork(prepareFork, [] { --pendingForkCount; }, resetAfterFork);
}

/// Prepare handlers run in reverse order of registration. libomp's takes locks that a thread in the
/// runtime may need, so a second `prepareFork` is registered to precede it.
void orderForkHandlers() {
  initializeOpenMp();
  registerForkHandlers();
}

void addRuntimeThread() {
  for (++runtimeThreadCount; pendingForkCount != 0; ++runtimeThreadCount) {
    --runtimeThreadCount;
    pollUntil([] { return pendingForkCount == 0; });
  }
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, orderForkHandlers);
}

} // namespace

sigset_t blockAsynchronousSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int synchronous : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&blocked, synchronous);
  sigset_t previous;
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  return previous;
}

Mode ForkGuard::getWorkerMode() {
  return currentMode == Mode::ProgramCode ? Mode::ProgramCode : Mode::RuntimeWorker;
}

Mode ForkGuard::setMode(Mode mode) {
  const Mode previous = currentMode;
  if (previous == mode || (previous == Mode::RuntimeWorker && mode == Mode::RuntimeCode))
    return previous;
  if (mode == Mode::RuntimeCode)
    addRuntimeThread();
  else if (previous == Mode::RuntimeCode)
    --runtimeThreadCount;
  currentMode = mode;
  return previous;
}

} // namespace loopgrid
