// Protects the process state that belongs to the program: `errno`, signal delivery and `fork`.
#pragma once

#include <cerrno>
#include <csignal>

namespace loopgrid {

/// Restores `errno` at the end of its scope.
class ErrnoGuard {
public:
  ErrnoGuard() = default;
  ErrnoGuard(const ErrnoGuard &) = delete;
  ErrnoGuard &operator=(const ErrnoGuard &) = delete;
  ~ErrnoGuard() { errno = savedErrno; }

  int getSavedErrno() const { return savedErrno; }

private:
  int savedErrno = errno;
};

/// Blocks every signal in the calling thread, except those that an instruction raises, such as
/// SIGSEGV. Returns the previous mask.
sigset_t blockAsynchronousSignals();

/// Blocks asynchronous signals during its scope. Threads created there inherit the mask, so the
/// kernel never delivers the program's signals to them.
class SignalBlocker {
public:
  SignalBlocker() = default;
  SignalBlocker(const SignalBlocker &) = delete;
  SignalBlocker &operator=(const SignalBlocker &) = delete;
  ~SignalBlocker() { pthread_sigmask(SIG_SETMASK, &previousMask, nullptr); }

private:
  sigset_t previousMask = blockAsynchronousSignals();
};

/// Sets, for its scope, whether the calling thread may hold the runtime's locks. `fork` waits until
/// no other thread may, so the child inherits unlocked mutexes and consistent tables.
class ForkGuard {
public:
  enum class Mode : unsigned char {
    ProgramCode, ///< holds no lock, and may itself call `fork`
    RuntimeCode,
    RuntimeWorker, ///< runs on behalf of a `RuntimeCode` thread, which waits for it
  };

  explicit ForkGuard(Mode mode) : previousMode(setMode(mode)) {}
  ForkGuard(const ForkGuard &) = delete;
  ForkGuard &operator=(const ForkGuard &) = delete;
  ~ForkGuard() { setMode(previousMode); }

  /// The mode for threads that work for the calling one.
  static Mode getWorkerMode();

private:
  /// Returns the previous mode.
  static Mode setMode(Mode mode);

  Mode previousMode;
};

} // namespace loopgrid
