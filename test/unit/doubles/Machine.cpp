// Memory, fault injection and the list of rule violations, for both doubles.
#include "Machine.h"

#include <cstdlib>
#include <cstring>
#include <iostream>

namespace doubles {

Machine &getMachine() {
  static Machine instance;
  return instance;
}

std::unique_lock<std::recursive_mutex> lockMachine() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

bool Machine::shouldFail(const char *call) {
  ++counts[call];
  if (callCount++ != failingCall)
    return false;
  failedCallName = call;
  return true;
}

bool Machine::checkRule(bool condition, const std::string &rule) {
  if (!condition)
    violations.push_back(rule);
  return condition;
}

bool Machine::shouldAdvance() {
  constexpr int maxIdlePolls = 20000;
  if (++pollsSinceStep == maxIdlePolls) {
    for (const std::string &rule : violations)
      std::cerr << "broken rule: " << rule << '\n';
    std::cerr << "the host waits for work that can never finish\n";
    std::abort();
  }
  return !isPaused && random() % 4 == 0;
}

void *Machine::allocateMemory(const Allocation &allocation) {
  constexpr size_t page = 4096;
  checkRule(allocation.bytes != 0, "an allocation is not empty");
  void *memory = std::aligned_alloc(page, (allocation.bytes / page + 1) * page);
  std::memset(memory, 0xa5, std::min(allocation.bytes, size_t{1} << 20));
  allocations[static_cast<char *>(memory)] = allocation;
  return memory;
}

void Machine::freeMemory(void *memory) {
  if (checkRule(allocations.erase(static_cast<char *>(memory)) == 1, "what is freed was allocated"))
    std::free(memory);
}

Allocation *Machine::findAllocation(const void *address, size_t bytes) {
  const auto *begin = static_cast<const char *>(address);
  const auto after = allocations.upper_bound(begin);
  if (after == allocations.begin())
    return nullptr;
  auto &[base, allocation] = *std::prev(after);
  return begin + bytes <= base + allocation.bytes ? &allocation : nullptr;
}

bool Machine::isGpuAccessible(const void *address, size_t bytes) {
  const Allocation *allocation = findAllocation(address, bytes);
  return allocation && allocation->gpuMayAccess;
}

size_t Machine::countHostBytes() const {
  size_t total = 0;
  for (const auto &[base, allocation] : allocations)
    total += allocation.onHost ? allocation.bytes : 0;
  return total;
}

size_t Machine::countFreeDeviceBytes() const {
  size_t freeBytes = hardware.memoryBytes - hardware.otherProcessBytes;
  for (const auto &[base, allocation] : allocations)
    freeBytes -= allocation.onHost ? 0 : allocation.bytes;
  return freeBytes;
}

void Machine::copyMemory(void *to, const void *from, size_t bytes) {
  const auto *target = static_cast<char *>(to);
  const auto *source = static_cast<const char *>(from);
  if (checkRule(isGpuAccessible(to, bytes) && isGpuAccessible(from, bytes),
                "the GPU reaches a copy's ends") &&
      checkRule(target + bytes <= source || source + bytes <= target, "a copy's ends are apart"))
    std::memcpy(to, from, bytes);
}

Outcome Machine::runKernel(const Kernel &kernel, const Dispatch &dispatch) {
  const auto &[x, y, z] = dispatch.block;
  checkRule(x * y * z >= 1 && x * y * z <= 1024, "a block has 1 to 1024 threads");
  checkRule(dispatch.grid[0] && dispatch.grid[1] && dispatch.grid[2], "a grid is not empty");
  dispatches.push_back(dispatch);
  return kernel.run ? kernel.run(dispatch) : Outcome::Finished;
}

} // namespace doubles
