// Queues work, and completes its host side when the queue has drained.
#include "host/resources/Stream.h"

#include "host/backends/common/Cleanup.h"
#include "host/diagnostics/KernelFailure.h"
#include "host/diagnostics/Messages.h"
#include "host/diagnostics/profile/Profiler.h"
#include "host/resources/ReportChannel.h"

#include <cstring>
#include <utility>

namespace loopgrid {

Stream::Stream(Device &device, MemoryPool &pool, bool isAsync)
    : isAsync(isAsync), device(device), pool(pool) {
  const SignalBlocker signalBlocker; // drivers may start threads for a queue
  queue = device.createQueue();
}

Stream::~Stream() {
  queue.reset();
  tryCleanup([&] {
    if (!results.empty())
      device.freeHostMemory(results.data());
    if (completionFlag != nullptr)
      device.freeHostMemory(completionFlag);
  });
}

template <class Work, class Record>
void Stream::submitWork(Work queueWork, Record recordEvent) {
  if (profiler == nullptr) [[likely]] {
    beginWork();
    queueWork();
    return;
  }
  queue->waitUntilIdle();
  const auto begin = Profiler::getTime();
  queueWork();
  drainQueue();
  recordEvent(begin);
}

void Stream::enqueueUpload(Address destination, Range host) {
  traceCopy("device", host.size());
  submitWork([&] { queue->copyToDevice(toPointer(destination), host.data(), host.size()); },
             [&](auto begin) { profiler->recordCopy(true, host, destination, begin); });
}

void Stream::enqueueDownload(Range host, Address source) {
  traceCopy("host", host.size());
  pendingDownloads.addRange(host);
  submitWork([&] { queue->copyToHost(host.data(), toPointer(source), host.size()); },
             [&](auto begin) { profiler->recordCopy(false, host, source, begin); });
}

void Stream::launchKernel(const Kernel &kernel, const Geometry &geometry, const abi::Launch &launch,
                          std::span<uint64_t> slots, Range speculationBuffer,
                          const profile::LaunchEvent &event, const AddressTables &tables) {
  const abi::Nest &nest = *launch.nest;
  const std::lock_guard lock(mutex);
  if (counters.empty())
    allocateZeroed(counters, (abi::counterCount + 1) * sizeof(uint32_t));
  const bool mayReport = (nest.flags & abi::MayReport) != 0;
  slots[abi::CountersSlot] = counters.begin;
  slots[abi::ScratchSlot] = reserveBuffer(scratch, geometry.scratchBytes);
  slots[abi::PrivateSlot] = reserveBuffer(privateMemory, geometry.privateBytes);
  slots[abi::ResultsSlot] = toAddress(reserveResults(nest.resultBytes));
  slots[abi::SpeculationSlot] =
      speculationBuffer.empty() ? 0 : reserveBuffer(speculationWindow, speculationBuffer.size());
  if (nest.toDeviceTableSlot != 0)
    uploadTable(toDeviceTable, tables.toDevice, &slots[nest.toDeviceTableSlot]);
  if (nest.toHostTableSlot != 0)
    uploadTable(toHostTable, tables.toHost, &slots[nest.toHostTableSlot]);

  // The completion flag needs a count of finished blocks, which pays off only for a short kernel.
  constexpr double maxSignalWork = 3e7;
  const bool willSignal = !busy && !isAsync && !mayReport && speculationBuffer.empty() &&
                          launch.work < maxSignalWork && geometry.phaseCount == 1 &&
                          geometry.variant->info.kind != abi::ScheduleKind::Serial &&
                          queue->supportsCompletionFlag();
  if (willSignal && completionFlag == nullptr)
    completionFlag = new (device.allocateHostMemory(sizeof *completionFlag)) std::atomic<uint32_t>;
  if (willSignal)
    completionFlag->store(0, std::memory_order_relaxed);
  slots[abi::CompletionFlagSlot] = willSignal ? toAddress(completionFlag) : 0;
  if (!speculationBuffer.empty())
    enqueueUpload(speculationWindow.begin, speculationBuffer);
  const auto launchPhases = [&] {
    slots[abi::ReportSlot] = mayReport ? activateReports() : 0;
    for (uint64_t &phase = slots[abi::PhaseSlot] = 0; phase < geometry.phaseCount; ++phase)
      queue->launchKernel(kernel, geometry, slots, currentSite);
  };
  submitWork(launchPhases, [&](auto begin) {
    profiler->recordLaunch(event, device.getTarget(), geometry, begin);
  });
  signalsCompletion = willSignal && busy;
  if (isAsync)
    queue->markLongRunning();
  if (!speculationBuffer.empty()) {
    enqueueDownload(speculationBuffer, speculationWindow.begin);
    drainQueue();
  }
  if (nest.resultBytes != 0) {
    drainQueue();
    std::memcpy(launch.results, results.data(), nest.resultBytes);
  }
}

Address Stream::reserveBuffer(Range &buffer, size_t bytes) {
  if (bytes <= buffer.size())
    return buffer.begin;
  if (!buffer.empty()) {
    drainQueue();
    pool.releaseBlock(buffer.begin);
    buffer = {};
  }
  const Address block = pool.allocateBlock(bytes);
  if (block == 0)
    throw OutOfMemory(bytes, pool);
  buffer = Range::fromSize(block, bytes);
  return block;
}

void Stream::uploadTable(DeviceTable &table, std::span<const abi::AddressRange> ranges,
                         uint64_t *slots) {
  if (!ranges.empty() && !std::ranges::equal(ranges, table.contents)) {
    table.contents.clear();
    reserveBuffer(table.buffer, ranges.size_bytes());
    beginWork();
    queue->copyToDevice(table.buffer.data(), ranges.data(), ranges.size_bytes());
    table.contents.assign(ranges.begin(), ranges.end());
  }
  const abi::AddressTable arguments{reinterpret_cast<abi::AddressRange *>(table.buffer.begin),
                                    ranges.size()};
  std::memcpy(slots, &arguments, sizeof arguments);
}

void Stream::allocateZeroed(Range &buffer, size_t bytes) {
  reserveBuffer(buffer, bytes);
  queue->zeroMemory(buffer.data(), buffer.size());
}

void *Stream::reserveResults(size_t bytes) {
  constexpr size_t page = 4096;
  if (bytes > results.size()) {
    // A launch with results is synchronous, so the old buffer is not in use.
    if (!results.empty())
      device.freeHostMemory(std::exchange(results, {}).data());
    bytes = std::max(bytes, page);
    results = Range::fromSize(device.allocateHostMemory(bytes), bytes);
  }
  return results.data();
}

void Stream::copyToDevice(Address destination, Range host) {
  if (host.empty())
    return;
  waitForHostRange(host);
  const std::lock_guard lock(mutex);
  enqueueUpload(destination, host);
}

void Stream::copyToHost(Range host, Address source) {
  if (host.empty())
    return;
  const std::lock_guard lock(mutex);
  enqueueDownload(host, source);
}

void Stream::copyOnDevice(Address destination, Address source, size_t bytes) {
  if (bytes == 0)
    return;
  const std::lock_guard lock(mutex);
  beginWork();
  queue->copyOnDevice(toPointer(destination), toPointer(source), bytes);
}

void Stream::zeroMemory(Range range) {
  const std::lock_guard lock(mutex);
  beginWork();
  queue->zeroMemory(range.data(), range.size());
}

void Stream::releaseWhenIdle(Address block) {
  const std::lock_guard lock(mutex);
  deferredFrees.push_back(block);
  if (!busy || queue->isIdle())
    completeWork();
}

void Stream::waitForStream(Stream &other) {
  if (&other == this || !other.busy)
    return;
  const std::scoped_lock lock(mutex, other.mutex);
  // The host side of `other`'s downloads and reports runs only when that stream is drained.
  if (!other.pendingDownloads.empty() || other.mayHaveReports()) {
    other.drainQueue();
    return;
  }
  beginWork();
  queue->waitForQueue(*other.queue);
  queue->markLongRunning();
}

void Stream::waitUntilIdle() {
  if (!busy)
    return;
  const std::lock_guard lock(mutex);
  drainQueue();
}

void Stream::waitForHostRange(Range host) {
  if (!busy)
    return;
  const std::lock_guard lock(mutex);
  if (pendingDownloads.overlapsRange(host))
    drainQueue();
}

void Stream::waitForReports() {
  if (!busy)
    return;
  const std::lock_guard lock(mutex);
  if (mayHaveReports())
    drainQueue();
}

bool Stream::isIdle() {
  if (!busy)
    return true;
  const std::lock_guard lock(mutex);
  if (!queue->isIdle())
    return false;
  completeWork();
  return true;
}

void *Stream::getNativeHandle() {
  const std::lock_guard lock(mutex);
  beginWork();
  isHandleExported = true;
  return queue->getNativeHandle();
}

void Stream::beginWork() {
  busy.store(true, std::memory_order_relaxed);
  signalsCompletion = false;
}

void Stream::drainQueue() {
  try {
    if (std::exchange(signalsCompletion, false))
      queue->waitForCompletionFlag(*completionFlag);
    else
      queue->waitUntilIdle();
  } catch (const Error &) {
    deliverReports(); // a failed assertion is more informative than the resulting fault
    throw;
  }
  completeWork();
}

void Stream::completeWork() {
  pendingDownloads.clear();
  for (const Address block : deferredFrees)
    pool.releaseBlock(block);
  deferredFrees.clear();
  deliverReports();
  busy.store(isHandleExported, std::memory_order_release);
}

Address Stream::activateReports() {
  if (reports == nullptr) {
    allocateZeroed(reportLocks, ReportChannel::lockBytes);
    reports = std::make_unique<ReportChannel>(device, reportLocks.begin);
  }
  return toAddress(reports->activateChannel());
}

bool Stream::mayHaveReports() const { return reports != nullptr && reports->isActive(); }

void Stream::deliverReports() {
  try {
    if (reports != nullptr)
      reports->flushReports();
  } catch (const KernelFailure &) {
    // Exit handlers may launch again, and the kernel left its counters and its failure lock set.
    tryCleanup([&] {
      for (const Range buffer : {counters, reportLocks})
        queue->zeroMemory(buffer.data(), buffer.size());
    });
    throw;
  }
}

} // namespace loopgrid
