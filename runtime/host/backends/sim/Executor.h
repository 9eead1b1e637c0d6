// Runs a simulated launch on the calling thread, block by block, with lanes as fibers.
#pragma once

#include "abi/Launch.h"
#include "host/backends/sim/RaceDetector.h"

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/stack_context.hpp>

#include <optional>
#include <set>

namespace loopgrid::sim {

/// A fiber runs lanes consecutively until one blocks; only then is another fiber created. Kernels
/// have no destructors, so the fibers of a failed launch are discarded without unwinding.
class Executor {
public:
  static constexpr uint32_t maxSharedBytes = 48U << 10U;

  Executor(Memory &memory, uint32_t waveSize) : memory(memory), waveSize(waveSize) {}
  Executor(const Executor &) = delete;
  Executor &operator=(const Executor &) = delete;
  ~Executor();

  /// Throws `Error` if the kernel deadlocks or makes an invalid access.
  void runKernel(abi::SimKernel code, const Geometry &geometry, const uint64_t *arguments);

  // The running lane calls the following functions.

  [[nodiscard]] Lane &getRunningLane() const { return *running; }
  /// Suspends the running lane until the block releases it, and returns its result.
  uint64_t suspendLane(Lane::State state);
  /// Aborts the launch, and does not return.
  void abortLaunch();
  void checkAccess(Range access, const char *location, uint32_t flags, uint64_t value);

private:
  using Context = boost::context::detail::fcontext_t;

  void diagnoseAccess(Range access, const char *location, uint32_t flags, uint64_t value);
  void warnOnce(const char *location, const std::string &text);
  bool isDeviceMemory(Range access);
  bool isInProgramImage(Range access);
  [[nodiscard]] bool isOnStack(Range access) const;
  void runBlock(Dim3 blockId);
  static void runFiber(boost::context::detail::transfer_t from);
  Context getContext(const Lane *lane);

  Memory &memory;
  uint32_t waveSize;
  abi::SimKernel kernel = nullptr;
  const uint64_t *kernelArguments = nullptr;
  Block block;
  Lane *running = nullptr;
  bool isAborted = false;
  std::string fault;

  Context launcher = nullptr;
  std::vector<boost::context::stack_context> stacks;
  size_t stacksUsed = 0;
  std::vector<Context> idleFibers;

  alignas(16) std::array<char, abi::reductionBytes + maxSharedBytes> sharedMemory{};
  Range sharedInUse;
  std::array<Range, 8> recentAllocations{}; ///< a cache for `isDeviceMemory`
  size_t recentCount = 0;
  std::optional<uintptr_t> lastImagePage; ///< saves a `dladdr` for each byte of a string
  RaceDetector raceDetector;
  std::set<std::string> warnings;
};

} // namespace loopgrid::sim
