// The simulated machine that the test doubles of ROCr and the CUDA driver share.
//
// Its GPU has no thread. It executes a command at randomly chosen polls, in any order that the
// vendor's rules allow, so a missing dependency or wait gives a wrong result.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <vector>

namespace doubles {

struct Dispatch {
  std::array<uint32_t, 3> grid{}, block{}; ///< `grid` counts blocks
  uint32_t sharedBytes = 0;                ///< static and dynamic
  uint32_t privateBytes = 0;
  std::vector<uint64_t> arguments;
  bool mayUseFineGrainedMemory = false; ///< from HSA's hidden arguments
};

enum class Outcome { Finished, BadAddress, Trapped };

struct Kernel {
  std::string name;
  uint32_t argumentCount = 0;
  Outcome (*run)(const Dispatch &) = nullptr;
  uint32_t sharedBytes = 0, privateBytes = 0, registers = 24;
  bool dynamicStack = false;
};

/// Represents a code object or PTX image.
struct Image {
  std::string target;
  std::vector<Kernel> kernels;
  std::string compileError = {};
};

struct Allocation {
  size_t bytes;
  int pool; ///< in the double's own numbering
  bool onHost;
  bool gpuMayAccess;
};

struct Hardware {
  uint32_t gpuCount = 1;
  size_t memoryBytes = size_t{1} << 30;
  int capability = 90;
  std::string processor = "gfx942";
  bool isApu = false; ///< with no memory of its own
  uint32_t maxQueues = 128;
  std::map<uint32_t, std::string> processorOverrides; ///< by the index of the AMD GPU
  size_t otherProcessBytes = 0;                       ///< allocated on each GPU
  bool reportsFreeMemory = true;                      ///< false for ROCr 5.2
};

// NOLINTNEXTLINE(bugprone-random-generator-seed): for reproducibility
struct Machine {
  /// Counts a fallible call, and returns true if its index is `failingCall`.
  bool shouldFail(const char *call);
  /// Records a violation of `rule` unless `condition` holds, and returns `condition`.
  bool checkRule(bool condition, const std::string &rule);
  /// Whether the GPU advances at this poll. Aborts after `maxIdlePolls` polls with no progress.
  bool shouldAdvance();
  void recordProgress() { pollsSinceStep = 0; }

  /// The memory is filled with a poison pattern.
  void *allocateMemory(const Allocation &allocation);
  void freeMemory(void *memory);
  /// Returns the allocation that contains the whole range, or null.
  Allocation *findAllocation(const void *address, size_t bytes);
  bool isGpuAccessible(const void *address, size_t bytes);
  size_t countHostBytes() const;
  size_t countFreeDeviceBytes() const;

  void copyMemory(void *to, const void *from, size_t bytes);
  Outcome runKernel(const Kernel &kernel, const Dispatch &dispatch);

  // Set by tests.
  Hardware hardware;
  uint64_t failingCall = UINT64_MAX;
  bool isPaused = false;
  bool failCopies = false; ///< asynchronously, after submission
  std::minstd_rand random;

  // Read by tests.
  uint64_t callCount = 0;
  std::string failedCallName;
  std::vector<std::string> violations;
  std::vector<Dispatch> dispatches;
  std::map<std::string, int> counts; ///< of calls by name, and of notable events
  std::map<const char *, Allocation> allocations;
  int liveHandles = 0;
  std::string loadedTarget;

private:
  int pollsSinceStep = 0;
};

Machine &getMachine();
/// Held during each call into a double.
std::unique_lock<std::recursive_mutex> lockMachine();

/// These reset all state, including anything that the previous test leaked.
void resetCuda();
void resetHsa();

/// Reports a fault in the user's own kernel. Returns whether a handler kept ROCr from aborting.
bool raiseForeignHsaFault();
/// Reports a reset of the first GPU, with ROCr's `hsa_amd_hw_exception_reset_cause_t`. Returns
/// whether a handler kept ROCr from aborting.
bool raiseHsaHardwareException(uint32_t resetCause);

} // namespace doubles

/// The prologue of an entry point. It returns `failure` if a fault is injected.
#define ENTER(failure)                                                                             \
  const auto lock = doubles::lockMachine();                                                        \
  if (doubles::getMachine().shouldFail(__func__))                                                  \
  return failure
