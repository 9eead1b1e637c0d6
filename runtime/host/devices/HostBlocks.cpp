// `malloc`, with a record of the blocks in use.
#include "host/devices/HostBlocks.h"

#include "host/support/Singleton.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <shared_mutex>

namespace loopgrid {
namespace {

struct HostBlockTable {
  struct Block {
    Range range;
  };
  std::shared_mutex mutex;
  std::map<Address, Block> blocks;
};

} // namespace

void *allocateHostBlock(size_t bytes) {
  void *block = std::malloc(bytes);
  if (block != nullptr) {
    auto &[mutex, blocks] = getSingleton<HostBlockTable>();
    const std::lock_guard lock(mutex);
    blocks[toAddress(block)] = {Range::fromSize(block, bytes)};
  }
  return block;
}

void releaseHostBlock(void *block) {
  auto &[mutex, blocks] = getSingleton<HostBlockTable>();
  const std::lock_guard lock(mutex);
  blocks.erase(toAddress(block));
  std::free(block);
}

Range findHostBlock(Address address) {
  auto &[mutex, blocks] = getSingleton<HostBlockTable>();
  const std::shared_lock lock(mutex);
  const auto found = findOverlapping(blocks, Range::fromSize(address, 1));
  return found.empty() ? Range{} : found.first->second.range;
}

} // namespace loopgrid
