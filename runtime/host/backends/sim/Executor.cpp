#include "host/backends/sim/Executor.h"

#include "host/support/Error.h"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <utility>

namespace loopgrid::sim {
namespace {

namespace fibers = boost::context::detail;

/// Exceeds a GPU thread's private memory. Only pages that are accessed are committed.
auto getStackAllocator() { return boost::context::protected_fixedsize_stack(size_t{1} << 20U); }

thread_local Executor *current = nullptr;

/// Stores the context of the suspended fiber at the address that it passed in `from.data`.
void saveContext(fibers::transfer_t from) {
  *static_cast<fibers::fcontext_t *>(from.data) = from.fctx;
}

void switchContext(fibers::fcontext_t to, fibers::fcontext_t *savedContext) {
  saveContext(fibers::jump_fcontext(to, savedContext));
}

} // namespace

Executor::~Executor() {
  for (auto &stack : stacks)
    getStackAllocator().deallocate(stack);
}

void Executor::runKernel(abi::SimKernel code, const Geometry &geometry, const uint64_t *arguments) {
  current = this;
  kernel = code;
  kernelArguments = arguments;
  isAborted = false;
  stacksUsed = recentCount = 0;
  idleFibers.clear();
  recentAllocations = {};
  lastImagePage.reset();
  raceDetector.startLaunch(waveSize);
  sharedInUse = Range(sharedMemory.data(), abi::reductionBytes + geometry.sharedBytes);
  block.initializeLanes({.threadId = {},
                         .blockId = {},
                         .blockSize = geometry.block,
                         .gridSize = geometry.grid,
                         .waveSize = waveSize,
                         .sharedMemory = sharedMemory.data() + abi::reductionBytes,
                         .reductionMemory = sharedMemory.data()});

  // In reverse order, so that a kernel that relies on the serial order gives a wrong result.
  for (uint32_t z = geometry.grid[2]; z-- > 0 && !isAborted;)
    for (uint32_t y = geometry.grid[1]; y-- > 0 && !isAborted;)
      for (uint32_t x = geometry.grid[0]; x-- > 0 && !isAborted;)
        runBlock({x, y, z});
  if (!fault.empty())
    throw Error(std::exchange(fault, ""));
}

void Executor::runBlock(Dim3 blockId) {
  poisonMemory(sharedMemory.data(), sharedInUse.end - sharedInUse.begin);
  block.startBlock(blockId);
  raceDetector.startBlock();
  running = block.selectNextLane();
  switchContext(getContext(running), &launcher);
  if (!isAborted) {
    fault = block.describeDeadlock();
    isAborted = !fault.empty();
  }
}

void Executor::runFiber(fibers::transfer_t from) {
  saveContext(from);
  Executor &self = *current;
  for (;;) {
    self.kernel(self.kernelArguments);
    self.running->state = Lane::State::Finished;
    self.running = self.block.selectNextLane();
    if (self.running == nullptr || self.running->state != Lane::State::NotStarted)
      switchContext(self.getContext(self.running), &self.idleFibers.emplace_back());
  }
}

Executor::Context Executor::getContext(const Lane *lane) {
  if (lane == nullptr)
    return launcher;
  if (lane->state != Lane::State::NotStarted)
    return lane->context;
  if (!idleFibers.empty()) {
    Context fiber = idleFibers.back();
    idleFibers.pop_back();
    return fiber;
  }
  if (stacksUsed == stacks.size())
    stacks.push_back(getStackAllocator().allocate());
  // Staggered, so that the stack tops do not map to the same cache sets.
  const size_t stagger = stacksUsed % 16 * 256;
  const auto &stack = stacks[stacksUsed++];
  return fibers::make_fcontext(static_cast<char *>(stack.sp) - stagger, stack.size - stagger,
                               runFiber);
}

uint64_t Executor::suspendLane(Lane::State state) {
  Lane &waiting = *running;
  waiting.state = state;
  running = block.selectNextLane();
  if (running != &waiting)
    switchContext(getContext(running), &waiting.context);
  waiting.barrierCount += state == Lane::State::AtBarrier ? 1 : 0;
  waiting.hasWaveSync = state != Lane::State::AtBarrier;
  return waiting.result;
}

void Executor::abortLaunch() {
  isAborted = true;
  switchContext(launcher, &running->context);
}

bool Executor::isDeviceMemory(Range access) {
  if (std::ranges::any_of(recentAllocations, [&](Range range) { return range.contains(access); }))
    return true;
  const Range allocation = memory.findAllocation(access);
  if (allocation.begin != 0)
    recentAllocations[recentCount++ % recentAllocations.size()] = allocation;
  return allocation.begin != 0;
}

bool Executor::isInProgramImage(Range access) {
  constexpr uintptr_t pageBytes = 4096;
  const uintptr_t page = access.begin / pageBytes;
  Dl_info info;
  if (page != lastImagePage && dladdr(std::bit_cast<void *>(access.begin), &info) == 0)
    return false;
  lastImagePage = page;
  return true;
}

bool Executor::isOnStack(Range access) const {
  return std::ranges::any_of(stacks, [&](const boost::context::stack_context &stack) {
    return Range(static_cast<char *>(stack.sp) - stack.size, stack.size).contains(access);
  });
}

void Executor::warnOnce(const char *location, const std::string &text) {
  if (const auto [line, isNew] = warnings.insert(location + (": " + text)); isNew)
    std::fprintf(stderr, "loopgrid: warning: %s\n", line->c_str());
}

/// Warns of uninitialized reads and data races. They are not errors, since the value may be unused.
void Executor::diagnoseAccess(Range access, const char *location, uint32_t flags, uint64_t value) {
  const bool isLoad = (flags & abi::Loads) != 0;
  if (isLoad && access.end - access.begin <= sizeof value && isPoisoned(access))
    warnOnce(location, "a read of uninitialized device memory");
  // A store of the same value is a benign race, as when many iterations set one flag.
  if ((flags & abi::MayConflict) == 0 ||
      ((flags & abi::StoresValue) != 0 &&
       std::memcmp(std::bit_cast<void *>(access.begin), &value, access.end - access.begin) == 0))
    return;
  const RaceDetector::ConflictingAccess conflict =
      isLoad ? raceDetector.recordLoad(access, *running, location)
             : raceDetector.recordStore(access, *running, location);
  if (conflict.location != nullptr)
    warnOnce(location, std::string("data race between parallel iterations: one ") +
                           (isLoad ? "reads" : "writes") + " here what the other " +
                           (conflict.isWrite ? "writes" : "reads") + " at " + conflict.location);
}

void Executor::checkAccess(Range access, const char *location, uint32_t flags, uint64_t value) {
  if (sharedInUse.contains(access) || access.begin == access.end)
    return;
  if (isDeviceMemory(access)) {
    if ((flags & abi::CountsFinishedBlocks) != 0)
      raceDetector.acquireEarlierBlocks();
    return diagnoseAccess(access, location, flags, value);
  }
  if ((flags & abi::Indirect) != 0 && (isOnStack(access) || isInProgramImage(access)))
    return;
  const bool isShared = Range(sharedMemory.data(), sharedMemory.size()).contains(access);
  fault = std::string("at ") + location + ", " +
          (isShared ? "an access is beyond the block's shared memory"
                    : memory.describeInvalidAccess(access));
  abortLaunch();
}

} // namespace loopgrid::sim

using loopgrid::sim::current;
using loopgrid::sim::Lane;

const loopgrid::abi::SimThread *loopgrid_sim_thread() noexcept {
  return &current->getRunningLane().thread;
}

void loopgrid_sim_block_barrier() noexcept { current->suspendLane(Lane::State::AtBarrier); }

uint32_t loopgrid_sim_read_lane(uint32_t word, uint32_t lane, uint64_t mask) noexcept {
  Lane &reader = current->getRunningLane();
  reader.word = word;
  reader.source = lane;
  reader.mask = mask;
  return current->suspendLane(Lane::State::AtRead);
}

uint64_t loopgrid_sim_active_mask(uint32_t site) noexcept {
  current->getRunningLane().source = site;
  return current->suspendLane(Lane::State::AtActiveMask);
}

void loopgrid_sim_abandon() noexcept { current->abortLaunch(); }

void loopgrid_sim_check(const void *address, uint64_t bytes, const char *location, uint32_t flags,
                        uint64_t value) noexcept {
  current->checkAccess({address, bytes}, location, flags, value);
}
