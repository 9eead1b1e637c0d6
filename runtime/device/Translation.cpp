// Translates a pointer between the host's and the device's address space.
#include "abi/AddressTable.h"

using loopgrid::abi::AddressRange;

extern "C" char *loopgrid_translate_address(char *pointer, const AddressRange *ranges,
                                            uint64_t rangeCount) {
  uint64_t offset = 0;
  if (rangeCount != 0) {
    const auto address = reinterpret_cast<uint64_t>(pointer);
    // The trip count is the same in every thread, so the lanes of a wave do not diverge.
#pragma nounroll
    for (auto count = static_cast<uint32_t>(rangeCount); count > 1; count -= count / 2)
      ranges += ranges[count / 2].begin <= address ? count / 2 : 0;
    offset = address - ranges->begin < ranges->bytes ? ranges->offset : 0;
  }
  return pointer + offset;
}
