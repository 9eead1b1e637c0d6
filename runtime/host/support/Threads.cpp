#include "host/support/Threads.h"

#include "host/support/ProcessState.h"

#include <omp.h>
#include <optional>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
// libomp's own entry points. GCC's `#pragma omp` would call names that libgomp defines too.
extern "C" {
int32_t __kmpc_global_thread_num(const void *location);
int32_t __kmpc_bound_num_threads(const void *location);
void __kmpc_push_num_threads(const void *location, int32_t globalThread, int32_t threadCount);
void __kmpc_fork_call(const void *location, int32_t argumentCount, void (*task)(), ...);
}
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void *);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_release(void *);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace loopgrid {
namespace {

/// libomp's `ident_t`.
constexpr struct {
  int32_t reserved = 0;
  int32_t flags = 2; // KMP_IDENT_KMPC
  int32_t moreReserved[2] = {};
  const char *source = ";unknown;unknown;0;0;;";
} unknownLocation;

struct Team {
  const ThreadBody &body;
  ForkGuard::Mode workerMode = ForkGuard::getWorkerMode();
  /// Engaged while libomp may be creating threads.
  std::optional<SignalBlocker> signalBlocker = std::nullopt;
  char forkToken = 0, joinToken = 0;
};

void runTeamMember(const int32_t * /*globalThread*/, const int32_t *thread, Team *team) {
  annotateAcquire(&team->forkToken);
  std::optional<ForkGuard> forkGuard;
  if (*thread == 0) {
    team->signalBlocker.reset();
  } else {
    // libomp may have created this thread for another team, with signals unblocked.
    static constinit thread_local bool hasBlockedSignals = false;
    if (!std::exchange(hasBlockedSignals, true))
      blockAsynchronousSignals();
    forkGuard.emplace(team->workerMode);
  }
  team->body(*thread, __kmpc_bound_num_threads(&unknownLocation));
  annotateRelease(&team->joinToken);
}

} // namespace

void initializeOpenMp() { __kmpc_global_thread_num(&unknownLocation); }

uint32_t getAvailableThreadCount() {
  return omp_get_active_level() < omp_get_max_active_levels() ? omp_get_max_threads() : 1;
}

void forkThreads(uint32_t threadCount, const ThreadBody &body) {
  Team team{.body = body};
  // libomp reuses a thread's team, so most launches need no system call here.
  static constinit thread_local uint32_t maxTeamSize = 1;
  if (threadCount > maxTeamSize) {
    maxTeamSize = threadCount;
    team.signalBlocker.emplace();
  }
  annotateRelease(&team.forkToken);
  __kmpc_push_num_threads(&unknownLocation, __kmpc_global_thread_num(&unknownLocation),
                          threadCount);
  __kmpc_fork_call(&unknownLocation, 1, reinterpret_cast<void (*)()>(runTeamMember), &team);
  annotateAcquire(&team.joinToken);
}

void annotateRelease(void *token) {
  if (__tsan_release != nullptr)
    __tsan_release(token);
}

void annotateAcquire(void *token) {
  if (__tsan_acquire != nullptr)
    __tsan_acquire(token);
}

} // namespace loopgrid
