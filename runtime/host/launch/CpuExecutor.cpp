#include "host/launch/CpuExecutor.h"

#include "host/diagnostics/Messages.h"

#include <atomic>
#include <cstring>

namespace loopgrid {
namespace {

/// As on a GPU, an exception that propagates out of a parallel loop ends the program.
void runKernelThread(const abi::Variant &variant, const uint64_t *slots, uint32_t thread,
                     uint32_t threadCount, Site site, int launchErrno) {
  errno = launchErrno; // for `%m` and `perror`
  try {
    variant.cpuKernel(slots, thread, threadCount);
  } catch (const std::exception &error) {
    reportFatalError(LocatedError(toString(site) + ": an exception was thrown: " + error.what()));
  } catch (...) {
    reportFatalError(LocatedError(toString(site) + ": an exception was thrown"));
  }
}

} // namespace

Address CpuExecutor::Buffer::reserveBytes(size_t requiredBytes) {
  if (requiredBytes > bytes) {
    const size_t count = (requiredBytes + sizeof(AlignedChunk) - 1) / sizeof(AlignedChunk);
    chunks = std::make_unique_for_overwrite<AlignedChunk[]>(count);
    bytes = count * sizeof(AlignedChunk);
  }
  return toAddress(chunks.get());
}

void CpuExecutor::launchKernel(const Geometry &geometry, const abi::Launch &launch) {
  counters.resize(abi::counterCount);
  uint64_t *slots = launch.slots;
  slots[abi::CountersSlot] = toAddress(counters.data());
  slots[abi::ScratchSlot] = scratch.reserveBytes(geometry.scratchBytes);
  slots[abi::PrivateSlot] = privateMemory.reserveBytes(geometry.privateBytes);
  slots[abi::ResultsSlot] = toAddress(launch.results);
  slots[abi::ReportSlot] = 0;

  const abi::Variant &variant = *geometry.variant;
  const Site site = currentSite;
  const int launchErrno = programErrno;
  const ForkGuard forkGuard(ForkGuard::Mode::ProgramCode);
  if (geometry.grid[0] == 1)
    return runKernelThread(variant, slots, 0, 1, site, launchErrno);
  const auto runThread = [&](uint32_t thread, uint32_t threadCount) {
    runKernelThread(variant, slots, thread, threadCount, site, launchErrno);
  };
  forkThreads(geometry.grid[0], std::ref(runThread));
}

} // namespace loopgrid

[[gnu::visibility("default")]] bool loopgrid_gather_threads(void *value, uint32_t bytes,
                                                            void (*combine)(void *, const void *),
                                                            uint32_t thread, uint32_t threadCount,
                                                            char *partials,
                                                            uint32_t *counter) noexcept {
  using loopgrid::abi::cacheLineBytes;
  if (threadCount == 1)
    return true;
  const size_t pitch = (bytes + cacheLineBytes - 1) / cacheLineBytes * cacheLineBytes;
  std::memcpy(partials + thread * pitch, value, bytes);
  loopgrid::annotateRelease(counter);
  if (std::atomic_ref(*counter).fetch_add(1, std::memory_order_acq_rel) != threadCount - 1)
    return false;
  loopgrid::annotateAcquire(counter);
  *counter = 0;
  std::memcpy(value, partials, bytes);
  for (uint32_t other = 1; other < threadCount; ++other)
    combine(value, partials + other * pitch);
  return true;
}
